// Package config reads wisp.toml, which is made of each package's own options.
package config

import (
	"fmt"
	"os"
	"path/filepath"

	"github.com/BurntSushi/toml"

	"wisp/w3gs"
)

// DefaultFile is read when no file is named.
const DefaultFile = "wisp.toml"

// Config is a whole wisp.toml.
type Config struct {
	DataDir     string       `toml:"data_dir"`
	GameVersion w3gs.Version `toml:"game_version"`
}

// Load reads the file at path.
func Load(path string) (*Config, error) {
	c := &Config{DataDir: "wisp-data", GameVersion: w3gs.DefaultVersion}
	data, err := os.ReadFile(path)
	if err != nil {
		return nil, fmt.Errorf("config: %w", err)
	}
	if err := toml.Unmarshal(data, c); err != nil {
		return nil, err
	}
	if !filepath.IsAbs(c.DataDir) {
		c.DataDir = filepath.Join(filepath.Dir(path), c.DataDir)
	}
	return c, nil
}

// DatabasePath is the SQLite file.
func (c *Config) DatabasePath() string { return filepath.Join(c.DataDir, "wisp.db") }

// ReplayDir is the folder of saved replays.
func (c *Config) ReplayDir() string { return filepath.Join(c.DataDir, "replays") }
