package agent

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"botmux/lark/api"
	"botmux/lark/card"
	"botmux/lark/outbox"
)

// recipients is whom a send reaches.
type recipients struct {
	own   bool          // it goes to the session's own place
	named []card.Person // whom the agent chose to mention
	bot   bool          // one of those is a bot
	asker []card.Person // mentioned by default, when the agent made no choice
}

func (c *commands) chooseMentions(ctx context.Context, s chatSession, place outbox.Place, r SendRequest, at *recipients) error {
	if r.NoMention {
		return nil
	}
	for _, person := range r.Mentions {
		if !card.IsOpenID(person.OpenID) {
			return fmt.Errorf("--mention %q: that is not an open_id (ou_…); `botmux bots list` and `botmux history` show them", person.OpenID)
		}
		at.add(person)
	}
	ours := c.namedInText(r.Text)
	var bots []Bot
	if len(at.named) > 0 || r.MentionBack || ours {
		roster, err := c.roster(ctx, s, place.Chat)
		if err != nil {
			return err
		}
		bots = roster.Bots
	}
	if r.MentionBack {
		sender := s.info.Asked.Sender
		if i := slices.IndexFunc(bots, func(b Bot) bool { return b.AppID != "" && b.AppID == sender.ID }); i >= 0 {
			sender.ID = bots[i].OpenID
		}
		if !card.IsOpenID(sender.ID) {
			return api.Refuse(errors.New("--mention-back: this turn has no known sender; use --mention or --no-mention"))
		}
		at.add(card.Person{OpenID: sender.ID, Name: sender.Name})
		at.bot = sender.Bot
	}
	if err := at.addNamedBots(r.Text, bots); err != nil {
		return err
	}
	for _, bot := range bots {
		at.bot = at.bot || at.has(bot.OpenID)
	}
	if len(at.named) == 0 && at.own {
		at.asker = card.Humans(s.info.Asked)
	}
	return nil
}

// namedInText reports whether text may name one of our bots, which is worth a call to find out.
func (c *commands) namedInText(text string) bool {
	if !strings.Contains(text, "@") {
		return false
	}
	ours, _ := c.configured("") // a failure shows again when the roster is made
	return slices.ContainsFunc(ours, func(b Bot) bool { return strings.Contains(text, "@"+b.Name) })
}

func (a *recipients) has(openID string) bool {
	return slices.ContainsFunc(a.named, func(p card.Person) bool { return p.OpenID == openID })
}

func (a *recipients) add(person card.Person) {
	if i := slices.IndexFunc(a.named, func(p card.Person) bool { return p.OpenID == person.OpenID }); i < 0 {
		a.named = append(a.named, person)
	} else if a.named[i].Name == "" {
		a.named[i].Name = person.Name
	}
}

// addNamedBots mentions each other bot of ours whose @Name is in text. It never guesses which bot is meant.
func (a *recipients) addNamedBots(text string, bots []Bot) error {
	var candidates card.Embeds
	for i, bot := range bots {
		candidates.People = append(candidates.People, card.Person{OpenID: "ou_" + strconv.Itoa(i), Name: bot.Name})
	}
	for _, named := range candidates.Named(text) {
		namesakes := slices.DeleteFunc(slices.Clone(bots), func(b Bot) bool { return b.Name != named.Name || b.IsSelf })
		chosen := slices.IndexFunc(namesakes, func(b Bot) bool { return a.has(b.OpenID) })
		switch {
		case chosen >= 0:
			a.add(card.Person{OpenID: namesakes[chosen].OpenID, Name: named.Name})
		case slices.ContainsFunc(a.named, func(p card.Person) bool { return p.Name == named.Name }):
		case len(namesakes) > 1:
			return fmt.Errorf("several bots are called %s; choose one from `botmux bots list` with --mention", named.Name)
		case len(namesakes) == 0 || namesakes[0].AppID == "":
		case !namesakes[0].Mentionable:
			return fmt.Errorf("this bot does not know the open_id of @%s; have a person send /introduce to both, or pass --no-mention", named.Name)
		default:
			a.add(card.Person{OpenID: namesakes[0].OpenID, Name: named.Name})
		}
	}
	return nil
}
