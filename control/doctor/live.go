package doctor

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"slices"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/control/setup"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/lark/feature/trial"
	"botmux/store/config"
)

const linkTimeout = 15 * time.Second

// liveCheck is one bot trying its calls in one chat.
type liveCheck struct {
	bot    config.Bot
	client *lark.Client
	chat   string
	opener lark.Message
	card   lark.Message
	posted []string
}

// untried marks a call that there is no way to try.
type untried struct{ error }

// cured is a failure with a cure of its own.
type cured struct {
	error
	cure string
}

// Live makes each kind of call that botmux relies on, as bot and in chat, and recalls what it posted.
// It reports whether the bot can post there.
func (d *Doctor) Live(ctx context.Context, bot config.Bot, chat string) (reached bool) {
	t := &liveCheck{bot: bot, client: setup.Client(bot), chat: chat}
	for _, step := range []struct {
		name  string
		run   func(context.Context) error
		vital bool // the later steps need it
	}{
		{name: "read the chat", run: t.readChat, vital: true},
		{name: "list the bot's chats", run: t.listChats},
		{name: "list the bots in the chat", run: t.listBots},
		{name: "look up its members", run: t.listMembers},
		{name: "hold the long connection", run: func(ctx context.Context) error { return t.connect(ctx, d.botStatus(bot), d.Status.Running) }},
		{name: "send a message, and repeat it without a double", run: t.send, vital: true},
		{name: "reply with a card in a thread", run: t.reply},
		{name: "update the card", run: t.update},
		{name: "read messages back", run: t.readBack},
		{name: "send and download an image", run: t.image},
		{name: "send and download a file", run: t.file},
		{name: "send a DM to the owner", run: t.direct},
		{name: "recall the messages", run: t.recall},
	} {
		subject := "botmux-" + bot.Name + ": live"
		switch err := step.run(ctx); {
		case err == nil:
			d.report(OK, subject, "%s", step.name)
		case errors.As(err, new(untried)):
			d.report(Warning, subject, "%s was not tried: %v", step.name, err)
		default:
			if d.report(Problem, subject, "%s: %v; %s", step.name, err, t.cure(err)); step.vital {
				return false
			}
		}
	}
	return true
}

func (t *liveCheck) cure(err error) string {
	if failure, ok := errors.AsType[cured](err); ok {
		return failure.cure
	}
	switch lark.KindOf(err) {
	case lark.NoPermission:
		return "add the scope at " + setup.ConsolePage(t.bot, "auth") + ", then publish a version"
	case lark.Unreachable:
		return "add the bot to that chat, and let it post there"
	case lark.Transient, lark.RateLimited:
		return "check the network, and try again"
	}
	return "check the chat id and that the bot is in the chat; if so, Feishu differs from what botmux expects, so please report this line"
}

func (t *liveCheck) readChat(ctx context.Context) error {
	_, err := t.client.Chat(ctx, t.chat)
	return err
}

func (t *liveCheck) listChats(ctx context.Context) error {
	_, err := t.client.Chats(ctx)
	return err
}

func (t *liveCheck) listBots(ctx context.Context) error {
	_, err := t.client.Bots(ctx, t.chat)
	return err
}

func (t *liveCheck) listMembers(ctx context.Context) error {
	members, err := t.client.Members(ctx, t.chat)
	if err == nil && len(members) > 0 {
		_, err = t.client.User(ctx, members[0].ID)
	}
	return err
}

// connect dials only if no daemon does: Feishu would share the events out between the two.
func (t *liveCheck) connect(ctx context.Context, status control.BotStatus, daemonRuns bool) error {
	if daemonRuns && status.State == control.BotConnected {
		return nil
	}
	if daemonRuns {
		return fmt.Errorf("the daemon's is %s: %s", status.State, status.Error)
	}
	ctx, stop := context.WithTimeout(ctx, linkTimeout)
	defer stop()
	listener := deafListener{link: make(chan error, 1), stop: stop}
	_ = t.client.Listen(ctx, listener) // it ends with ctx
	select {
	case err := <-listener.link:
		return err
	default:
		return errors.New("no answer")
	}
}

// deafListener acknowledges nothing, so that Feishu keeps each event for the daemon.
type deafListener struct {
	link chan error
	stop func()
}

func (deafListener) Message(lark.Message) error    { return control.ErrNoDaemon }
func (deafListener) Recalled(string) error         { return control.ErrNoDaemon }
func (deafListener) Edited(string) error           { return control.ErrNoDaemon }
func (deafListener) Membership(string, bool) error { return control.ErrNoDaemon }
func (deafListener) Click(lark.Click) lark.Toast   { return lark.Toast{} }

func (l deafListener) Link(down error) {
	select {
	case l.link <- down:
	default:
	}
	l.stop()
}

func content(key, value string) string {
	encoded, _ := json.Marshal(map[string]string{key: value})
	return string(encoded)
}

func (t *liveCheck) keep(m lark.Message, err error) (lark.Message, error) {
	if err == nil && !slices.Contains(t.posted, m.ID) {
		t.posted = append(t.posted, m.ID)
	}
	return m, err
}

func (t *liveCheck) send(ctx context.Context) (err error) {
	out := lark.Outgoing{Type: "text", Content: content("text", texts.DoctorTrial.In(t.bot.Lang)), UUID: rand.Text()}
	if t.opener, err = t.keep(t.client.Send(ctx, t.chat, out)); err != nil {
		return err
	}
	again, err := t.keep(t.client.Send(ctx, t.chat, out))
	if err == nil && again.ID != t.opener.ID {
		return errors.New("the same uuid made a second message")
	}
	return err
}

// sample has each kind of element that botmux's cards use.
func (t *liveCheck) sample(color card.Color) string {
	text, action := texts.DoctorTrial.In(t.bot.Lang), card.Action{Name: trial.Action}
	return card.Card{Title: "botmux doctor", Color: color, Body: []card.Element{
		card.Markdown("**" + text + "**\n\n| a | b |\n|---|---|\n| 1 | 2 |"), card.Rule(),
		card.Panel("botmux", card.Code("sh", "botmux doctor")), card.Note(text),
		card.Buttons(card.Button{Label: "OK", Action: action}),
		card.Form("form", []card.Element{card.Input("input", text, "")}, card.Button{Label: "OK", Action: action}),
	}}.JSON()
}

func (t *liveCheck) reply(ctx context.Context) (err error) {
	t.card, err = t.keep(t.client.Reply(ctx, t.opener.ID, true, lark.Outgoing{Type: "interactive", Content: t.sample(card.Blue)}))
	return err
}

func (t *liveCheck) update(ctx context.Context) error {
	if t.card.ID == "" {
		return untried{errors.New("there is no card")}
	}
	return t.client.Patch(ctx, t.card.ID, t.sample(card.Green))
}

func (t *liveCheck) readBack(ctx context.Context) error {
	if _, err := t.client.Get(ctx, t.opener.ID); err != nil {
		return err
	}
	for in, want := range map[string]string{t.chat: t.opener.ID, t.card.Thread: t.card.ID} {
		if in == "" {
			continue
		}
		listed, _, err := t.client.List(ctx, lark.Query{In: in, NewestFirst: true})
		if err != nil {
			return err
		}
		if !slices.ContainsFunc(listed, func(m lark.Message) bool { return m.ID == want }) {
			return fmt.Errorf("the list of %s lacks the message that was just sent", in)
		}
	}
	return nil
}

func (t *liveCheck) image(ctx context.Context) error {
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 16, 16))); err != nil {
		return err
	}
	key, err := t.client.UploadImage(ctx, &picture)
	if err != nil {
		return err
	}
	return t.roundTrip(ctx, lark.Image, key)
}

func (t *liveCheck) file(ctx context.Context) error {
	key, err := t.client.UploadFile(ctx, "botmux 诊断.txt", strings.NewReader(texts.DoctorTrial.En))
	if err != nil {
		return err
	}
	return t.roundTrip(ctx, lark.File, key)
}

func (t *liveCheck) roundTrip(ctx context.Context, kind lark.ResourceType, key string) error {
	sent, err := t.keep(t.client.Reply(ctx, t.opener.ID, true, lark.Outgoing{Type: string(kind), Content: content(string(kind)+"_key", key)}))
	if err != nil {
		return err
	}
	// Feishu may give the resource of a message another key than that of the upload.
	resources := sent.Body(t.bot.Lang).Resources
	if len(resources) == 0 {
		return errors.New("the message that was sent holds no resource")
	}
	var back bytes.Buffer
	if err := t.client.Download(ctx, sent.ID, resources[0], &back); err != nil || back.Len() > 0 {
		return err
	}
	return errors.New("the download is empty")
}

func (t *liveCheck) direct(ctx context.Context) error {
	first := slices.IndexFunc(t.bot.AllowedUsers, func(entry string) bool { return entry != "*" })
	if first < 0 {
		return untried{errors.New("allowedUsers names nobody")}
	}
	owner, err := setup.OperatorID(ctx, t.client, t.bot.AllowedUsers[first])
	if err != nil {
		return untried{err}
	}
	_, err = t.keep(t.client.Send(ctx, owner, lark.Outgoing{Type: "text", Content: content("text", texts.DoctorTrial.In(t.bot.Lang))}))
	switch {
	case lark.CodeOf(err) == lark.CodeDMByChatOnly:
		return untried{errors.New("this tenant lets no bot begin a DM; each operator must write to the bot once, while botmux runs, before it can send them a write link")}
	case err != nil && !lark.Retryable(err) && lark.KindOf(err) != lark.NoPermission:
		return cured{err, "check allowedUsers, where an open_id holds for one app only, and that the app is available to them: " + setup.ConsolePage(t.bot, "version")}
	}
	return err
}

func (t *liveCheck) recall(ctx context.Context) (err error) {
	for _, id := range slices.Backward(t.posted) {
		err = errors.Join(err, t.client.Delete(ctx, id))
	}
	return err
}
