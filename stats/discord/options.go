package discord

import (
	"fmt"
	"net/url"
	"os"
)

// Options is the [discord] section: a webhook's URL for each kind of news, or "" for none.
type Options struct {
	Lobbies string `toml:"lobbies"`
	Results string `toml:"results"`
	Reports string `toml:"reports"`
}

// Expanded replaces ${NAME} with that environment variable, and checks the URLs.
func (o Options) Expanded() (Options, error) {
	for key, text := range map[string]*string{"lobbies": &o.Lobbies, "results": &o.Results, "reports": &o.Reports} {
		if *text == "" {
			continue
		}
		*text = os.ExpandEnv(*text)
		if u, err := url.Parse(*text); err != nil || u.Host == "" || u.Scheme != "https" && u.Scheme != "http" {
			return o, fmt.Errorf("discord.%s is no URL, or names a variable that is not set; copy the webhook's URL from the channel's settings", key)
		}
	}
	return o, nil
}
