package config

import (
	"errors"
	"fmt"
	"path/filepath"

	"wisp/bot/realm"
)

// ClusterDir holds a manager's keys and invitations, and what a host keeps for its manager.
func (c *Config) ClusterDir() string { return filepath.Join(c.DataDir, "cluster") }

// completeCluster also refuses what the process's role would silently ignore.
func (c *Config) completeCluster() error {
	if err := c.Cluster.Complete(); err != nil {
		return err
	}
	role := c.Cluster.Role
	if !role.Manages() {
		c.Web.Listen = "" // the site is the manager's
		if len(c.Leagues)+len(c.Autohost) > 0 {
			return errors.New("a host takes no [[league]] or [[autohost]]; move them to the manager's config")
		}
	}
	if !role.Hosts() && c.LAN.Enabled {
		return errors.New(`a manager hosts nothing on the LAN; remove [lan], or set cluster.role = "both"`)
	}
	for _, r := range c.Realms {
		switch chats := r.Account != (realm.Account{}); {
		case role.Manages() && !chats:
			return fmt.Errorf(`realm %q: an account has no name; write it like account = { name = "bot", password = "..." }`, r.Name)
		case !role.Manages() && chats:
			return fmt.Errorf("realm %q: the chat account is the manager's; list this host's own accounts under host_accounts", r.Name)
		case !role.Hosts() && len(r.HostAccounts) > 0:
			return fmt.Errorf(`realm %q: a manager hosts nothing; move host_accounts to the hosts, or set cluster.role = "both"`, r.Name)
		}
	}
	return nil
}
