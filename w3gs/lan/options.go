package lan

import (
	"fmt"
	"net"
	"net/netip"
)

// clientPort is where game clients listen for adverts and send their searches.
const clientPort = 6112

var loopback = netip.AddrFrom4([4]byte{127, 0, 0, 1})

// Options is the [lan] table of the config.
type Options struct {
	Enabled bool `toml:"enabled"`
	// Listen is the UDP address that adverts come from and searches are answered on.
	Listen string `toml:"listen"`
	// Broadcast lists where adverts go. If empty, they go to port 6112 of this
	// machine and of every network that Listen is on.
	Broadcast []string `toml:"broadcast"`
}

// DefaultOptions listens on a free port, which leaves 6112 to a game client on
// the same machine. Searches then go unheard, and clients see the next advert.
func DefaultOptions() Options { return Options{Listen: "0.0.0.0:0"} }

// Validate reports the first setting that cannot work.
func (o Options) Validate() error {
	_, _, err := o.addresses()
	return err
}

func (o Options) addresses() (listen netip.AddrPort, targets []netip.AddrPort, err error) {
	if listen, err = resolve(o.Listen); err != nil {
		return listen, nil, fmt.Errorf(`lan.listen: %w; write an IPv4 address and a port, such as "0.0.0.0:6112"`, err)
	}
	for _, text := range o.Broadcast {
		target, err := resolve(text)
		switch {
		case err != nil || target.Port() == 0 || target.Addr().IsUnspecified():
			return listen, nil, fmt.Errorf(`lan.broadcast: cannot send to %q; write an IPv4 address and a port, such as "192.168.1.255:6112"`, text)
		case listen.Addr().IsLoopback() && !target.Addr().IsLoopback():
			return listen, nil, fmt.Errorf(`lan.broadcast: %s cannot be reached from the loopback address in lan.listen; listen on "0.0.0.0:%d" or remove it`, target, listen.Port())
		}
		targets = append(targets, target)
	}
	return listen, targets, nil
}

func resolve(text string) (netip.AddrPort, error) {
	addr, err := net.ResolveUDPAddr("udp4", text)
	if err != nil {
		return netip.AddrPort{}, err
	}
	if addr.IP == nil {
		addr.IP = net.IPv4zero
	}
	return netip.AddrPortFrom(addr.AddrPort().Addr().Unmap(), addr.AddrPort().Port()), nil
}

// network is one IPv4 address of this machine.
type network struct {
	device net.Interface
	prefix netip.Prefix
}

// networks lists those that a socket bound to local can use. Callers ask anew
// each time, because VPNs come and go.
func networks(local netip.Addr) []network {
	var found []network
	devices, _ := net.Interfaces() // without a list, adverts still reach this machine
	for _, device := range devices {
		if device.Flags&net.FlagUp == 0 {
			continue
		}
		addrs, _ := device.Addrs()
		for _, addr := range addrs {
			prefix, _ := netip.ParsePrefix(addr.String())
			if local.IsLoopback() && prefix.Contains(local) {
				prefix = netip.PrefixFrom(local, prefix.Bits()) // all of 127/8 is this machine
			}
			if prefix.Addr().Is4() && (local.IsUnspecified() || local == prefix.Addr()) {
				found = append(found, network{device, prefix})
			}
		}
	}
	return found
}

// defaultTargets uses each network's own broadcast address, since
// 255.255.255.255 would reach only the one with the default route.
func defaultTargets(local netip.Addr, nets []network) []netip.AddrPort {
	if local.IsUnspecified() {
		local = loopback
	}
	targets := []netip.AddrPort{netip.AddrPortFrom(local, clientPort)}
	for _, n := range nets {
		if n.device.Flags&net.FlagBroadcast == 0 || n.prefix.Bits() > 30 {
			continue
		}
		ip := n.prefix.Addr().As4()
		for i, mask := range net.CIDRMask(n.prefix.Bits(), 32) {
			ip[i] |= ^mask
		}
		targets = append(targets, netip.AddrPortFrom(netip.AddrFrom4(ip), clientPort))
	}
	return targets
}

// nearby tells whether a source may be answered. An answer is many times the
// size of its question and holds the entry key, so none goes to the internet.
func nearby(source netip.Addr) bool {
	return source.IsLoopback() || source.IsPrivate() || source.IsLinkLocalUnicast()
}
