package proxy

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"wisp/bot/lang"
)

func TestThePromptIsKnownInEveryLanguageButNoLineThatQuotesIt(t *testing.T) {
	for _, l := range lang.All() {
		assert.Equal(t, "bot1", promptedAccount(l.Translate("To prove your name, type: /w %s sc", "bot1")), l)
		assert.Empty(t, promptedAccount(l.Translate("This game is called: %s", "/w bot1 sc")), l)
	}
	assert.Equal(t, "bot1", promptedAccount("Подтверди ник, введи: /w bot1 sc"))
}
