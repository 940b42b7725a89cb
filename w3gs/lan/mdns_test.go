package lan

import (
	"encoding/hex"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/miekg/dns"
	"github.com/stretchr/testify/require"

	"wisp/testdata/corpus"
	"wisp/w3gs"
)

func unpack(t *testing.T, datagram []byte) *dns.Msg {
	t.Helper()
	var message dns.Msg
	require.NoError(t, message.Unpack(datagram))
	return &message
}

func onlyMessage(t *testing.T, sent []datagram) *dns.Msg {
	t.Helper()
	require.Len(t, sent, 1)
	return unpack(t, sent[0].bytes)
}

func record(t *testing.T, message *dns.Msg, kind uint16) dns.RR {
	t.Helper()
	all := slices.Concat(message.Answer, message.Extra)
	i := slices.IndexFunc(all, func(r dns.RR) bool { return r.Header().Rrtype == kind })
	require.GreaterOrEqual(t, i, 0, "no record of type %d", kind)
	return all[i]
}

func query(t *testing.T, name string) []byte {
	t.Helper()
	message := dns.Msg{MsgHdr: dns.MsgHdr{Id: 42}, Question: []dns.Question{{Name: name, Qtype: dns.TypePTR, Qclass: dns.ClassINET}}}
	datagram, err := message.Pack()
	require.NoError(t, err)
	return datagram
}

func TestMDNSAnnouncesAnswersAndSaysGoodbye(t *testing.T) {
	const subtype = "_w3xp272f._sub._blizzard._udp.local."
	simulate(t, func(t *testing.T, f *fixture) {
		f.Publish(lobby(1, 31))
		sent := f.group.take()
		announced := onlyMessage(t, sent)
		require.Equal(t, "224.0.0.251:5353", sent[0].peer.String())
		require.Equal(t, subtype, record(t, announced, dns.TypePTR).Header().Name)
		require.Equal(t, "192.168.137.2", record(t, announced, dns.TypeA).(*dns.A).A.String())

		instance, host := record(t, announced, dns.TypePTR).(*dns.PTR).Ptr, record(t, announced, dns.TypeSRV).(*dns.SRV).Target
		for _, name := range []string{subtype, strings.ToUpper(subtype), instance, host} {
			require.Equal(t, sent, f.group.ask("192.168.137.1:5353", query(t, name)), name)
		}
		direct := f.group.ask("192.168.137.1:40000", query(t, subtype))
		require.EqualValues(t, 42, onlyMessage(t, direct).Id)
		require.Equal(t, "192.168.137.1:40000", direct[0].peer.String())

		require.Empty(t, f.group.ask("192.168.137.1:5353", query(t, "_w3xp272e._sub._blizzard._udp.local.")), "another version")
		require.Empty(t, f.group.ask("10.0.0.1:40000", query(t, subtype)), "another network")
		require.Empty(t, f.group.ask("192.168.137.2:5353", sent[0].bytes), "its own announcement")
		require.Empty(t, f.group.ask("192.168.137.1:5353", []byte("junk")))

		f.stop()
		goodbye := record(t, onlyMessage(t, f.group.take()), dns.TypePTR).(*dns.PTR)
		require.Equal(t, instance, goodbye.Ptr)
		require.Zero(t, goodbye.Hdr.Ttl)
	})
}

func TestMDNSFailureIsLoggedOnce(t *testing.T) {
	simulate(t, func(t *testing.T, f *fixture) {
		f.join = func(net.Interface) (socket, error) { return nil, errors.New("port 5353 is taken") }
		f.Publish(lobby(1, 31))
		time.Sleep(time.Minute)
		require.NotEmpty(t, f.udp.take())
		require.Equal(t, 1, strings.Count(f.logged.String(), "port 5353 is taken"))
	})
}

// capturedLobby reads the lobby of the captured game from its other packets and notes.
func capturedLobby(t *testing.T) (listing, map[string][]byte) {
	captured := map[string][]byte{}
	for _, p := range corpus.Lines[corpus.Packet](t, "wire/lan-131-game.jsonl") {
		captured[p.Name] = p.Bytes
	}
	join := only[w3gs.Join](t, []datagram{{bytes: captured["W3GS_REQJOIN"]}})
	check := only[w3gs.MapCheck](t, []datagram{{bytes: captured["W3GS_MAPCHECK"]}})
	return listing{created: time.Unix(1567938364, 0), Game: Game{
		Version: w3gs.Version{Minor: 31}, HostCounter: join.HostCounter, EntryKey: join.EntryKey,
		Name: "Local Game (Bog'dan)", Type: 9, Port: 6112, Players: 1, Seats: 2,
		Stat: w3gs.StatString{
			Settings: w3gs.DefaultSettings, Width: 62, Height: 62, MapChecksum: check.Checksum,
			MapPath: check.Path, HostName: "Bog'dan", MapSHA1: check.SHA1[:],
		},
	}}, captured
}

func TestGameRecordEqualsARealHosts(t *testing.T) {
	l, captured := capturedLobby(t)
	for _, name := range []string{"MDNS_ANNOUNCE", "MDNS_UPDATE"} {
		want := record(t, unpack(t, captured[name]), typeGameRecord).(*dns.RFC3597).Rdata
		require.Equal(t, want, hex.EncodeToString(l.gameRecord(2)), name)
		l.revision++
		l.Players++
	}
}

func TestRealQueryGetsTheRecordsThatARealHostSends(t *testing.T) {
	l, captured := capturedLobby(t)
	// The outline of a record leaves out the names that each host picks for itself.
	outline := func(message *dns.Msg) (lines []string) {
		for _, r := range slices.Concat(message.Answer, message.Extra) {
			h := *r.Header()
			if h.Rrtype != dns.TypePTR {
				_, h.Name, _ = strings.Cut(h.Name, ".")
			}
			lines = append(lines, fmt.Sprint(h.Name, h.Rrtype, h.Class, h.Ttl > 0))
		}
		return lines
	}
	simulate(t, func(t *testing.T, f *fixture) {
		f.Publish(l.Game)
		f.group.take()
		answer, want := onlyMessage(t, f.group.ask("192.168.137.1:5353", captured["MDNS_QUERY"])), unpack(t, captured["MDNS_ANNOUNCE"])
		require.Equal(t, want.MsgHdr, answer.MsgHdr)
		require.Len(t, answer.Answer, 6)
		require.Subset(t, outline(want), outline(answer))
		f.Withdraw(l.HostCounter)
		require.Equal(t, outline(unpack(t, captured["MDNS_GOODBYE"])), outline(onlyMessage(t, f.group.take())))
	})
}
