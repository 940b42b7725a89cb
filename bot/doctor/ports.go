package doctor

import (
	"errors"
	"fmt"
	"net"
	"os"
	"slices"

	"wisp/bot/config"
)

const gamePortKey = "host.listen"

// port is a setting that names a port to open.
type port struct{ key, network, address string }

func (p port) String() string { return p.network + " " + p.address }

func ports(cfg *config.Config) []port {
	var all []port
	if cfg.Cluster.Role.Hosts() {
		all = append(all, port{gamePortKey, "tcp4", cfg.Host.Listen})
	}
	if cfg.Cluster.Listen != "" {
		all = append(all, port{"cluster.listen", "tcp", cfg.Cluster.Listen})
	}
	if cfg.Web.Listen != "" {
		all = append(all, port{"web.listen", "tcp", cfg.Web.Listen})
	}
	if cfg.LAN.Enabled {
		all = append(all, port{"lan.listen", "udp4", cfg.LAN.Listen})
	}
	return all
}

// checkPorts holds each port until it has tried all, so that two settings with one port show.
func (e *examination) checkPorts() {
	if e.Running != nil {
		e.gamePort = e.Running.GamePort
	}
	for _, p := range ports(e.cfg) {
		if e.Running != nil && slices.Contains(e.Running.Ports, p.String()) {
			e.ok("port", "%s %s is held by the running bot", p.key, p.address)
			continue
		}
		release, err := e.open(p)
		if err == nil {
			defer release()
			e.ok("port", "%s %s is free", p.key, p.address)
			continue
		}
		cure := "stop the program that holds it, or change " + p.key
		switch {
		case errors.Is(err, os.ErrPermission):
			cure = fmt.Sprintf("give %s a port from 1024 up", p.key)
		case !errors.Is(err, errAddressInUse):
			cure = fmt.Sprintf("give %s an address of this machine, or only a colon and the port", p.key)
		case p.key == gamePortKey:
			e.gamePortTaken = true
		}
		e.report(Finding{"port", Problem, fmt.Sprintf("%s: %v", p.key, err), cure})
	}
}

func (e *examination) open(p port) (release func(), err error) {
	if p.network == "udp4" {
		conn, err := net.ListenPacket(p.network, p.address)
		return func() { conn.Close() }, err
	}
	listener, err := net.Listen(p.network, p.address)
	if err == nil && p.key == gamePortKey {
		e.gamePort = listener.Addr().(*net.TCPAddr).AddrPort().Port()
	}
	return func() { listener.Close() }, err
}
