package manager

import (
	"cmp"
	"context"

	"wisp/bot/command"
	"wisp/bot/lang"
	"wisp/stats"
	"wisp/stats/store"
)

var languageRows = []row{{
	Name: "lang", Aliases: []string{"language"}, Args: []command.Arg{command.Word("code|default").Optional()}, Where: command.Anywhere,
	Summary: "Show or choose the language in which the bot speaks to you.", Example: "lang",
	Run: request.language,
}}

func (s *settings) languageOn(realm string) lang.Language {
	options, _ := s.realm(realm)
	return cmp.Or(options.Language, s.Language)
}

// languageOf is the player's own choice, or else their realm's. The terminal's is English.
func (m *Manager) languageOf(ctx context.Context, who stats.Identity) lang.Language {
	if who == store.Terminal {
		return lang.English
	}
	chosen, _ := m.cfg.Store.Language(ctx, who) // a failing database must not keep the bot from saying so
	return cmp.Or(lang.Language(chosen), m.settings.Load().languageOn(who.Realm))
}

func (r request) language(c *command.Call) error {
	if c.Rest != "" {
		if err := r.chooseLanguage(c); err != nil {
			return err
		}
	}
	c.Reply("Language: %s. Choose with !lang: %s default", c.Language.Name(), lang.Codes())
	return nil
}

func (r request) chooseLanguage(c *command.Call) error {
	chosen, known := lang.Parse(c.Rest)
	switch {
	case !known && stats.Fold(c.Rest) != "default":
		return command.Refuse("No such language. Choose one of: %s default", lang.Codes())
	case c.Identity == store.Terminal:
		return command.Refuse("The command line is always in English.")
	case !c.Verified: // or anybody could change another's
		return command.ErrUnverified
	}
	if err := r.cfg.Store.SetLanguage(r.ctx, c.Identity, string(chosen)); err != nil {
		return err
	}
	c.Language = r.languageOf(r.ctx, c.Identity)
	r.refreshSome(r.ctx, everywhere, only(c.Identity))
	return nil
}
