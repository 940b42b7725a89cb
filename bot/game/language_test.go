package game_test

import (
	"testing"

	"github.com/stretchr/testify/assert"

	"wisp/bot/game"
	"wisp/bot/lang"
	"wisp/bot/link"
	"wisp/stats/league"
)

func speaking(l lang.Language) trait { return withProfile(link.Profile{Language: l}) }

func TestAnAnnouncementReachesEachPlayerOnceInTheirLanguage(t *testing.T) {
	s := newSim(t)
	ann, bob, cy := s.join("ann"), s.join("bob", speaking("de")), s.join("cy", speaking("ru"))
	ann.say("!hcl ap")
	assert.Equal(t, "!hcl ap\nModus: ap.", bob.heard())
	assert.Equal(t, "!hcl ap\nМод: ap.", cy.heard())
	assert.Contains(t, ann.heard(), "The mode is ap.")
}

func TestRepliesAndComplaintsFollowAChangeOfLanguage(t *testing.T) {
	s := newSim(t)
	_, bob := s.join("ann"), s.join("bob", speaking("de"))
	assert.Equal(t, "Nur Besitzer und Admins dürfen !open nutzen.", bob.say("!open 3"))
	s.start()
	s.step(game.Ordered{Update: &link.Update{Joiner: link.Joiner{Identity: onRealm("bob")}, Profile: link.Profile{Language: "es"}}})
	assert.Contains(t, bob.say("!votekick"), "Falta <player>. Uso: !votekick <player>")
	assert.Contains(t, bob.say("!check ann"), "nombre verificado, dueño")
}

func TestABanIsExplainedToTheJoinerAndTheLobbyInTheirOwnLanguages(t *testing.T) {
	s := newSim(t)
	ann := s.join("ann", speaking("de"))
	rage := s.knock("rage", withProfile(link.Profile{Language: "tr", Ban: link.Ban{Kind: link.StoredBan, ID: 1234, Reason: league.WhileLoading.BanReason()}}))
	assert.Equal(t, "rage banlı: Ban #1234, kalıcı. Sebep: yüklenirken çıktı", rage.heard())
	assert.Contains(t, ann.heard(), "rage ist gebannt: Bann #1234, dauerhaft. Grund: Leave beim Laden")
}
