package sim_test

import (
	"errors"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"botmux/lark/sim"
)

func TestAMessageReachesTheSDKWithItsMentions(t *testing.T) {
	w := newWorld(t)
	w.bot.connect()
	opener := w.Say(w.ann, w.chat, "@Claude 修一下 @nobody")
	event := next(t, w.bot.received).Event
	equal(t, "sender", str(event.Sender.SenderId.OpenId), w.ann.OpenID(w.bot.App))
	equal(t, "id", str(event.Message.MessageId), opener.ID)
	equal(t, "content", str(event.Message.Content), `{"text":"@_user_1 修一下 @nobody"}`)
	equal(t, "mention", str(event.Message.Mentions[0].Id.OpenId), w.bot.OpenID(w.bot.App))
	w.WaitAcked()
}

func TestTopicsThreadsAndQuotesCarryTheirIDs(t *testing.T) {
	w := newWorld(t)
	w.bot.connect()
	expect := func(what, root, parent string, inThread bool) {
		t.Helper()
		m := w.bot.next()
		if str(m.RootId) != root || str(m.ParentId) != parent || (m.ThreadId != nil) != inThread {
			t.Errorf("%s: root %q, parent %q, thread %q", what, str(m.RootId), str(m.ParentId), str(m.ThreadId))
		}
	}
	opener := w.Say(w.ann, w.chat, "opener")
	expect("opener", "", "", true)
	first := w.Reply(w.ann, opener, "first")
	expect("reply", opener.ID, opener.ID, true)
	w.Quote(w.ann, first, "second")
	expect("reply to a reply", opener.ID, opener.ID, true)
	w.Send(sim.Draft{From: w.ann, Chat: w.chat, Content: sim.Text("odd"), NoThreadID: true})
	expect("opener without thread_id", "", "", false)

	w.SetMode(w.chat, sim.Group)
	plain := w.Say(w.ann, w.chat, "plain")
	expect("plain", "", "", false)
	quote := w.Quote(w.ann, plain, "quote")
	expect("quote", plain.ID, plain.ID, false)
	w.Quote(w.ann, quote, "quote of a quote")
	expect("quote of a quote", plain.ID, quote.ID, false)
	w.Reply(w.ann, plain, "thread")
	expect("thread on a plain message", plain.ID, plain.ID, true)

	w.Say(w.ann, w.DM(w.ann, w.bot.App), "hello")
	equal(t, "a DM's chat_type", str(w.bot.next().ChatType), "p2p")
}

func TestScopesDecideWhatABotHears(t *testing.T) {
	w := newWorld(t)
	codex := newBot(t, w.Feishu, "Codex")
	codex.connect()
	w.Join(w.chat, codex, w.ann)
	equal(t, "event", next(t, codex.others), "added to "+w.chat.ID)
	w.bot.connect()
	w.Revoke(codex.App, sim.ScopeGroupAll)
	mention := `<at user_id="` + codex.OpenID(w.bot.App) + `">Codex</at>`

	w.Say(w.ann, w.chat, "for nobody")
	w.bot.say(w.chat, `to myself <at user_id="`+w.bot.OpenID(w.bot.App)+`"></at>`)
	card := w.bot.sent(w.bot.send(w.chat, "interactive", cardOf(markdown("working"))))
	equal(t, "patch", w.bot.patch(card.ID, cardOf(markdown("<at id="+codex.OpenID(w.bot.App)+"></at>"))).Code, 0)
	handOff := w.bot.sent(w.bot.say(w.chat, mention+" review"))
	w.WaitAcked()

	equal(t, "events for Claude", len(w.bot.received), 1)
	equal(t, "events for Codex", len(codex.received), 1)
	event := next(t, codex.received).Event
	equal(t, "text", handOff.Text, "@Codex review")
	equal(t, "sender type", str(event.Sender.SenderType), "bot")
	equal(t, "mention in Codex's view", str(event.Message.Mentions[0].Id.OpenId), codex.OpenID(codex.App))
	equal(t, "Claude's id for Codex, used by Codex", codex.say(w.chat, mention).Code, 99992361)
}

func TestAFailedPushIsRedeliveredFourTimesOnSchedule(t *testing.T) {
	w := newWorld(t)
	w.bot.onMessage = func() error { return errors.New("disk full") }
	w.Say(w.ann, w.chat, "sent while offline")
	w.bot.connect()
	for _, delay := range []time.Duration{15 * time.Second, 5 * time.Minute, time.Hour, 6 * time.Hour} {
		equal(t, "events ahead of time", len(w.bot.received), 0)
		w.Advance(delay)
		w.bot.next()
		w.Until("the refusal", func() bool { return w.AwaitingAck() == 0 })
	}
	equal(t, "unacknowledged after the last try", w.Unacked(), 0)
}

func TestALateAckDoesNotCount(t *testing.T) {
	w := newWorld(t)
	w.Configure(func(r *sim.Rules) { r.AckDeadline = time.Millisecond })
	release := make(chan struct{})
	var handled atomic.Int32
	w.bot.onMessage = func() error { handled.Add(1); <-release; return nil }
	w.bot.connect()
	w.Say(w.ann, w.chat, "slow")
	w.Until("the deadline", func() bool { return w.AwaitingAck() == 0 })
	close(release)
	w.bot.next()
	w.Configure(func(r *sim.Rules) { r.AckDeadline = time.Minute })
	w.Redeliver()
	w.WaitAcked()
	equal(t, "deliveries", handled.Load(), 2)
}

func TestEventsCanBeHeldDuplicatedSplitAndDropped(t *testing.T) {
	w := newWorld(t)
	w.Configure(func(r *sim.Rules) { r.DropOffline = true })
	w.Say(w.ann, w.chat, "lost")
	equal(t, "kept for redelivery", w.Unacked(), 0)

	w.bot.connect()
	held := w.Send(sim.Draft{From: w.ann, Chat: w.chat, Content: sim.Text("held"), Hold: true})
	must(t, w.Recall(held.ID))
	equal(t, "event", next(t, w.bot.others), "recalled "+held.ID)
	equal(t, "events before the push", len(w.bot.received), 0)
	w.Push(held)
	w.Push(held)
	first, second := next(t, w.bot.received), next(t, w.bot.received)
	if first.EventV2Base.Header.EventID == second.EventV2Base.Header.EventID || str(second.Event.Message.MessageId) != held.ID {
		t.Error("a duplicate needs a new event id and the same message id")
	}

	// The SDK joins parts without a lock and can lose them, so push until it has one.
	w.WaitAcked()
	w.Configure(func(r *sim.Rules) { r.SplitBytes, r.AckDeadline = 3000, 200*time.Millisecond })
	long := strings.Repeat("x", 4000)
	w.Say(w.ann, w.chat, long)
	w.Until("the joined event", func() bool {
		if w.AwaitingAck() == 0 && len(w.bot.received) == 0 {
			w.Redeliver()
		}
		return len(w.bot.received) > 0
	})
	equal(t, "joined content", str(w.bot.next().Content), `{"text":"`+long+`"}`)
}

func TestAnUnknownEventTypeIsRefusedByTheSDK(t *testing.T) {
	w := newWorld(t)
	w.bot.connect()
	w.Emit(w.bot.App, "im.message.reaction.created_v1", object{})
	w.Until("the answer", func() bool { return w.AwaitingAck() == 0 })
	equal(t, "unacknowledged", w.Unacked(), 1)
}

func TestTheSDKReconnectsAfterACut(t *testing.T) {
	w := newWorld(t)
	w.bot.connect()
	w.Configure(func(r *sim.Rules) { r.HalfOpen = true })
	m := w.Say(w.ann, w.chat, "into the void")
	w.Disconnect(w.bot.App)
	w.Configure(func(r *sim.Rules) { r.HalfOpen = false })
	w.WaitOnline(w.bot.App)
	equal(t, "events on reconnecting", len(w.bot.received), 0)
	w.Redeliver()
	equal(t, "redelivered", str(w.bot.next().MessageId), m.ID)
}

func TestAWrongSecretOrARefusalIsFatalToTheSDK(t *testing.T) {
	w := newWorld(t)
	if err := w.bot.socket("wrong").Start(t.Context()); err == nil {
		t.Error("connected with a wrong secret")
	}
	equal(t, "code", w.Calls(sim.Connect)[0].Code, 1000040345)
	w.Configure(func(r *sim.Rules) { r.Refuse = 403 })
	if err := w.bot.socket(w.bot.Secret).Start(t.Context()); err == nil {
		t.Error("connected past a refusal")
	}
}

func TestEachEventGoesToOneOfAtMostFiftyConnections(t *testing.T) {
	w := newWorld(t)
	for range 50 {
		w.bot.connect()
	}
	w.Until("50 connections", func() bool { return w.Connections(w.bot.App) == 50 })
	if err := w.bot.socket(w.bot.Secret).Start(t.Context()); err == nil {
		t.Error("the 51st connection was accepted")
	}
	w.Say(w.ann, w.chat, "once")
	w.WaitAcked()
	equal(t, "deliveries", len(w.bot.received), 1)
}
