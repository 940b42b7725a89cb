package config

import (
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bot/lang"
	"wisp/maps/tomlfile"
)

func TestLanguagesAreCheckedAndChangeOnReload(t *testing.T) {
	old, next := Default(), Default()
	require.NoError(t, tomlfile.Decode("[[realm]]\nname = 'east'\n", old))
	require.NoError(t, tomlfile.Decode("language = 'DE'\n[[realm]]\nname = 'east'\nlanguage = 'Russian'\n", next))
	running, needRestart := old.Reloaded(next)
	assert.Empty(t, needRestart)
	settings := running.ManagerSettings()
	assert.Equal(t, []lang.Language{"de", "ru"}, []lang.Language{settings.Language, settings.RealmOptions[0].Language})
	assert.ErrorContains(t, tomlfile.Decode("language = 'fr'", Default()), "choose one of: en de es ru tr")
}
