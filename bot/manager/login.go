package manager

import "wisp/bot/command"

var loginRows = []row{{
	Name: "login", Role: command.Admin, Where: command.Whisper,
	Summary: "Get a link that signs you in to the admin desk.", Example: "login",
	Run: func(r request, c *command.Call) error {
		if r.cfg.LoginLink == nil {
			return command.Refuse("The site is turned off.")
		}
		c.Reply("Open within 5 minutes, once: %s", r.cfg.LoginLink(c.Identity))
		return nil
	},
}}
