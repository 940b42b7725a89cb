package w3gs

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestVersionDecidesSlotsAndNumbers(t *testing.T) {
	for _, c := range []struct {
		text, full   string
		slots, extra int
		number       uint32
	}{
		{"1.24", "1.24e", 12, 1, 24},
		{"1.26", "1.26a", 12, 1, 26},
		{" 1.26A RoC ", "1.26a roc", 12, 1, 26},
		{"1.27", "1.27b", 12, 1, 27},
		{"1.27.0", "1.27a", 12, 1, 27},
		{"1.28", "1.28.5", 12, 1, 28},
		{"1.29", "1.29.2", 24, 1, 29},
		{"1.29.0", "1.29.0", 24, 1, 29},
		{"1.30.1", "1.30.1", 24, 1, 30},
		{"1.30", "1.30.4", 24, 1, 10030},
		{"1.31", "1.31.1", 24, 2, 10031},
	} {
		t.Run(c.text, func(t *testing.T) {
			var v, again Version
			require.NoError(t, v.UnmarshalText([]byte(c.text)))
			require.NoError(t, v.Hostable())
			require.Equal(t, c.slots, v.Slots())
			require.EqualValues(t, c.slots, v.ObserverTeam())
			require.Len(t, v.PlayerExtra(), c.extra)
			require.Equal(t, c.number, v.Number())
			text, err := v.MarshalText()
			require.NoError(t, err)
			require.Equal(t, c.full, string(text))
			require.NoError(t, again.UnmarshalText(text))
			require.Equal(t, v, again)
		})
	}
}

func TestUnknownVersionsAreRefusedWithExamples(t *testing.T) {
	for _, text := range []string{"", "26", "1.2", "1.23", "1.26b", "1.260", "1.29.3", "1.29a", "1.99", "1.+6", "1.26 tft"} {
		_, err := ParseVersion(text)
		require.ErrorContains(t, err, `such as "1.26"`, text)
	}
}

func TestReforgedIsKnownButNotHosted(t *testing.T) {
	v, err := ParseVersion("1.32")
	require.NoError(t, err)
	require.ErrorContains(t, v.Hostable(), "choose 1.24 to 1.31")
}

func TestProductFollowsTheVersion(t *testing.T) {
	require.Equal(t, FrozenThrone, DefaultVersion.Product())
	require.Equal(t, ReignOfChaos, Version{Minor: 26, ReignOfChaos: true}.Product())
}
