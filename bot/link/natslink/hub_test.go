package natslink

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
)

func TestAStartRemovesTheReplaysThatAKilledManagerLeft(t *testing.T) {
	c := newCluster(t, defaultBeat)
	left := filepath.Join(c.dir, replayPrefix+"left")
	require.NoError(t, os.WriteFile(left, []byte("half a replay"), 0o600))
	c.startHub()
	c.stopHub()
	assert.NoFileExists(t, left)
	assert.FileExists(t, filepath.Join(c.dir, "manager.json"))
}
