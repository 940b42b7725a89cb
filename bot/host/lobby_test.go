package host

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/link"
	"wisp/w3gs"
	"wisp/w3gs/client"
)

func TestRehostRenamesTheLANAdvert(t *testing.T) {
	b := newBench(t)
	b.start(nil)
	_, before := b.open("old", 0)
	ann := b.join(before, client.Options{Name: "ann", HasMap: true})
	ann.Do(func(p *client.Player) { p.Say("!pub new") })
	for buf := make([]byte, w3gs.MaxPacket); ; {
		n, _, err := b.adverts.ReadFrom(buf)
		require.NoError(t, err)
		packet, _ := w3gs.Parse(buf[:n])
		if info, ok := packet.(w3gs.GameInfo); ok && info.Name == "new" {
			assert.Equal(t, before.HostCounter, info.HostCounter)
			return
		}
	}
}

func TestNewOptionsAndTheDownloadOrderReachLaterLobbies(t *testing.T) {
	b := newBench(t)
	b.start(nil)
	options := DefaultOptions()
	options.Greeting = []string{"welcome"}
	b.host.Reconfigure(options)
	require.NoError(t, b.host.Order(b.ctx, "", link.Order{Downloads: link.DownloadsOff}))

	_, info := b.open("later", 0)
	b.join(info, client.Options{Name: "ann"}).until(func(p *client.Player) bool {
		heard := p.Heard()
		return len(heard) > 1 && heard[0].Text == "welcome" && heard[len(heard)-1].Text == "You lack the map, and this host does not send it."
	})
}
