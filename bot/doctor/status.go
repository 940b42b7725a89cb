package doctor

import (
	"bytes"
	"context"
	"encoding/json"
	"log/slog"
	"net/netip"
	"os"
	"path/filepath"
	"time"

	"wisp/bot/config"
	"wisp/bot/realm"
)

// statusLag is how far the status file may be behind the bot.
const statusLag = 2 * time.Second

// Status is what a running bot knows, and nobody else could find out without disturbing it.
type Status struct {
	Ports       []string // as listen settings, each behind its network
	GamePort    uint16
	Descriptors uint64
	Realms      map[string][]AccountStatus
}

// AccountStatus is a realm.AccountStatus that can be stored.
type AccountStatus struct {
	Name    string
	Online  bool
	Addr    netip.AddrPort // of its lobby, if one is listed
	Joins   int
	Failure string
}

func statusPath(cfg *config.Config) string { return filepath.Join(cfg.DataDir, "wisp.status") }

// Publish keeps a running bot's status in its data folder until ctx ends. It writes only when the status has changed.
func Publish(ctx context.Context, cfg *config.Config, gamePort uint16, realms []*realm.Realm, log *slog.Logger) {
	status := Status{GamePort: gamePort, Descriptors: descriptorLimit(), Realms: map[string][]AccountStatus{}}
	for _, p := range ports(cfg) {
		status.Ports = append(status.Ports, p.String())
	}
	var written []byte
	for ticks := time.Tick(statusLag); ; {
		for _, r := range realms {
			status.Realms[r.Options().Name] = accountStatuses(r)
		}
		data, err := json.Marshal(status)
		if err == nil && !bytes.Equal(data, written) {
			if err = replaceFile(statusPath(cfg), data); err == nil {
				written = data
			}
		}
		if err != nil {
			log.Debug("wisp doctor will see an old status", "error", err)
		}
		select {
		case <-ticks:
		case <-ctx.Done():
			return
		}
	}
}

func accountStatuses(r *realm.Realm) (statuses []AccountStatus) {
	for _, a := range r.Status() {
		status := AccountStatus{Name: a.Name, Online: a.Online, Joins: a.Joins}
		if a.Listed {
			status.Addr = a.Addr
		}
		if a.Err != nil {
			status.Failure = a.Err.Error()
		}
		statuses = append(statuses, status)
	}
	return statuses
}

// replaceFile never shows a reader half a file.
func replaceFile(path string, data []byte) error {
	if err := os.WriteFile(path+".new", data, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".new", path)
}

// ReadStatus reads what Publish last wrote. The caller must know that the bot still runs.
func ReadStatus(cfg *config.Config) (*Status, error) {
	data, err := os.ReadFile(statusPath(cfg))
	if err != nil {
		return nil, err
	}
	var status Status
	return &status, json.Unmarshal(data, &status)
}
