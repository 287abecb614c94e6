package bot_test

import (
	"context"
	"strings"
	"testing"

	"botmux/assets/texts"
	"botmux/lark/command"
	"botmux/lark/route"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

func TestATopicIsOneSessionAndGetsItsAnswers(t *testing.T) {
	w := newWorld(t).start()
	w.rig.Run()
	opener := w.Say(w.ann, w.topics, "@Claude [[say one]]")
	w.Wait(sim.Under(opener), sim.Containing("one"), sim.Not(sim.WithButton("")), sim.Mentioning(w.ann))
	next := w.Reply(w.ann, opener, "@Claude [[say two]]")
	w.Wait(sim.Under(opener), sim.Containing("two"), sim.Mentioning(w.ann))

	first, second := w.input(w.claude, opener), w.input(w.claude, next)
	if first.session.ID != second.session.ID || first.Text != "[[say one]]" || first.Sender.Name != "Ann" || first.session.Dir != w.rig.Dir {
		t.Errorf("submitted %+v and %+v", first, second)
	}
	if strings.Contains(w.logged(), w.claude.Secret) {
		t.Error("the secret is in the log")
	}
}

func TestEachKindOfChatHasItsScope(t *testing.T) {
	w := newWorld(t).start()
	dm := w.DM(w.ann, w.claude)
	sessionOf := func(m sim.Message) string { return w.input(w.claude, m).session.ID }
	plain, direct := w.Say(w.ann, w.group, "@Claude a"), w.Say(w.ann, dm, "a")
	ownTopic := w.Say(w.ann, w.group, "@Claude /t b")
	withoutThread := w.Send(sim.Draft{From: w.ann, Chat: w.topics, Content: sim.Text("@Claude c"), NoThreadID: true})
	for name, c := range map[string]struct {
		a, b sim.Message
		same bool
	}{
		"a quote in a group":          {plain, w.Quote(w.ann, plain, "@Claude d"), true},
		"/t in a group":               {plain, ownTopic, false},
		"a reply to /t":               {ownTopic, w.Reply(w.ann, ownTopic, "@Claude e"), true},
		"two messages in a DM":        {direct, w.Say(w.ann, dm, "f"), false},
		"a reply in a DM":             {direct, w.Reply(w.ann, direct, "g"), true},
		"an opener without thread_id": {withoutThread, w.Reply(w.ann, withoutThread, "@Claude h"), true},
	} {
		if same := sessionOf(c.a) == sessionOf(c.b); same != c.same {
			t.Errorf("%s: one session is %v", name, same)
		}
	}
	w.configure(w.claude, func(b *config.Bot) { b.P2PMode = config.P2PChat })
	if sessionOf(w.Say(w.ann, dm, "i")) != sessionOf(w.Say(w.ann, dm, "j")) {
		t.Error("with p2pMode chat, a DM has two sessions")
	}
}

func TestASwitchOfTheGroupsModeIsFollowedAtOnce(t *testing.T) {
	w := newWorld(t).start()
	before := w.input(w.claude, w.Say(w.ann, w.group, "@Claude a"))
	w.SetMode(w.group, sim.ThreadGroup)
	opener := w.Send(sim.Draft{From: w.ann, Chat: w.group, Content: sim.Text("@Claude b"), NoThreadID: true})
	after := w.input(w.claude, opener)
	if after.session.ID == before.session.ID {
		t.Error("the new topic went to the chat's session")
	}
	w.follow(w.ann, opener, "@Claude /status", after.session.ID)
}

func TestARepeatedEventIsOneTurn(t *testing.T) {
	w := newWorld(t).start()
	m := w.Say(w.ann, w.topics, "@Claude go on")
	w.Push(m)
	w.expectTexts("go on")
	w.stop()
	w.start()
	w.Push(m)
	w.Reply(w.ann, m, "@Claude go on")
	w.expectTexts("go on", "go on")
}

func TestASlowFirstMessageKeepsItsPlaceAndSurvivesARestart(t *testing.T) {
	w := newWorld(t).start()
	lift := w.Inject(sim.Fault{API: sim.Download, Stall: true})
	opener := w.Send(sim.Draft{From: w.ann, Chat: w.topics, Content: sim.Captioned("@Claude 0", sim.NewFile("a.log", []byte("x")))})
	var held []sim.Message
	for _, text := range []string{"1", "2", "3"} {
		held = append(held, w.Send(sim.Draft{From: w.ann, ReplyTo: opener.ID, InThread: true, Content: sim.Text("@Claude " + text), Hold: true}))
	}
	w.WaitAcked()
	for _, i := range []int{2, 0, 1} {
		w.Push(held[i])
	}
	w.input(w.claude, w.Say(w.ann, w.topics, "@Claude another topic"))
	w.WaitAcked()
	w.stop()
	lift()
	w.start()
	w.expectTexts("another topic", "0\n[file 1: a.log]", "1", "2", "3")
	if w.input(w.claude, opener).session.ID != w.input(w.claude, held[2]).session.ID {
		t.Error("the topic has two sessions")
	}
}

func TestAMentionWaitsUntilTheBotKnowsItsID(t *testing.T) {
	w := newWorld(t)
	lift := w.Inject(sim.Fault{API: sim.BotInfo, Status: 500})
	w.run()
	w.WaitOnline(w.claude)
	early := w.Say(w.ann, w.topics, "@Claude early")
	w.WaitAcked()
	w.status(w.claude, warns("the bot's own id"))
	lift()
	w.input(w.claude, early)
}

func TestWhenNoMentionIsNeeded(t *testing.T) {
	w := newWorld(t).start()
	w.configure(w.claude, func(b *config.Bot) { b.MentionMode = config.MentionTopic })
	w.Reply(w.ann, w.Say(w.ann, w.topics, "not for the bot"), "nor this")
	opener := w.Say(w.ann, w.topics, "@Claude a")
	w.WaitAcked()
	w.Reply(w.ann, opener, "b")
	w.expectTexts("a", "b")

	w.configure(w.claude, func(b *config.Bot) { b.MentionMode, b.AutoStartOnNewTopic = config.MentionAlways, true })
	w.Reply(w.ann, opener, "needs a mention now")
	w.Say(w.ann, w.topics, "c")
	w.expectTexts("a", "b", "c")
}

func TestASecondBotEndsAGroupOfTwoAtOnce(t *testing.T) {
	w := newWorld(t).start()
	pair, outsider := w.AddChat("Pair", sim.Group, w.ann, w.claude), w.AddApp("Outsider")
	w.Say(w.ann, pair, "alone")
	w.expectTexts("alone")
	w.Join(pair, outsider, w.ann)
	w.Say(w.ann, pair, "@Outsider only you")
	w.WaitAcked()
	w.Say(w.ann, pair, "for nobody")
	w.Say(w.ann, pair, "@Claude you")
	w.expectTexts("alone", "you")
}

func TestARecalledMessageThatStillWaitsIsNotRun(t *testing.T) {
	w := newWorld(t).start()
	w.rig.SetFaults("dialog") // so that nothing is typed
	w.rig.Run()
	opener := w.Say(w.ann, w.topics, "@Claude first")
	regretted := w.Reply(w.ann, opener, "@Claude delete everything")
	id := w.input(w.claude, regretted).session.ID
	if err := w.Recall(regretted.ID); err != nil {
		t.Fatal(err)
	}
	w.Wait(sim.Under(opener), sim.Containing(texts.Withdrawn.En))
	if info, err := w.rig.Info(id); err != nil || info.Waiting > 1 {
		t.Errorf("%d messages wait: %v", info.Waiting, err)
	}
}

func TestAMessagePastALimitIsRefusedByNameAndOpensNothing(t *testing.T) {
	w := newWorld(t).start()
	w.ask(w.ann, "@Claude "+strings.Repeat("x", session.MaxText+1), "256 KB")
	w.configure(w.claude, func(b *config.Bot) { b.WorkingDir = "/no/such/place" })
	w.ask(w.ann, "@Claude hello", "no directory /no/such/place")
	w.ask(w.ann, "@Claude /clear", "no session here")
	w.ask(w.ann, "@Claude /close", "no session here")
	if all, err := w.rig.List(); err != nil || len(all) > 0 {
		t.Errorf("sessions: %v, %v", all, err)
	}
}

func TestACommandThatPanicsHarmsNothingElse(t *testing.T) {
	w := newWorld(t)
	w.table.Add(command.Parts{Commands: []command.Command{{
		Name: "/boom", Right: route.Talk, Run: func(context.Context, *command.Call) (texts.Text, error) { panic("boom") },
	}}})
	w.start()
	w.follow(w.ann, w.ask(w.ann, "@Claude /boom", "internal error"), "@Claude /help", "/oncall bind")
}

func TestSlashTDoesNotWaitForTheGroupsOwnSession(t *testing.T) {
	w := newWorld(t).start()
	w.Inject(sim.Fault{API: sim.Download, Stall: true})
	w.Send(sim.Draft{From: w.ann, Chat: w.group, Content: sim.Captioned("@Claude slow", sim.NewFile("a.log", []byte("x")))})
	w.WaitAcked()
	w.input(w.claude, w.Say(w.ann, w.group, "@Claude /t quick"))
}

// retell sends the event of a held message from Ann in a shape that the simulator would not choose.
func (w *world) retell(m sim.Message, root, mentionedID string) {
	w.Emit(w.claude, "im.message.receive_v1", map[string]any{
		"sender": map[string]any{"sender_id": map[string]any{"open_id": w.ann.OpenID(w.claude)}, "sender_type": "user"},
		"message": map[string]any{
			"message_id": m.ID, "chat_id": m.Chat.ID, "root_id": root, "parent_id": root, "thread_id": m.ThreadID,
			"message_type": m.Type, "content": m.Content,
			"mentions": []any{map[string]any{"key": "@_user_1", "name": "Claude", "mentioned_type": "bot", "id": map[string]any{"open_id": mentionedID}}},
		},
	})
}

func TestATopicOpenedOnAQuoteIsFoundByItsThread(t *testing.T) {
	w := newWorld(t).start()
	w.rig.Run()
	quoted := w.Say(w.bob, w.group, "it broke")
	opener := w.Quote(w.ann, quoted, "@Claude /t [[say looking]]")
	w.Wait(sim.Containing("looking"), sim.Mentioning(w.ann))
	reply := w.miss(w.ann, w.group, opener, "@Claude and?")
	w.retell(reply, quoted.ID, w.claude.OpenID(w.claude))
	if w.input(w.claude, reply).session.ID != w.input(w.claude, opener).session.ID {
		t.Error("the reply went to another session")
	}
}

func TestAMentionWithAnotherAppsIDIsReadAgain(t *testing.T) {
	w := newWorld(t).start()
	m := w.miss(w.ann, w.topics, sim.Message{}, "@Claude hello")
	w.retell(m, "", w.claude.OpenID(w.AddApp("Other")))
	w.expectTexts("hello")
}

func TestWhatCannotBeStoredIsNotAcknowledgedAndIsFetchedLater(t *testing.T) {
	w := newWorld(t).start()
	w.input(w.claude, w.Say(w.ann, w.topics, "@Claude before"))
	w.WaitAcked()
	lift := w.Inject(sim.Fault{API: sim.List, Stall: true}) // or it would be fetched at once
	// A record that cannot be read fails the transaction as a full disk does.
	const chats = store.Bucket[string]("chats")
	key := store.Key(w.claude.AppID, w.topics.ID)
	if err := chats.Save(w.rig.DB, key, "damaged"); err != nil {
		t.Fatal(err)
	}
	refused := w.Say(w.ann, w.topics, "@Claude during")
	w.status(w.claude, warns("cannot be stored"))
	if w.Unacked() != 1 {
		t.Error("the message was acknowledged")
	}
	if err := w.rig.DB.Update(func(tx *store.Tx) error { return chats.Delete(tx, key) }); err != nil {
		t.Fatal(err)
	}
	lift()
	w.input(w.claude, refused)
}
