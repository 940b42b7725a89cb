package main

import (
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"wisp/bot/config"
	"wisp/bot/link/natslink"
	"wisp/bot/realm"
	"wisp/w3gs"
)

type clusterCmd struct {
	Invite clusterInviteCmd `cmd:"" help:"Print the config of a new host."`
	Revoke clusterRevokeCmd `cmd:"" help:"Withdraw a host's invitation, and cut it off."`
	List   clusterListCmd   `cmd:"" help:"List the invited hosts."`
	Users  clusterUsersCmd  `cmd:"" help:"Print the users and permissions for an outside NATS cluster."`
}

func (f configFlag) roster() (*config.Config, *natslink.Roster, error) {
	cfg, err := f.load()
	if err != nil {
		return nil, nil, err
	}
	if !cfg.Cluster.Role.Leads() {
		return nil, nil, errors.New(`this config is not a cluster manager's; set role = "manager" or "both" under [cluster]`)
	}
	roster, err := natslink.OpenRoster(cfg.ClusterDir(), cfg.Cluster)
	return cfg, roster, err
}

func remindOfOutsideCluster(cfg *config.Config, out *console) {
	if len(cfg.Cluster.Servers) > 0 {
		fmt.Fprintln(out.stderr, "Now give the NATS servers the output of wisp cluster users, and reload them.")
	}
}

type clusterInviteCmd struct {
	configFlag
	Region string `required:"" help:"One of the config's regions."`
	Name   string `help:"The host's name (default: the region's and a number)."`
}

func (c *clusterInviteCmd) Run(out *console) error {
	cfg, roster, err := c.roster()
	if err != nil {
		return err
	}
	name, invitation, err := roster.Invite(c.Name, c.Region)
	if err != nil {
		return err
	}
	fmt.Fprintf(out.stdout, "# The wisp.toml of host %s, in region %s. Keep it private: the invitation is its key.\n", name, c.Region)
	fmt.Fprintln(out.stdout, "# Give the host accounts of its own, one for each lobby, and set WISP_HOST_PASSWORD or write their passwords here.")
	remindOfOutsideCluster(cfg, out)
	return writeHostConfig(out.stdout, cfg, name, invitation)
}

// writeHostConfig passes on what a host and its manager must agree on, and none of the manager's passwords.
func writeHostConfig(w io.Writer, cfg *config.Config, name, invitation string) error {
	type hostRealm struct {
		Name           string          `toml:"name"`
		Address        string          `toml:"address"`
		Channel        string          `toml:"channel,omitempty"`
		GameVersion    w3gs.Version    `toml:"game_version"`
		Logon          string          `toml:"logon,omitempty"`
		ServerName     string          `toml:"server_name,omitempty"`
		CreateAccounts bool            `toml:"create_accounts,omitempty"`
		HostAccounts   []realm.Account `toml:"host_accounts"`
	}
	file := struct {
		GameVersion w3gs.Version      `toml:"game_version"`
		Cluster     map[string]string `toml:"cluster"`
		Realms      []hostRealm       `toml:"realm"`
	}{GameVersion: cfg.GameVersion, Cluster: map[string]string{"role": string(natslink.RoleHost), "invitation": invitation}}
	const roomInAccountName = 10
	account := realm.Account{Name: "wisp-" + strings.TrimLeft(name[max(0, len(name)-roomInAccountName):], "-"), Password: "${WISP_HOST_PASSWORD}"}
	for _, r := range cfg.Realms {
		file.Realms = append(file.Realms, hostRealm{
			r.Name, r.Address, r.Channel, r.GameVersion, string(r.Logon), r.ServerName, r.CreateAccounts, []realm.Account{account},
		})
	}
	encoder := toml.NewEncoder(w)
	encoder.Indent = ""
	return encoder.Encode(file)
}

type clusterRevokeCmd struct {
	configFlag
	Name string `arg:"" help:"The host's name."`
}

func (c *clusterRevokeCmd) Run(out *console) error {
	cfg, roster, err := c.roster()
	if err != nil {
		return err
	}
	if err := roster.Revoke(c.Name); err != nil {
		return err
	}
	out.line("Host %s is revoked. Results that it has not handed in stay on its disk.", c.Name)
	remindOfOutsideCluster(cfg, out)
	return nil
}

type clusterListCmd struct {
	configFlag
	JSON bool `help:"Print JSON."`
}

func (c *clusterListCmd) Run(out *console) error {
	_, roster, err := c.roster()
	if err != nil {
		return err
	}
	members, err := roster.Members()
	if err != nil {
		return err
	}
	if c.JSON {
		return out.json(members)
	}
	rows := [][]string{{"HOST", "REGION", "INVITED"}}
	for _, m := range members {
		rows = append(rows, []string{m.Name, m.Region, m.Invited.Format(time.DateOnly)})
	}
	return out.table(rows)
}

type clusterUsersCmd struct{ configFlag }

func (c *clusterUsersCmd) Run(out *console) error {
	_, roster, err := c.roster()
	if err != nil {
		return err
	}
	users, err := roster.Users()
	if err != nil {
		return err
	}
	_, err = io.WriteString(out.stdout, users)
	return err
}
