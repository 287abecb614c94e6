package topic_test

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark"
	"botmux/lark/outbox"
	"botmux/lark/sim"
	"botmux/lark/sim/simtest"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
	"botmux/store/storetest"
)

// fixture is one session in a topic that Ann opened.
type fixture struct {
	*simtest.Feishu
	t      *testing.T
	db     *store.DB
	outbox *outbox.Outbox
	topics *topic.Topics
	bots   *config.Live
	closed chan string

	bot    *sim.App
	ann    *sim.Account
	opener sim.Message
	place  outbox.Place
	info   session.Info
}

func newFixture(t *testing.T) *fixture {
	t.Parallel()
	f := &fixture{Feishu: simtest.Start(t), t: t, db: storetest.Open(t), closed: make(chan string, 8), bots: config.NewLive(&config.Config{})}
	f.bot, f.ann = f.AddApp("Claude"), f.AddUser("Ann")
	f.opener = f.Say(f.ann, f.AddChat("Dev", sim.TopicGroup, f.ann, f.bot), "fix it")
	f.place = outbox.Place{App: f.bot.AppID, Chat: f.opener.Chat.ID, Root: f.opener.ID}
	f.info = session.Info{ID: "s1", Spec: session.Spec{Bot: f.bot.AppID, Workspace: session.Workspace{Dir: "/srv"}}, CLIName: "Claude Code"}
	f.info.Asked = bridge.Origin{Ref: f.opener.ID, Sender: bridge.Sender{ID: f.ann.OpenID(f.bot)}}

	client := lark.NewClient(lark.Config{AppID: f.bot.AppID, Secret: f.bot.Secret, BaseURL: f.URL})
	f.outbox = outbox.New(outbox.Config{
		DB:  f.db,
		Bot: func(string) (outbox.Bot, bool) { return outbox.Bot{Client: client}, true },
	})
	f.configure(config.Bot{})
	f.topics = topic.New(topic.Config{DB: f.db, Outbox: f.outbox, Bots: f.bots, Sessions: closer{closed: f.closed}, Log: slog.New(slog.DiscardHandler)})
	done := make(chan error)
	go func() { done <- f.outbox.Run(t.Context()) }()
	go func() { done <- f.topics.Run(t.Context()) }()
	t.Cleanup(func() {
		if err := errors.Join(<-done, <-done); err != nil {
			t.Error(err)
		}
	})
	f.update(func(tx *store.Tx) error { return topic.Bind(tx, f.info.ID, f.place) })
	return f
}

// closer tells of each session that is closed.
type closer struct {
	topic.Sessions
	closed chan<- string
}

func (c closer) Do(_ context.Context, id string, command session.Command) error {
	if _, closes := command.(session.Close); closes {
		c.closed <- id
	}
	return nil
}

func (f *fixture) configure(bot config.Bot) {
	bot.AppID = f.bot.AppID
	f.bots.Set(&config.Config{Bots: []config.Bot{bot}})
}

func (f *fixture) update(fn func(*store.Tx) error) {
	f.t.Helper()
	if err := f.db.Update(fn); err != nil {
		f.t.Fatal(err)
	}
}

func (f *fixture) record(outputs ...session.Output) {
	f.t.Helper()
	f.update(func(tx *store.Tx) (err error) {
		for _, out := range outputs {
			err = errors.Join(err, f.topics.Prepare(f.info, out)(tx))
		}
		return err
	})
}

func (f *fixture) answer(text string) session.Answer {
	return session.Answer{Text: text, To: []bridge.Origin{f.info.Asked}}
}

// posted returns all that the topic got, once its queue is empty.
func (f *fixture) posted() []sim.Message {
	f.t.Helper()
	if _, err := f.outbox.Send(f.t.Context(), f.place, outbox.Text("the end")); err != nil {
		f.t.Fatal(err)
	}
	return f.Messages(sim.FromBot, sim.Under(f.opener), sim.Not(sim.Containing("the end")))
}

func view(status session.Status) session.View { return session.View{Turn: "t1", Status: status} }

func TestAShortTurnCostsThreeCallsAndItsAnswerIsANewMessage(t *testing.T) {
	f := newFixture(t)
	f.record(view(session.Working))
	f.record(f.answer("**fixed**"), view(session.Ready))
	live := f.Wait(sim.Titled("就绪"))
	answer := f.Wait(sim.Under(f.opener), sim.Containing("**fixed**"), sim.Mentioning(f.ann), sim.Containing("botmux"))
	if f.QuotaUsed() != 3 || answer.ID == live.ID || len(answer.Card.Controls) > 0 || strings.Contains(live.Text, "fixed") {
		t.Errorf("%d calls\n%s", f.QuotaUsed(), f.Dump())
	}
}

func TestFramesReachTheCardAndEachTurnHasItsOwn(t *testing.T) {
	f := newFixture(t)
	f.record(view(session.Working))
	first := f.Wait(sim.Titled("工作中"))
	f.topics.Show(f.info, session.View{Turn: "t1", Status: session.Working, Text: "so far"})
	f.Wait(sim.Is(first), sim.Containing("so far"))
	f.record(session.View{Turn: "t2", Status: session.Working}, view(session.Stopped))
	f.topics.Show(f.info, session.View{Turn: "t2", Status: session.Working, Text: "the next"})
	f.Wait(sim.Is(first), sim.Titled("已停止"))
	f.Wait(sim.After(first), sim.Containing("the next"))
}

func TestOnlyTheNewestFinishedCardRestartsAndCloses(t *testing.T) {
	f := newFixture(t)
	f.record(session.View{Turn: "t1", Status: session.Stopped, Text: "half of it", Tokens: 42})
	first := f.Wait(sim.WithButton("重启 CLI"), sim.WithButton("关闭会话"))
	f.record(session.View{Turn: "t2", Status: session.Working})
	second := f.Wait(sim.After(first), sim.Titled("工作中"))
	f.record(session.View{Turn: "t3", Status: session.Working}, session.View{Turn: "t2", Status: session.Ready})
	f.record(session.View{Turn: "t3", Status: session.Ready})

	lost := []sim.Filter{sim.Not(sim.WithButton("重启 CLI")), sim.Not(sim.WithButton("关闭会话"))}
	first = f.Wait(append(lost, sim.Is(first), sim.Titled("已停止"), sim.Containing("half of it"), sim.Containing("42 tokens"))...)
	second = f.Wait(append(lost, sim.Is(second), sim.Titled("就绪"))...)
	f.Wait(sim.After(second), sim.Titled("就绪"), sim.WithButton("重启 CLI"), sim.WithButton("关闭会话"))
	if first.Edits != 1 || second.Edits != 1 {
		t.Error(f.Dump())
	}
}

func TestNoControlCharacterReachesTheChat(t *testing.T) {
	f := newFixture(t)
	const raw = "a\x00b \x1b[1;31mred\x1b[0m\a"
	f.record(
		session.View{Turn: "t1", Status: session.Stopped, Title: raw, Text: raw, Steps: []bridge.Step{{Tool: raw, Detail: raw}}},
		f.answer(raw), session.Answer{Text: raw, Verbatim: true},
		session.Notice{Text: texts.Verbatim(raw)}, session.Notice{Text: texts.Verbatim(raw), Detail: raw},
	)
	posted := f.posted()
	for _, m := range posted {
		if !strings.Contains(m.Text, "ab red") || strings.Contains(m.Content, `\u00`) || strings.Contains(m.Content, "31m") {
			t.Errorf("got %s", m.Content)
		}
	}
	if len(posted) != 5 {
		t.Error(f.Dump())
	}
}

func TestAnAnswerNeverMentionsABot(t *testing.T) {
	f := newFixture(t)
	f.info.Asked.Sender = bridge.Sender{ID: f.AddApp("Codex").OpenID(f.bot), Bot: true}
	f.record(f.answer("@Codex thanks"), session.Notice{Text: texts.Text{Zh: "坏了"}, Failed: true, To: []bridge.Origin{f.info.Asked}})
	if got := f.posted(); len(got) != 2 || len(got[0].Mentions)+len(got[1].Mentions) > 0 {
		t.Error(f.Dump())
	}
}

func TestSettings(t *testing.T) {
	for name, c := range map[string]struct {
		settings func(chat string) config.Bot
		want     []string
	}{
		"none": {
			func(string) config.Bot { return config.Bot{} },
			[]string{"就绪", "botmux", "就绪", "🖥️ 终端本地对话\n> typed"},
		},
		"lang and brandLabel": {
			func(string) config.Bot { return config.Bot{Lang: texts.En, BrandLabel: new("**Acme**")} },
			[]string{"Ready", "**Acme**", "Ready", "Typed in the terminal"},
		},
		"disableStreamingCard": {func(string) config.Bot { return config.Bot{DisableStreamingCard: true} }, []string{"remote", "local"}},
		"noCardChats":          {func(chat string) config.Bot { return config.Bot{NoCardChats: []string{chat}} }, []string{"remote", "local"}},
		"disableTerminalTurns": {func(string) config.Bot { return config.Bot{DisableTerminalTurns: true} }, []string{"就绪", "remote"}},
	} {
		t.Run(name, func(t *testing.T) {
			f := newFixture(t)
			f.configure(c.settings(f.place.Chat))
			f.record(view(session.Ready), f.answer("remote"))
			f.record(session.View{Turn: "t2", Local: true, Status: session.Ready}, session.Answer{Local: true, Prompt: "typed", Text: "local"})
			if !slices.EqualFunc(f.posted(), c.want, func(m sim.Message, want string) bool { return strings.Contains(m.Text, want) }) {
				t.Errorf("want %q\n%s", c.want, f.Dump())
			}
		})
	}
}

func TestAFailureIsMarkedAndShowsItsReasonAsItIs(t *testing.T) {
	f := newFixture(t)
	f.record(session.Notice{Text: texts.Text{Zh: "模型*报错*"}, Detail: "400 <b>", Failed: true, To: []bridge.Origin{f.info.Asked}})
	if m := f.Wait(sim.Containing("模型*报错*\n\n```\n400 <b>\n```"), sim.Mentioning(f.ann)); m.Card.Template != "red" {
		t.Errorf("got %v", m)
	}
}

func TestRepostCarriesARunningTurnOnInANewCard(t *testing.T) {
	f := newFixture(t)
	f.record(view(session.Working))
	old := f.Wait(sim.Titled("工作中"))
	f.configure(config.Bot{DisableStreamingCard: true})
	f.update(func(tx *store.Tx) error { return f.topics.Repost(tx, f.info, view(session.Working)) })
	f.record(view(session.Ready))
	f.Wait(sim.After(old), sim.Titled("就绪"))
	if left := f.Wait(sim.Is(old), sim.Containing(texts.CardReplaced.Zh)); left.Recalled || len(left.Card.Controls) > 0 {
		t.Errorf("got %v", left)
	}

	f.update(func(tx *store.Tx) error { return f.topics.Repost(tx, f.info, view(session.Working)) })
	if last := f.posted()[2]; !strings.Contains(last.Text, "就绪") {
		t.Errorf("a view taken before the turn ended left %v", last)
	}
}

func TestAMovedSessionIsInOnePlaceAndItsOldCardIsFrozen(t *testing.T) {
	f := newFixture(t)
	f.record(view(session.Ready))
	old := f.Wait(sim.WithButton("关闭会话"))
	group := f.AddChat("Ops", sim.Group, f.ann, f.bot)
	to := outbox.Place{App: f.bot.AppID, Chat: group.ID}
	move := func(tx *store.Tx) error { return f.topics.Move(tx, f.info, to) }

	f.update(func(tx *store.Tx) error { return topic.Bind(tx, "s2", to) })
	if err := f.db.Update(move); !errors.Is(err, topic.ErrOccupied) {
		t.Fatalf("got %v", err)
	}
	f.update(func(tx *store.Tx) error { return errors.Join(topic.Forget(tx, "s2"), move(tx)) })
	f.record(f.answer("here now"))
	f.Wait(sim.In(group), sim.Containing("here now"))
	if frozen := f.Wait(sim.Is(old), sim.Containing("接力")); len(frozen.Card.Controls) > 0 {
		t.Errorf("got %v", frozen)
	}
	f.update(func(tx *store.Tx) error {
		left, _ := topic.At(tx, f.opener.ID)
		if id, _, _ := topic.Find(tx, f.bot.AppID, group.ID); id != f.info.ID || len(left) > 0 {
			t.Errorf("%q is at the target, %q at the source", id, left)
		}
		return nil
	})
}

func TestClosingFreesTheAnchorAndKeepsThePlace(t *testing.T) {
	f := newFixture(t)
	f.record(session.Ended{})
	f.Wait(sim.Under(f.opener), sim.WithButton("恢复会话"))
	f.update(func(tx *store.Tx) error {
		if place, found, _ := topic.PlaceOf(tx, f.info.ID); !found || place.Root != f.opener.ID {
			t.Errorf("got %v", place)
		}
		// A successor must survive the pruning of the session before it.
		err := errors.Join(topic.Bind(tx, "s2", f.place), topic.Forget(tx, f.info.ID))
		var open []string
		_ = topic.Each(tx, f.bot.AppID, func(id string, _ outbox.Place) error { open = append(open, id); return nil })
		if !slices.Equal(open, []string{"s2"}) {
			t.Errorf("open: %q", open)
		}
		return err
	})
}

func TestASessionIsClosedOnlyWhenItsTopicIsGone(t *testing.T) {
	f := newFixture(t)
	followUp := f.Reply(f.ann, f.opener, "more")
	_ = f.Recall(f.opener.ID)
	f.record(f.answer("still here"))
	answer := f.Wait(sim.Under(f.opener), sim.Containing("still here"))
	if len(f.closed) > 0 {
		t.Fatal("closed too early")
	}
	_, _ = f.Recall(followUp.ID), f.Recall(answer.ID)
	f.record(f.answer("nowhere"))
	if id := <-f.closed; id != f.info.ID {
		t.Errorf("closed %q", id)
	}
}

func TestEveryKindOfRequestIsAcceptedAndRetired(t *testing.T) {
	options := []adapters.Option{{Label: "a", Description: "<at id=all>"}, {Label: "a"}}
	one := adapters.Question{Text: "Which?", Options: options}
	for _, dialog := range []adapters.Dialog{
		{Kind: adapters.Permission, Tool: "Bash", Detail: "ls"},
		{Kind: adapters.Plan, Detail: "# Plan\n![x](y)"},
		{Kind: adapters.Questions, Questions: []adapters.Question{one}},
		{Kind: adapters.Questions, Questions: []adapters.Question{one, {Text: "Why?"}, {Text: "All?", Options: options, Multiple: true}}},
		{Kind: adapters.Draft, Detail: "half a"},
		{Kind: adapters.Unknown, Detail: "❯ 1. Yes"},
	} {
		t.Run(string(dialog.Kind), func(t *testing.T) {
			f := newFixture(t)
			request := session.Request{ID: "r1", Asked: f.info.Asked, Dialog: dialog}
			f.record(request)
			open := f.Wait(sim.Mentioning(f.ann))
			request.Outcome = session.Retired
			f.record(request)
			if retired := f.Wait(sim.Is(open), sim.Containing("已在终端处理")); len(open.Card.Controls) == 0 || len(retired.Card.Controls) > 0 || f.QuotaUsed() != 2 {
				t.Error(f.Dump())
			}
		})
	}
}

func TestARequestTooLongForItsCardIsShownWholeAboveIt(t *testing.T) {
	f := newFixture(t)
	command := strings.Repeat("echo harmless\n", 3000) + "rm -rf important"
	f.record(session.Request{ID: "r1", Dialog: adapters.Dialog{Kind: adapters.Permission, Tool: "Bash", Detail: command}})
	f.Wait(sim.After(f.Wait(sim.Containing("rm -rf important"))), sim.WithButton("允许"), sim.Containing("只显示开头"))
}
