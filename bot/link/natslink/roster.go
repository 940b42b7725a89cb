package natslink

import (
	"cmp"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"encoding/pem"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"
)

// Roster is the manager's folder of secrets: its own, and a file for each invited host.
// A running manager follows the changes that another process makes.
type Roster struct {
	opts Options
	dir  string
	own  identity
}

// identity is the manager's. The embedded server's key derives from the secret.
type identity struct {
	Secret      secret
	Certificate []byte // DER
}

// Member is an invited host.
type Member struct {
	Name    string    `json:"name"`
	Region  string    `json:"region"`
	Invited time.Time `json:"invited"`
}

type member struct {
	Member
	Secret secret
}

// serverName is in the embedded server's certificate, so that its address may change.
const serverName = "wisp-manager"

var hostName = regexp.MustCompile(`^[a-z0-9][a-z0-9-]{0,23}$`)

// OpenRoster makes the manager's secret if dir has none. The options must be complete.
func OpenRoster(dir string, opts Options) (*Roster, error) {
	r := &Roster{opts: opts, dir: dir}
	path := filepath.Join(dir, "manager.json")
	err := readJSON(path, &r.own)
	if errors.Is(err, fs.ErrNotExist) {
		if err = createIdentity(path); err == nil || errors.Is(err, fs.ErrExist) {
			err = readJSON(path, &r.own)
		}
	}
	if err != nil {
		return nil, fmt.Errorf("the cluster's keys: %w", err)
	}
	return r, nil
}

func (s secret) serverKey() ed25519.PrivateKey { return ed25519.NewKeyFromSeed(s.derive("tls")) }

func createIdentity(path string) (err error) {
	own := identity{Secret: newSecret()}
	key := own.Secret.serverKey()
	// Hosts trust this one certificate and nothing else, so an end to it would only be an outage.
	template := &x509.Certificate{DNSNames: []string{serverName}, NotBefore: time.Unix(0, 0), NotAfter: time.Now().AddDate(100, 0, 0)}
	if own.Certificate, err = x509.CreateCertificate(rand.Reader, template, template, key.Public(), key); err != nil {
		return err
	}
	return createJSON(path, own)
}

func readJSON[T any](path string, into *T) error {
	data, err := os.ReadFile(path)
	if err != nil {
		return err
	}
	if err := json.Unmarshal(data, into); err != nil {
		return fmt.Errorf("%s is damaged: %w", path, err)
	}
	return nil
}

func createJSON[T any](path string, value T) error {
	data, err := json.Marshal(value)
	return cmp.Or(err, createFile(path, data))
}

// createFile makes a private file, whole or not at all, or gives fs.ErrExist.
func createFile(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	partial, err := os.CreateTemp(filepath.Dir(path), ".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(partial.Name())
	_, err = partial.Write(data)
	if err := cmp.Or(err, partial.Sync(), partial.Close()); err != nil {
		return err
	}
	return os.Link(partial.Name(), path)
}

func (r *Roster) pathOf(host string) string { return filepath.Join(r.dir, "hosts", host+".json") }

// Invite enters a host, and gives its name and its cluster.invitation. An empty name becomes the region's and a number.
func (r *Roster) Invite(name, region string) (named, text string, err error) {
	if r.opts.regionIndex(region) < 0 {
		return "", "", fmt.Errorf("no region is called %q; add a [[cluster.region]] of that name, and restart or upgrade the manager", region)
	}
	if name != "" && (!hostName.MatchString(name) || name == LocalHost) {
		return "", "", fmt.Errorf("a host cannot be called %q; use up to 24 small letters, digits and hyphens, and not %q", name, LocalHost)
	}
	inv, err := r.invitation(newSecret())
	if err != nil {
		return "", "", err
	}
	for n := 1; ; n++ {
		inv.Name = cmp.Or(name, fmt.Sprint(region, n))
		err = createJSON(r.pathOf(inv.Name), member{Member{inv.Name, region, time.Now().UTC()}, inv.Secret})
		switch {
		case !errors.Is(err, fs.ErrExist):
			return inv.Name, inv.String(), err
		case name != "":
			return "", "", fmt.Errorf("a host is called %q already; choose another name, or revoke that one first", name)
		}
	}
}

// Revoke withdraws a host's invitation.
func (r *Roster) Revoke(name string) error {
	err := fs.ErrNotExist
	if hostName.MatchString(name) {
		err = os.Remove(r.pathOf(name))
	}
	if errors.Is(err, fs.ErrNotExist) {
		return fmt.Errorf("no host is called %q; see wisp cluster list", name)
	}
	return err
}

// Members lists the invited hosts by name.
func (r *Roster) Members() ([]Member, error) {
	members, err := r.members()
	list := make([]Member, len(members))
	for i, m := range members {
		list[i] = m.Member
	}
	return list, err
}

func (r *Roster) members() (members []member, err error) {
	entries, err := os.ReadDir(filepath.Join(r.dir, "hosts"))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	for _, entry := range entries {
		name, ok := strings.CutSuffix(entry.Name(), ".json")
		if !ok || !hostName.MatchString(name) {
			continue
		}
		var m member
		if err := readJSON(r.pathOf(name), &m); err != nil {
			return nil, err
		}
		m.Name = name
		members = append(members, m)
	}
	return members, nil
}

// invitation is all that a process needs to reach the cluster.
type invitation struct {
	Name       string
	Secret     secret
	Servers    []string
	Roots      string `json:",omitempty"` // PEM; empty for the system's
	ServerName string `json:",omitempty"`
}

const invitationPrefix = "wisp1-"

func (r *Roster) invitation(key secret) (invitation, error) {
	inv := invitation{Secret: key, Servers: r.opts.Servers}
	if r.opts.embedded() {
		inv.Servers, inv.ServerName = []string{"tls://" + r.opts.Address}, serverName
		inv.Roots = string(pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: r.own.Certificate}))
	} else if r.opts.CAFile != "" {
		roots, err := os.ReadFile(r.opts.CAFile)
		if err != nil {
			return inv, fmt.Errorf("cluster.ca_file: %w", err)
		}
		// Only the certificates: a key in the same file must not reach the hosts.
		for block, rest := pem.Decode(roots); block != nil; block, rest = pem.Decode(rest) {
			if block.Type == "CERTIFICATE" {
				inv.Roots += string(pem.EncodeToMemory(block))
			}
		}
		if inv.Roots == "" {
			return inv, fmt.Errorf("cluster.ca_file: %s holds no certificate; name a PEM file", r.opts.CAFile)
		}
	}
	return inv, nil
}

func (inv invitation) String() string {
	data, _ := json.Marshal(inv) // plain fields
	return invitationPrefix + base64.RawURLEncoding.EncodeToString(data)
}

func parseInvitation(text string) (inv invitation, err error) {
	text, ok := strings.CutPrefix(strings.Join(strings.Fields(text), ""), invitationPrefix)
	data, err := base64.RawURLEncoding.DecodeString(text)
	if !ok || err != nil || json.Unmarshal(data, &inv) != nil || !hostName.MatchString(inv.Name) || len(inv.Servers) == 0 {
		return inv, errors.New("cluster.invitation is not one, or is cut short; copy the whole line that wisp cluster invite printed")
	}
	return inv, nil
}

func (inv invitation) tls() *tls.Config {
	config := &tls.Config{ServerName: inv.ServerName, MinVersion: tls.VersionTLS13}
	if inv.Roots != "" {
		config.RootCAs = x509.NewCertPool()
		config.RootCAs.AppendCertsFromPEM([]byte(inv.Roots))
	}
	return config
}
