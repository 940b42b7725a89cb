package main

import (
	"cmp"
	_ "embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net"
	"os"
	"path/filepath"
	"strings"
	"text/template"

	"github.com/BurntSushi/toml"
	"github.com/alecthomas/kong"

	"wisp/bnet"
	"wisp/bot/config"
	"wisp/bot/realm"
	"wisp/maps/catalog"
	"wisp/maps/tomlfile"
	"wisp/w3gs"
)

//go:embed init_config.tmpl
var configTemplate string

type initCmd struct {
	configFlag
	NoInput        bool         `help:"Ask nothing. This is implied when there is no terminal."`
	GameVersion    w3gs.Version `placeholder:"V" help:"The players' game version (default: 1.26)."`
	Realm          string       `placeholder:"ADDR" help:"The PvPGN realm, as HOST or HOST:PORT. Without one, wisp hosts on the LAN."`
	Account        string       `placeholder:"NAME" help:"The bot's account there."`
	Password       string       `env:"WISP_PASSWORD" placeholder:"TEXT" help:"Its password."`
	CreateAccounts *bool        `negatable:"" help:"Register that account if the realm does not know it."`
	Admin          string       `placeholder:"NAME" help:"Your own account there, which gets every right."`
	Channel        string       `default:"wisp" placeholder:"NAME" help:"The bot's channel (default: ${default})."`
	Map            string       `placeholder:"FILE" help:"A map to copy into the maps folder. On the LAN, a lobby for it is always open."`
	Listen         string       `default:":6113" placeholder:"ADDR" help:"The game port (default: ${default})."`
	Folder         string       `type:"path" placeholder:"DIR" help:"Where maps and data go (default: beside the config)."`
}

func (c *initCmd) Run(out *console) error {
	path := cmp.Or(c.Config, config.DefaultFile)
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s exists and was left as it is; edit it, or name another file with -c", path)
	}
	if !c.NoInput {
		if err := interview(out, c.ask); err != nil {
			return err
		}
	}
	text, err := c.render()
	if err != nil {
		return err
	}
	mapsDir := filepath.Join(cmp.Or(c.Folder, filepath.Dir(path)), config.Default().Maps.Dir)
	if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o750), os.MkdirAll(mapsDir, 0o755)); err != nil {
		return fmt.Errorf("%w; run this in a folder that you may write", err)
	}
	if err := c.copyMap(mapsDir); err != nil {
		return err
	}
	if err := writeNew(path, strings.NewReader(text), 0o600); err != nil {
		return err
	}
	c.advise(out, path, mapsDir)
	return nil
}

// ask fills in what the flags left open.
func (c *initCmd) ask(q *questions) {
	missing := func(field *string, question string, check func(string) error) {
		if *field == "" {
			q.ask(question, "", func(answer string) error {
				*field = answer
				return check(answer)
			})
		}
	}
	if c.GameVersion == (w3gs.Version{}) {
		q.ask("Warcraft III version", w3gs.DefaultVersion.String(), func(answer string) error {
			return cmp.Or(c.GameVersion.UnmarshalText([]byte(answer)), c.GameVersion.Hostable())
		})
	}
	missing(&c.Realm, "Realm address (none for LAN only)", optional(checkRealmAddress))
	if c.Realm != "" {
		missing(&c.Account, "The bot's account", checkAccountName)
		q.secret("Its password", &c.Password)
		if c.CreateAccounts == nil && len(c.Password) <= bnet.MaxNewPassword {
			c.CreateAccounts = new(q.confirm("Register it if it does not exist?"))
		}
		missing(&c.Admin, "Your own account, as admin (optional)", optional(checkAccountName))
	}
	missing(&c.Map, "A map file to start with (optional)", optional(func(answer string) error {
		c.Map = kong.ExpandPath(strings.Trim(answer, `"'`)) // a file dropped on a terminal comes in quotes
		return c.checkMap()
	}))
}

func optional(check func(string) error) func(string) error {
	return func(answer string) error {
		if answer == "" {
			return nil
		}
		return check(answer)
	}
}

func checkRealmAddress(address string) error {
	return realm.Options{Name: address, Address: address, Account: realm.Account{Name: "any", Password: "any"}}.Validate()
}

func checkAccountName(name string) error {
	if !bnet.IsAccountName(name) {
		return fmt.Errorf("%q cannot be an account's name; use letters, digits and -_[]", name)
	}
	return nil
}

func (c *initCmd) checkMap() error {
	_, err := catalog.LoadFile(c.Map, c.GameVersion, "")
	return err
}

func (c *initCmd) checkAnswers() error {
	switch {
	case c.Realm == "" && (c.Account != "" || c.Admin != ""):
		return errors.New("--account and --admin belong to a realm; name it with --realm")
	case c.Realm != "" && (c.Account == "" || c.Password == ""):
		return errors.New("a realm needs the bot's account; give --account, and --password or WISP_PASSWORD")
	case c.Map != "":
		if err := c.checkMap(); err != nil {
			return err
		}
	}
	return optional(checkAccountName)(c.Admin)
}

// render gives a config that is known to load.
func (c *initCmd) render() (string, error) {
	c.GameVersion = cmp.Or(c.GameVersion, w3gs.DefaultVersion)
	if err := c.checkAnswers(); err != nil {
		return "", err
	}
	cfg := config.Default()
	values := struct {
		initCmd
		DataDir, MapsDir, RealmName, Autohost string
		Admins                                []string
		Create                                bool
	}{
		initCmd: *c, DataDir: filepath.Join(c.Folder, cfg.DataDir), MapsDir: filepath.Join(c.Folder, cfg.Maps.Dir),
		RealmName: realmName(c.Realm), Admins: strings.Fields(c.Admin), Create: c.CreateAccounts != nil && *c.CreateAccounts,
	}
	if c.Realm == "" && c.Map != "" {
		values.Autohost = filepath.Base(c.Map)
	}
	quote := func(value any) (string, error) {
		text, err := toml.Marshal(value)
		return string(text), err
	}
	var text strings.Builder
	if err := template.Must(template.New("").Funcs(template.FuncMap{"toml": quote}).Parse(configTemplate)).Execute(&text, values); err != nil {
		return "", err
	}
	if err := tomlfile.Decode(text.String(), cfg); err != nil {
		return "", err
	}
	return text.String(), cfg.Complete()
}

// realmName is the realm's host name, where it has one.
func realmName(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		address = host
	}
	if net.ParseIP(address) != nil {
		return "pvpgn"
	}
	return address
}

// copyMap keeps a map of the same name that is there already.
func (c *initCmd) copyMap(dir string) error {
	if c.Map == "" {
		return nil
	}
	source, err := os.Open(c.Map)
	if err == nil {
		defer source.Close()
		err = writeNew(filepath.Join(dir, filepath.Base(c.Map)), source, 0o644)
	}
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

// writeNew never replaces a file, and leaves no half of one.
func writeNew(path string, content io.Reader, mode fs.FileMode) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("%w; run this as the folder's owner, or in another folder", err)
	}
	_, err = io.Copy(file, content)
	if err = errors.Join(err, file.Close()); err != nil {
		return errors.Join(err, os.Remove(path))
	}
	return nil
}

func (c *initCmd) advise(out *console, path, mapsDir string) {
	flag := ""
	if c.Config != "" {
		flag = " -c " + path
	}
	var steps []string
	if c.Map == "" {
		steps = append(steps, "Copy your maps into "+mapsDir+string(filepath.Separator))
		if c.Realm == "" {
			steps = append(steps, "Name one of them under [[autohost]], at the end of the config")
		}
	}
	steps = append(steps, "Check the set-up: wisp doctor"+flag, "Start the bot: wisp run"+flag)
	if c.Realm == "" {
		steps = append(steps, "In Warcraft III, join the game under Local Area Network")
	} else {
		steps = append(steps, fmt.Sprintf("In Warcraft III, type /w %[1]s !map NAME and then /w %[1]s !pub GAME", c.Account))
	}
	out.line("Wrote %s. Next:", path)
	for i, step := range steps {
		out.line("  %d. %s", i+1, step)
	}
}
