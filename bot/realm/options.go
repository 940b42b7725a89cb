package realm

import (
	"cmp"
	"errors"
	"fmt"

	"wisp/bnet"
	"wisp/bnet/auth"
	"wisp/bnet/bncs"
	"wisp/bot/lang"
	"wisp/w3gs"
)

const defaultChannel = "wisp"

// Account is a realm account.
type Account struct {
	Name     string `toml:"name"`
	Password string `toml:"password"`
}

// Options is one [[realm]] of the config. Zero values suit a stock PvPGN.
type Options struct {
	Name           string        `toml:"name"`
	Address        string        `toml:"address"` // host, or host:port
	Channel        string        `toml:"channel"`
	RootAdmins     []string      `toml:"root_admins"`
	CreateAccounts bool          `toml:"create_accounts"`
	Account        Account       `toml:"account"`
	HostAccounts   []Account     `toml:"host_accounts"`
	GameVersion    w3gs.Version  `toml:"game_version"`
	Language       lang.Language `toml:"language"`

	Logon       bnet.Logon `toml:"logon"`
	ExeVersion  uint32     `toml:"exe_version"`
	ExeChecksum uint32     `toml:"exe_checksum"`
	GameDir     string     `toml:"game_dir"` // holds the files of the version check
	CDKeys      []string   `toml:"cd_keys"`  // Reign of Chaos, then The Frozen Throne

	Quota      Quota         `toml:"quota"`
	Patterns   bnet.Patterns `toml:"patterns"`
	NoWatch    bool          `toml:"no_watch"`    // do not ask for watch notices
	ServerName string        `toml:"server_name"` // the sender of the realm's own whispers

	Dial bnet.DialFunc `toml:"-"`
	// Relay, if set, gets every "sc" in place of Prove, for the host that has the sender. It must not block.
	Relay func(sender, code string) `toml:"-"`
}

func (o Options) withDefaults() Options {
	o.Address, _ = bnet.FullAddress(o.Address) // Validate reports a bad one
	o.Channel = cmp.Or(o.Channel, defaultChannel)
	o.GameVersion = cmp.Or(o.GameVersion, w3gs.DefaultVersion)
	o.Logon = cmp.Or(o.Logon, bnet.LogonPvPGN)
	o.Quota = o.Quota.withDefaults()
	return o
}

// accounts lists the chat account and then the pool. A cluster's host has only the pool.
func (o Options) accounts() []Account {
	if o.Account == (Account{}) && len(o.HostAccounts) > 0 {
		return o.HostAccounts
	}
	return append([]Account{o.Account}, o.HostAccounts...)
}

// Validate reports every setting that cannot work, with its cure.
func (o Options) Validate() error {
	if o.Name == "" {
		return errors.New(`a realm has no name; give it one, such as name = "local"`)
	}
	o = o.withDefaults()
	_, addressErr := bnet.FullAddress(o.Address)
	_, patternsErr := o.Patterns.Compile()
	_, keysErr := o.keys()
	errs := []error{addressErr, o.validateAccounts(), o.GameVersion.Hostable(), o.Quota.validate(), patternsErr, keysErr}
	if len(o.Channel) > bncs.MaxChannelName {
		errs = append(errs, fmt.Errorf("channel %q is too long; keep it to %d bytes", o.Channel, bncs.MaxChannelName))
	}
	if o.Logon != bnet.LogonPvPGN && o.Logon != bnet.LogonNLS {
		errs = append(errs, fmt.Errorf("unknown logon %q; write %q or %q", o.Logon, bnet.LogonPvPGN, bnet.LogonNLS))
	}
	if err := errors.Join(errs...); err != nil {
		return fmt.Errorf("realm %q: %w", o.Name, err)
	}
	return nil
}

func (o Options) validateAccounts() error {
	var errs []error
	seen := map[string]bool{}
	for _, a := range o.accounts() {
		switch {
		case a.Name == "":
			errs = append(errs, errors.New(`an account has no name; write it like account = { name = "bot", password = "..." }`))
		case !bnet.IsAccountName(a.Name):
			errs = append(errs, fmt.Errorf("%q cannot be an account's name; use up to %d letters, digits and -_[]", a.Name, bncs.MaxAccountName))
		case a.Password == "":
			errs = append(errs, fmt.Errorf("account %q has no password; set one", a.Name))
		case seen[auth.Lower(a.Name)]:
			errs = append(errs, fmt.Errorf("account %q is listed twice, but can be online only once; list it once", a.Name))
		}
		seen[auth.Lower(a.Name)] = true
	}
	return errors.Join(errs...)
}

func (o Options) keys() ([]auth.Key, error) {
	keys := make([]auth.Key, len(o.CDKeys))
	for i, text := range o.CDKeys {
		var err error
		if keys[i], err = auth.ParseKey(text); err != nil {
			return nil, fmt.Errorf("cd_keys, entry %d: %w; correct it, or remove cd_keys, which PvPGN does not read", i+1, err)
		}
	}
	return keys, nil
}

// Session gives the settings with which an account of this realm logs on.
func (o Options) Session(a Account) (bnet.Config, error) {
	o = o.withDefaults()
	keys, err := o.keys()
	if err != nil {
		return bnet.Config{}, err
	}
	cfg := bnet.Config{
		Address: o.Address, Account: a.Name, Password: a.Password,
		Version: o.GameVersion, Logon: o.Logon, Create: o.CreateAccounts,
		Exe: auth.Exe{Version: o.ExeVersion, Checksum: o.ExeChecksum}, Keys: keys, Dial: o.Dial,
	}
	if o.GameDir != "" {
		if cfg.Files, err = auth.FindGameFiles(o.GameDir, o.GameVersion); err != nil {
			return bnet.Config{}, fmt.Errorf("game_dir: %w; copy the game's files there, or remove game_dir, which a stock PvPGN does not need", err)
		}
	}
	return cfg, nil
}
