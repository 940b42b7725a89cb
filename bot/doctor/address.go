package doctor

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/netip"

	"wisp/bnet"
	"wisp/bnet/bncs"
	"wisp/w3gs"
)

// carrierNAT is shared by the customers of a provider, or the members of a VPN.
var carrierNAT = netip.MustParsePrefix("100.64.0.0/10")

// checkAddress lists a private game for a moment, since only the game index tells where players are sent.
func (v *visit) checkAddress(ctx context.Context) {
	info := bncs.GameInfo{Stat: w3gs.StatString{MapPath: `Maps\doctor.w3x`, HostName: "wisp"}}
	game, err := v.scout.Host(ctx, bnet.Advert{Name: "wisp doctor " + rand.Text()[:8], Private: true, Info: info.Encode()})
	if err == nil {
		err = v.scout.Unlist(ctx) // failing that, logging off ends the game
	}
	if err != nil {
		v.fail("address", fmt.Errorf("a test game: %w", err))
		return
	}
	v.report(v.judgeAddress(game.Addr))
}

// judgeAddress says who can join a game that the realm lists at addr.
func (v *visit) judgeAddress(addr netip.AddrPort) Finding {
	ip, public := addr.Addr(), "PUBLIC-IP"
	if v.PublicIP.IsValid() {
		public = v.PublicIP.String()
	}
	reach := fmt.Sprintf("TCP port %d reach this machine", v.gamePort)
	translate := fmt.Sprintf("let %s, add this line to the realm's address_translation.conf and restart the realm: %s %s:%d NONE ANY", reach, addr, public, v.gamePort)
	f := Finding{"address", Warning, fmt.Sprintf("%s sends players to %s", v.opts.Name, addr), translate}
	listen, _ := netip.ParseAddrPort(v.cfg.Host.Listen) // a failure leaves no address, as for ":6113"
	switch {
	case listen.Addr().IsLoopback() && !ip.IsLoopback():
		f.Level, f.Text = Problem, f.Text+", but the bot listens on "+listen.String()+" only"
		f.Cure = fmt.Sprintf(`set host.listen = ":%d"`, v.gamePort)
	case v.PublicIP.IsValid() && ip != v.PublicIP:
		f.Level, f.Text = Problem, f.Text+", not to "+public
		if !isLocal(ip) {
			f.Cure = "correct --public-ip, or the realm's line for this bot in address_translation.conf; if there is none, " + translate
		}
	case v.PublicIP.IsValid() || !isLocal(ip):
		f.Level, f.Cure = OK, ""
		f.Text += " (routers and firewalls must let " + reach + ", which cannot be tested from here)"
	case ip.IsLoopback():
		f.Text += ", which only this machine can reach"
	default:
		f.Text += ", which only its own network can reach"
	}
	return f
}

func isLocal(ip netip.Addr) bool {
	return !ip.IsGlobalUnicast() || ip.IsPrivate() || carrierNAT.Contains(ip)
}
