package relay

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session/backoff"
	"botmux/store"
)

// Each bot that a command mentions receives it, checks the sender's right for itself, and stores an answer.
// The first of them then acts for all that answered. That way no open_id is compared across apps,
// and no session is moved of a bot that the sender may not operate.
const answers = store.Bucket[answer]("relay-answers") // by the command's message and app

type answer struct {
	App      string    `json:"app"`
	Position int       `json:"seat"`   // among the command's mentions
	Sender   string    `json:"sender"` // their open_id in this app
	At       time.Time `json:"at"`
}

// A member is a bot that a command mentions. Its Sender is empty if it did not answer, and its App may be too.
type member struct {
	answer
	name string
}

func (m member) silent() bool { return m.Sender == "" }

// gather returns the command's bots if this one was mentioned first, and so acts for all.
// Any other gets none, and an error if no bot before it answers.
func (r relay) gather(ctx context.Context, call *command.Call) ([]member, error) {
	mentions := call.Body.Mentions
	own := answer{App: call.Bot.AppID, Position: slices.IndexFunc(mentions, isSelf(call)), Sender: call.Sender.ID, At: time.Now()}
	leave := func(tx *store.Tx) error { return answers.Put(tx, store.Key(call.Message.ID, own.App), own) }
	first := slices.IndexFunc(mentions[:max(own.Position, 0)], func(who lark.Person) bool { return who.Bot })
	if first < 0 {
		if err := r.DB.Update(leave); err != nil {
			return nil, err
		}
		return r.await(ctx, call, own, func(members []member) bool { return !slices.ContainsFunc(members, member.silent) })
	}

	if err := call.Commit(leave); err != nil {
		return nil, err
	}
	led := func(members []member) bool {
		return slices.ContainsFunc(members, func(m member) bool { return !m.silent() && m.Position < own.Position })
	}
	members, err := r.await(ctx, call, own, led)
	if err == nil && !led(members) {
		err = groupNotFirst.With(mentions[first].Name)
	}
	return nil, err
}

func isSelf(call *command.Call) func(lark.Person) bool {
	return func(who lark.Person) bool { return who.ID == call.Self.ID || who.ID == call.Bot.AppID }
}

// await returns the command's bots once their answers are enough, or no more are to be expected.
func (r relay) await(ctx context.Context, call *command.Call, own answer, enough func([]member) bool) ([]member, error) {
	const patience, lookEvery = 5 * time.Second, 20 * time.Millisecond
	for deadline := time.Now().Add(patience); ; {
		members, everyBot := []member{{own, call.Self.Name}}, false
		err := r.DB.View(func(tx *store.Tx) error {
			everyBot = len(answers.Keys(tx, store.Key(call.Message.ID, ""))) >= len(r.Bots.Current().Bots)
			for position, who := range call.Body.Mentions {
				if who.Bot && !isSelf(call)(who) {
					other, err := answerOf(tx, call, position)
					if members = append(members, member{other, who.Name}); err != nil {
						return err
					}
				}
			}
			return nil
		})
		if err != nil || everyBot || enough(members) || time.Now().After(deadline) {
			return members, err
		}
		if !backoff.Sleep(ctx, lookEvery) {
			return nil, ctx.Err()
		}
	}
}

func answerOf(tx *store.Tx, call *command.Call, position int) (found answer, err error) {
	if found.App, err = contacts.AppOf(tx, call.Bot.AppID, call.Body.Mentions[position]); err != nil {
		return found, err
	}
	err = answers.Each(tx, store.Key(call.Message.ID, ""), func(_ string, a answer) error {
		if a.Position == position {
			found = a
		}
		return nil
	})
	return found, err
}

// create makes the group. After a crash the command runs again, and finds the same one.
func (r relay) create(ctx context.Context, call *command.Call, members []member) (contacts.Group, error) {
	group := contacts.NewGroup{Name: call.Args, Owner: call.Sender.ID, Key: call.Message.ID}
	mentions := slices.SortedFunc(slices.Values(call.Body.Mentions), func(a, b lark.Person) int { return len(b.Name) - len(a.Name) })
	for _, who := range mentions {
		group.Name = strings.ReplaceAll(group.Name, "@"+who.Name, "")
	}
	for _, guest := range members[1:] {
		if guest.App != "" {
			group.Guests = append(group.Guests, guest.App)
		}
	}
	return contacts.CreateGroup(ctx, call.Bot, call.Client, group, time.Now().In(r.Bots.Current().Zone))
}

func (r relay) newGroup(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	members, err := r.gather(ctx, call)
	if len(members) == 0 || err != nil {
		return reply, err
	}
	group, err := r.create(ctx, call, members)
	if err != nil {
		return reply, err
	}
	report := groupCreated.With(group.Name, group.Link)
	for _, m := range members {
		if m.App == "" {
			report = texts.Lines.With(report, relayBotLine.With(m.name, groupBotUnknown))
		}
	}
	return reply, call.Commit(func(tx *store.Tx) error {
		return errors.Join(r.Outbox.Say(tx, call.Place, report), r.Outbox.Say(tx, outbox.Place{App: call.Bot.AppID, Chat: group.ID}, groupWelcome))
	})
}

func (r relay) relayToNewGroup(ctx context.Context, call *command.Call) (reply texts.Text, err error) {
	members, err := r.gather(ctx, call)
	if len(members) == 0 || err != nil {
		return reply, err
	}
	if err := checkMovable(call.Session, call.Sender.ID); err != nil {
		return reply, err
	}
	source, _ := call.Client.Chat(ctx, call.Place.Chat) // only for its name
	group, err := r.create(ctx, call, members)
	if err != nil {
		return reply, err
	}
	return reply, call.Commit(func(tx *store.Tx) error {
		report, summary := groupCreated.With(group.Name, group.Link), relaySummary.With(chatName(source.Name, call.Direct))
		for i, m := range members {
			outcome, err := r.moveMember(tx, m, call.Place, group.ID)
			if err != nil {
				return err
			}
			line := relayBotLine.With(m.name, outcome)
			report, summary = texts.Lines.With(report, line), texts.Lines.With(summary, line)
			if i == 0 && outcome != relayMoved { // it became busy while the group was made
				return r.Outbox.Say(tx, call.Place, texts.Lines.With(report, relayTryThere))
			}
		}
		return errors.Join(r.Outbox.Say(tx, call.Place, report), r.Outbox.Say(tx, outbox.Place{App: call.Bot.AppID, Chat: group.ID}, summary))
	})
}

// moveMember moves one bot's session at a place, and says what came of that.
func (r relay) moveMember(tx *store.Tx, m member, from outbox.Place, chat string) (texts.Text, error) {
	if m.silent() {
		return relayBotSilent, nil
	}
	from.App = m.App
	info, err := topic.SessionAt(tx, from)
	if err = cmp.Or(err, checkMovable(info, m.Sender)); err == nil {
		err = r.move(tx, info, outbox.Place{App: m.App, Chat: chat})
	}
	if refusal, ok := errors.AsType[texts.Text](err); ok { // a refusal comes before any change
		return refusal, nil
	}
	return relayMoved, err
}
