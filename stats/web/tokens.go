package web

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"wisp/stats"
)

const tokenPrefix = "wisp_"

var tokenName = regexp.MustCompile(`^[\w-]{1,32}$`)

// Tokens is the folder of access tokens. Each is a file named by its hash, so the
// command line can add and revoke them while the bot runs, and none can be read back.
type Tokens string

// Token is what is kept of an access token.
type Token struct {
	Name  string         `json:"name"`
	As    stats.Identity `json:"as"` // whose rights it has, and who the audit log names
	Until time.Time      `json:"until"`
}

func hashOf(secret string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(secret))) }

// Create gives the secret of a new token.
func (dir Tokens) Create(t Token) (secret string, err error) {
	if !tokenName.MatchString(t.Name) {
		return "", fmt.Errorf("%q is no name for a token; use up to 32 letters, digits, - and _", t.Name)
	}
	if path, err := dir.pathOf(t.Name); err != nil {
		return "", err
	} else if path != "" {
		return "", fmt.Errorf("there is a token %q already; revoke it, or choose another name", t.Name)
	}
	if err := os.MkdirAll(string(dir), 0o700); err != nil {
		return "", err
	}
	secret = tokenPrefix + rand.Text()
	text, _ := json.Marshal(t) // plain data
	return secret, os.WriteFile(filepath.Join(string(dir), hashOf(secret)), text, 0o600)
}

// List gives every token by name, the expired ones too.
func (dir Tokens) List() ([]Token, error) {
	byHash, err := dir.all()
	list := []Token{}
	for _, t := range byHash {
		list = append(list, t)
	}
	slices.SortFunc(list, func(a, b Token) int { return strings.Compare(a.Name, b.Name) })
	return list, err
}

// Revoke ends a token, and the sessions that it began.
func (dir Tokens) Revoke(name string) error {
	path, err := dir.pathOf(name)
	if err != nil {
		return err
	} else if path == "" {
		return fmt.Errorf("there is no token %q; see wisp token list", name)
	}
	return os.Remove(path)
}

func (dir Tokens) pathOf(name string) (string, error) {
	byHash, err := dir.all()
	for hash, t := range byHash {
		if strings.EqualFold(t.Name, name) {
			return filepath.Join(string(dir), hash), nil
		}
	}
	return "", err
}

func (dir Tokens) all() (map[string]Token, error) {
	entries, err := os.ReadDir(string(dir))
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	byHash := map[string]Token{}
	for _, entry := range entries {
		if t, ok := dir.read(entry.Name()); ok {
			byHash[entry.Name()] = t
		}
	}
	return byHash, nil
}

// read takes a file that cannot be read for no token.
func (dir Tokens) read(hash string) (t Token, ok bool) {
	text, err := os.ReadFile(filepath.Join(string(dir), hash))
	ok = err == nil && json.Unmarshal(text, &t) == nil
	return t, ok
}

func (dir Tokens) holder(hash string) (stats.Identity, bool) {
	t, ok := dir.read(hash)
	return t.As, ok && time.Now().Before(t.Until)
}
