package convert

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// BlockListFile is where the config expects the block list: beside itself.
const BlockListFile = "blocklist.txt"

// WriteConfig saves the config, for its owner's eyes only. It leaves a file that is there, and then gives fs.ErrExist.
func (s *Setup) WriteConfig(path string) error {
	return create(path, 0o600, strings.NewReader(s.Config))
}

// WriteBlockList is WriteConfig for the blocked addresses.
func (s *Setup) WriteBlockList(path string) error {
	return create(path, 0o600, strings.NewReader(strings.Join(s.Blocked, "\n")+"\n"))
}

// Write puts the map and its settings into dir. It leaves a file that is there, and then gives fs.ErrExist.
func (m Map) Write(dir string) error {
	var settings error
	if m.Settings != "" {
		settings = create(filepath.Join(dir, m.SettingsName()), 0o644, strings.NewReader(m.Settings))
	}
	if m.From == "" || settings != nil && !errors.Is(settings, fs.ErrExist) {
		return settings
	}
	file, err := os.Open(m.From)
	if err != nil {
		return err
	}
	defer file.Close()
	if err := create(filepath.Join(dir, m.Name), 0o644, file); err != nil {
		return err
	}
	return settings
}

// create gives a file its name only once it is whole, so that a repeated import finds no half of one.
func create(path string, mode fs.FileMode, content io.Reader) error {
	if _, err := os.Lstat(path); err == nil {
		return fmt.Errorf("%s: %w", path, fs.ErrExist)
	}
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	part, err := os.CreateTemp(filepath.Dir(path), ".import-*")
	if err != nil {
		return err
	}
	defer os.Remove(part.Name())
	_, err = io.Copy(part, content)
	if err := errors.Join(err, part.Chmod(mode), part.Sync(), part.Close()); err != nil {
		return err
	}
	return os.Rename(part.Name(), path)
}
