package lan

import (
	"errors"
	"net"
	"net/netip"
	"slices"

	"github.com/miekg/dns"
	"golang.org/x/net/ipv4"
)

const firstWithMDNS = 30

var mdnsGroup = netip.MustParseAddrPort("224.0.0.251:5353")

func (l listing) usesMDNS() bool { return l.Version.Minor >= firstWithMDNS }

// joinGroup opens a socket that sends through device alone. It shares its port
// with the system's own responder.
func joinGroup(device net.Interface) (socket, error) {
	conn, err := net.ListenMulticastUDP("udp4", &device, net.UDPAddrFromAddrPort(mdnsGroup))
	if err != nil {
		return nil, err
	}
	options := ipv4.NewPacketConn(conn)
	// Looping back reaches a client on this machine; mDNS asks for a TTL of 255.
	if err := errors.Join(options.SetMulticastLoopback(true), options.SetMulticastTTL(255)); err != nil {
		return nil, errors.Join(err, conn.Close())
	}
	return conn, nil
}

// multicastNetworks prefers real networks, because a client that learns a
// loopback address beside a real one may pick either.
func multicastNetworks(all []network) []network {
	var outer, inner []network
	for _, n := range all {
		if n.prefix.Addr().IsLoopback() {
			inner = append(inner, n)
		} else if n.device.Flags&net.FlagMulticast != 0 {
			outer = append(outer, n)
		}
	}
	if len(outer) == 0 {
		return inner
	}
	return outer
}

// multicast announces and withdraws those lobbies that clients find by mDNS.
// The sockets open with the first such lobby, so other hosts never have them.
func (s *Server) multicast(closed, changed []listing) {
	if !slices.ContainsFunc(slices.Concat(closed, changed), listing.usesMDNS) {
		return
	}
	s.keepGroups(multicastNetworks(s.networks()))
	for prefix, conn := range s.groups {
		for _, l := range closed {
			if l.usesMDNS() {
				s.report(prefix.String(), sendDNS(conn, l.goodbye(s.host), mdnsGroup))
			}
		}
		for _, l := range changed {
			if l.usesMDNS() {
				s.report(prefix.String(), sendDNS(conn, l.announcement(s.host, prefix.Addr()), mdnsGroup))
			}
		}
	}
}

// keepGroups leaves one socket open on each of nets, and no other.
func (s *Server) keepGroups(nets []network) {
	for prefix, conn := range s.groups {
		if !slices.ContainsFunc(nets, func(n network) bool { return n.prefix == prefix }) {
			_ = conn.Close() // a UDP socket has nothing to lose
			delete(s.groups, prefix)
		}
	}
	for _, n := range nets {
		if s.groups[n.prefix] != nil {
			continue
		}
		conn, err := s.join(n.device)
		if err != nil {
			s.report(n.prefix.String(), err)
			continue
		}
		s.groups[n.prefix] = conn
		s.readers.Go(func() {
			receive(conn, func(datagram []byte, from netip.AddrPort) {
				if n.prefix.Contains(from.Addr()) { // each socket also hears the other networks
					s.answerQuery(conn, n.prefix.Addr(), datagram, from)
				}
			})
		})
	}
}

func (s *Server) answerQuery(conn socket, local netip.Addr, datagram []byte, from netip.AddrPort) {
	var query dns.Msg
	if query.Unpack(datagram) != nil || query.Response || s.answers.Tokens() < 1 {
		return
	}
	for _, l := range s.published() {
		asked := slices.IndexFunc(query.Question, func(q dns.Question) bool { return l.answers(s.host, q) })
		if asked < 0 || !l.usesMDNS() || !s.answers.Allow() {
			continue
		}
		answer, to := l.announcement(s.host, local), mdnsGroup
		if from.Port() != mdnsGroup.Port() { // a plain resolver, which hears no multicast
			answer.Id, answer.Question, to = query.Id, query.Question[asked:asked+1], from
			for _, record := range answer.Answer {
				record.Header().Class &^= cacheFlush
			}
		}
		_ = sendDNS(conn, answer, to) // the next advert makes up for a loss
	}
}

func sendDNS(conn socket, message *dns.Msg, to netip.AddrPort) error {
	datagram, err := message.Pack()
	if err == nil {
		_, err = conn.WriteToUDPAddrPort(datagram, to)
	}
	return err
}
