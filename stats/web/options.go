package web

import (
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"regexp"
	"strings"

	"wisp/stats/store"
)

// Options is the [web] section of the config.
type Options struct {
	// Listen is the server's address. Empty turns the server off.
	Listen string `toml:"listen"`
	// URL is where browsers find the site. Its path is the prefix of every route.
	URL   string `toml:"url"`
	Title string `toml:"title"`
	// Notice is a line at the top of every page.
	Notice      string `toml:"notice"`
	PublishChat bool   `toml:"publish_chat"`
	// TrustedProxies are the addresses and ranges whose X-Forwarded-For is believed.
	TrustedProxies []string `toml:"trusted_proxies"`
}

// DefaultOptions keeps the server on loopback.
func DefaultOptions() Options {
	return Options{Listen: "127.0.0.1:8080", Title: "wisp", TrustedProxies: []string{"127.0.0.1", "::1"}}
}

// Validate reports the first setting that cannot work.
func (o Options) Validate() error {
	_, urlErr := o.base()
	_, proxyErr := o.proxies()
	return errors.Join(urlErr, proxyErr)
}

var plainPath = regexp.MustCompile(`^(/[\w~-][\w.~-]*)*$`)

// base has no final slash, and is empty if URL is.
func (o Options) base() (*url.URL, error) {
	u, err := url.Parse(strings.TrimRight(o.URL, "/"))
	if err != nil || o.URL != "" && (u.Scheme != "http" && u.Scheme != "https" || u.Host == "" ||
		u.User != nil || u.RawQuery+u.Fragment != "" || !plainPath.MatchString(u.Path)) {
		return nil, fmt.Errorf(`web.url: %q is no address of a site; write it like "https://example.org/stats"`, o.URL)
	}
	return u, nil
}

func (o Options) proxies() (ranges []netip.Prefix, err error) {
	for _, text := range o.TrustedProxies {
		r, err := store.ParseRange(text)
		if err != nil {
			return nil, fmt.Errorf("web.trusted_proxies: %w", err)
		}
		ranges = append(ranges, r)
	}
	return ranges, nil
}
