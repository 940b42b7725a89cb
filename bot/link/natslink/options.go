package natslink

import (
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/url"
	"regexp"
	"slices"
	"strconv"

	"wisp/bot/link/fleet"
)

// Role is a process's part in a cluster.
type Role string

// Roles.
const (
	Alone       Role = "" // manager and host in one process, with no NATS
	RoleManager Role = "manager"
	RoleHost    Role = "host"
	RoleBoth    Role = "both"
)

// Manages tells whether the process has the database and the channel.
func (r Role) Manages() bool { return r != RoleHost }

// Hosts tells whether the process runs games.
func (r Role) Hosts() bool { return r != RoleManager }

// Leads tells whether the process is the manager of a cluster.
func (r Role) Leads() bool { return r == RoleManager || r == RoleBoth }

// LocalHost names the host that shares a process with the manager.
const LocalHost = "local"

// Options is the [cluster] table of the config.
type Options struct {
	Role       Role   `toml:"role"`
	Invitation string `toml:"invitation"` // a host's only other setting

	Listen  string   `toml:"listen"`  // of the embedded server
	Address string   `toml:"address"` // at which hosts reach that server
	Servers []string `toml:"servers"` // an outside cluster, in place of those two
	CAFile  string   `toml:"ca_file"` // vouches for the outside cluster, in place of the system's roots

	Regions     []fleet.Region `toml:"region"`       // the default first
	LocalRegion string         `toml:"local_region"` // of the manager's own host
}

var regionName = regexp.MustCompile(`^[a-z]{2,8}$`)

// Complete fills in the defaults, and reports the first setting that cannot work.
func (o *Options) Complete() error {
	leading := o.Listen != "" || o.Address != "" || o.CAFile != "" || o.LocalRegion != "" || len(o.Servers)+len(o.Regions) > 0
	switch {
	case o.Role != Alone && o.Role != RoleHost && !o.Role.Leads():
		return fmt.Errorf(`cluster.role is %q; write "manager", "host" or "both", or remove [cluster] for one process`, o.Role)
	case o.Role == Alone && (leading || o.Invitation != ""):
		return errors.New(`cluster.role is missing; write "manager", "host" or "both"`)
	case o.Role == RoleHost && o.Invitation == "":
		return errors.New("cluster.invitation is missing; get one from wisp cluster invite on the manager's machine")
	case o.Role == RoleHost && leading:
		return errors.New("a host's [cluster] takes only role and invitation; move the rest to the manager's config")
	case !o.Role.Leads():
		return nil
	case o.Invitation != "":
		return errors.New("a manager needs no cluster.invitation; remove it")
	}
	return cmp.Or(o.completeServers(), o.completeRegions())
}

func (o *Options) embedded() bool { return len(o.Servers) == 0 }

func (o *Options) completeServers() error {
	if !o.embedded() {
		if o.Listen != "" || o.Address != "" {
			return errors.New("cluster.servers replaces the embedded server; remove cluster.listen and cluster.address")
		}
		for _, server := range o.Servers {
			if u, err := url.Parse(server); err != nil || u.Scheme != "tls" || u.Hostname() == "" || u.User != nil {
				return fmt.Errorf(`cluster.servers: %q is not a server's URL; write it like "tls://nats.example.org:4222"`, server)
			}
		}
		return nil
	}
	if o.CAFile != "" {
		return errors.New("cluster.ca_file goes with cluster.servers; the embedded server makes its own certificate")
	}
	host, port, _ := net.SplitHostPort(o.Address)
	if number, err := strconv.ParseUint(port, 10, 16); err != nil || number == 0 || host == "" {
		return fmt.Errorf(`cluster.address is %q; write where hosts reach this machine, like "manager.example.org:4222"`, o.Address)
	}
	o.Listen = cmp.Or(o.Listen, ":"+port)
	_, port, _ = net.SplitHostPort(o.Listen)
	if _, err := strconv.ParseUint(port, 10, 16); err != nil {
		return fmt.Errorf(`cluster.listen is %q; write it like ":4222"`, o.Listen)
	}
	return nil
}

func (o *Options) completeRegions() error {
	if len(o.Regions) == 0 {
		return errors.New(`the cluster has no region; add a [[cluster.region]] with, say, name = "eu"`)
	}
	for i, r := range o.Regions {
		if !regionName.MatchString(r.Name) {
			return fmt.Errorf("a region cannot be called %q, since its name ends commands such as !pubeu; use 2 to 8 small letters", r.Name)
		}
		if o.regionIndex(r.Name) != i {
			return fmt.Errorf("two regions are called %q; list it once", r.Name)
		}
		for _, other := range r.Fallback {
			if o.regionIndex(other) < 0 || other == r.Name {
				return fmt.Errorf("region %q falls back on %q; name another [[cluster.region]]", r.Name, other)
			}
		}
	}
	if o.LocalRegion = cmp.Or(o.LocalRegion, o.Regions[0].Name); o.regionIndex(o.LocalRegion) < 0 {
		return fmt.Errorf("cluster.local_region is %q; name a [[cluster.region]]", o.LocalRegion)
	}
	return nil
}

func (o *Options) regionIndex(name string) int {
	return slices.IndexFunc(o.Regions, func(r fleet.Region) bool { return r.Name == name })
}
