package config

import (
	"reflect"
	"slices"

	"wisp/bot/manager"
)

// ManagerSettings gives the manager's part of the config.
func (c *Config) ManagerSettings() manager.Settings {
	return manager.Settings{
		Options: c.Manager, Autohost: c.Autohost, DefaultMap: c.Maps.Default, GameVersion: c.GameVersion, Leagues: c.Leagues, RealmOptions: c.Realms,
		Language: c.Language,
	}
}

// Reloaded gives what a bot that started with c runs on once it has read next,
// and the keys of next's other changes, which need a restart.
func (c *Config) Reloaded(next *Config) (running *Config, needRestart []string) {
	merged := *c
	merged.Manager, merged.Autohost, merged.Leagues, merged.Maps.Default = next.Manager, next.Autohost, next.Leagues, next.Maps.Default
	merged.Host, merged.Language = next.Host, next.Language
	merged.Host.Listen = c.Host.Listen
	merged.Realms = slices.Clone(c.Realms)
	for i := range merged.Realms {
		r := &merged.Realms[i]
		r.RootAdmins = nil
		for _, now := range next.Realms {
			if now.Name == r.Name {
				r.RootAdmins, r.Language = now.RootAdmins, now.Language
			}
		}
	}
	return &merged, differences("", reflect.ValueOf(merged), reflect.ValueOf(*next))
}

// differences lists the keys at which two tables differ.
func differences(prefix string, a, b reflect.Value) (keys []string) {
	for _, field := range reflect.VisibleFields(a.Type()) {
		key := field.Tag.Get("toml")
		if key == "" || key == "-" {
			continue
		}
		ours, theirs := a.FieldByIndex(field.Index), b.FieldByIndex(field.Index)
		if reflect.DeepEqual(ours.Interface(), theirs.Interface()) {
			continue
		}
		below := differencesBelow(prefix+key+".", ours, theirs)
		if len(below) == 0 {
			below = []string{prefix + key}
		}
		keys = append(keys, below...)
	}
	return keys
}

func differencesBelow(prefix string, a, b reflect.Value) (keys []string) {
	if a.Kind() == reflect.Struct {
		return differences(prefix, a, b)
	}
	if a.Kind() == reflect.Slice && a.Len() == b.Len() {
		for i := range a.Len() {
			keys = append(keys, differencesBelow(prefix, a.Index(i), b.Index(i))...)
		}
	}
	slices.Sort(keys)
	return slices.Compact(keys)
}
