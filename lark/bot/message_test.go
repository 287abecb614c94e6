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
	w := newWorld(t).Start()
	w.Rig.Run()
	opener := w.Say(w.Ann, w.Topics, "@Claude [[say one]]")
	w.Wait(sim.Under(opener), sim.Containing("one"), sim.Not(sim.WithButton("")), sim.Mentioning(w.Ann))
	next := w.Reply(w.Ann, opener, "@Claude [[say two]]")
	w.Wait(sim.Under(opener), sim.Containing("two"), sim.Mentioning(w.Ann))

	first, second := w.Input(w.Claude, opener), w.Input(w.Claude, next)
	if first.Session.ID != second.Session.ID || first.Text != "[[say one]]" || first.Sender.Name != "Ann" || first.Session.Dir != w.Rig.Dir {
		t.Errorf("submitted %+v and %+v", first, second)
	}
	if strings.Contains(w.Logged(), w.Claude.Secret) {
		t.Error("the secret is in the log")
	}
}

func TestEachKindOfChatHasItsScope(t *testing.T) {
	w := newWorld(t).Start()
	dm := w.DM(w.Ann, w.Claude)
	sessionOf := func(m sim.Message) string { return w.Input(w.Claude, m).Session.ID }
	plain, direct := w.Say(w.Ann, w.Group, "@Claude a"), w.Say(w.Ann, dm, "a")
	ownTopic := w.Say(w.Ann, w.Group, "@Claude /t b")
	withoutThread := w.Send(sim.Draft{From: w.Ann, Chat: w.Topics, Content: sim.Text("@Claude c"), NoThreadID: true})
	for name, c := range map[string]struct {
		a, b sim.Message
		same bool
	}{
		"a quote in a group":          {plain, w.Quote(w.Ann, plain, "@Claude d"), true},
		"/t in a group":               {plain, ownTopic, false},
		"a reply to /t":               {ownTopic, w.Reply(w.Ann, ownTopic, "@Claude e"), true},
		"two messages in a DM":        {direct, w.Say(w.Ann, dm, "f"), false},
		"a reply in a DM":             {direct, w.Reply(w.Ann, direct, "g"), true},
		"an opener without thread_id": {withoutThread, w.Reply(w.Ann, withoutThread, "@Claude h"), true},
	} {
		if same := sessionOf(c.a) == sessionOf(c.b); same != c.same {
			t.Errorf("%s: one session is %v", name, same)
		}
	}
	w.Change(w.Claude, func(b *config.Bot) { b.P2PMode = config.P2PChat })
	if sessionOf(w.Say(w.Ann, dm, "i")) != sessionOf(w.Say(w.Ann, dm, "j")) {
		t.Error("with p2pMode chat, a DM has two sessions")
	}
}

func TestASwitchOfTheGroupsModeIsFollowedAtOnce(t *testing.T) {
	w := newWorld(t).Start()
	before := w.Input(w.Claude, w.Say(w.Ann, w.Group, "@Claude a"))
	w.SetMode(w.Group, sim.ThreadGroup)
	opener := w.Send(sim.Draft{From: w.Ann, Chat: w.Group, Content: sim.Text("@Claude b"), NoThreadID: true})
	after := w.Input(w.Claude, opener)
	if after.Session.ID == before.Session.ID {
		t.Error("the new topic went to the chat's session")
	}
	w.Follow(w.Ann, opener, "@Claude /status", after.Session.ID)
}

func TestARepeatedEventIsOneTurn(t *testing.T) {
	w := newWorld(t).Start()
	m := w.Say(w.Ann, w.Topics, "@Claude go on")
	w.Push(m)
	w.ExpectTexts("go on")
	w.Stop()
	w.Start()
	w.Push(m)
	w.Reply(w.Ann, m, "@Claude go on")
	w.ExpectTexts("go on", "go on")
}

func TestASlowFirstMessageKeepsItsPlaceAndSurvivesARestart(t *testing.T) {
	w := newWorld(t).Start()
	lift := w.Inject(sim.Fault{API: sim.Download, Stall: true})
	opener := w.Send(sim.Draft{From: w.Ann, Chat: w.Topics, Content: sim.Captioned("@Claude 0", sim.NewFile("a.log", []byte("x")))})
	var held []sim.Message
	for _, text := range []string{"1", "2", "3"} {
		held = append(held, w.Send(sim.Draft{From: w.Ann, ReplyTo: opener.ID, InThread: true, Content: sim.Text("@Claude " + text), Hold: true}))
	}
	w.WaitAcked()
	for _, i := range []int{2, 0, 1} {
		w.Push(held[i])
	}
	w.Input(w.Claude, w.Say(w.Ann, w.Topics, "@Claude another topic"))
	w.WaitAcked()
	w.Stop()
	lift()
	w.Start()
	w.ExpectTexts("another topic", "0\n[file 1: a.log]", "1", "2", "3")
	if w.Input(w.Claude, opener).Session.ID != w.Input(w.Claude, held[2]).Session.ID {
		t.Error("the topic has two sessions")
	}
}

func TestAMentionWaitsUntilTheBotKnowsItsID(t *testing.T) {
	w := newWorld(t)
	lift := w.Inject(sim.Fault{API: sim.BotInfo, Status: 500})
	w.Run()
	w.WaitOnline(w.Claude)
	early := w.Say(w.Ann, w.Topics, "@Claude early")
	w.WaitAcked()
	w.Status(w.Claude, warns("the bot's own id"))
	lift()
	w.Input(w.Claude, early)
}

func TestWhenNoMentionIsNeeded(t *testing.T) {
	w := newWorld(t).Start()
	w.Change(w.Claude, func(b *config.Bot) { b.MentionMode = config.MentionTopic })
	w.Reply(w.Ann, w.Say(w.Ann, w.Topics, "not for the bot"), "nor this")
	opener := w.Say(w.Ann, w.Topics, "@Claude a")
	w.WaitAcked()
	w.Reply(w.Ann, opener, "b")
	w.ExpectTexts("a", "b")

	w.Change(w.Claude, func(b *config.Bot) { b.MentionMode, b.AutoStartOnNewTopic = config.MentionAlways, true })
	w.Reply(w.Ann, opener, "needs a mention now")
	w.Say(w.Ann, w.Topics, "c")
	w.ExpectTexts("a", "b", "c")
}

func TestASecondBotEndsAGroupOfTwoAtOnce(t *testing.T) {
	w := newWorld(t).Start()
	pair, outsider := w.AddChat("Pair", sim.Group, w.Ann, w.Claude), w.AddApp("Outsider")
	w.Say(w.Ann, pair, "alone")
	w.ExpectTexts("alone")
	w.Join(pair, outsider, w.Ann)
	w.Say(w.Ann, pair, "@Outsider only you")
	w.WaitAcked()
	w.Say(w.Ann, pair, "for nobody")
	w.Say(w.Ann, pair, "@Claude you")
	w.ExpectTexts("alone", "you")
}

func TestARecalledMessageThatStillWaitsIsNotRun(t *testing.T) {
	w := newWorld(t).Start()
	w.Rig.SetFaults("dialog") // so that nothing is typed
	w.Rig.Run()
	opener := w.Say(w.Ann, w.Topics, "@Claude first")
	regretted := w.Reply(w.Ann, opener, "@Claude delete everything")
	id := w.Input(w.Claude, regretted).Session.ID
	if err := w.Recall(regretted.ID); err != nil {
		t.Fatal(err)
	}
	w.Wait(sim.Under(opener), sim.Containing(texts.Withdrawn.En))
	if info, err := w.Rig.Info(id); err != nil || info.Waiting > 1 {
		t.Errorf("%d messages wait: %v", info.Waiting, err)
	}
}

func TestAMessagePastALimitIsRefusedByNameAndOpensNothing(t *testing.T) {
	w := newWorld(t).Start()
	w.Ask(w.Ann, "@Claude "+strings.Repeat("x", session.MaxText+1), "256 KB")
	w.Change(w.Claude, func(b *config.Bot) {
		b.OncallChats = []config.OncallChat{{ChatID: w.Topics.ID, WorkingDir: "/no/such/place"}}
	})
	w.Ask(w.Ann, "@Claude hello", "no directory /no/such/place")
	w.Ask(w.Ann, "@Claude /clear", "no session here")
	w.Ask(w.Ann, "@Claude /close", "no session here")
	if all, err := w.Rig.List(); err != nil || len(all) > 0 {
		t.Errorf("sessions: %v, %v", all, err)
	}
}

func TestACommandThatPanicsHarmsNothingElse(t *testing.T) {
	w := newWorld(t, command.Parts{Commands: []command.Command{{
		Name: "/boom", Right: route.Talk, Run: func(context.Context, *command.Call) (texts.Text, error) { panic("boom") },
	}}})
	w.Start()
	w.Follow(w.Ann, w.Ask(w.Ann, "@Claude /boom", "internal error"), "@Claude /help", "/oncall bind")
}

func TestSlashTDoesNotWaitForTheGroupsOwnSession(t *testing.T) {
	w := newWorld(t).Start()
	w.Inject(sim.Fault{API: sim.Download, Stall: true})
	w.Send(sim.Draft{From: w.Ann, Chat: w.Group, Content: sim.Captioned("@Claude slow", sim.NewFile("a.log", []byte("x")))})
	w.WaitAcked()
	w.Input(w.Claude, w.Say(w.Ann, w.Group, "@Claude /t quick"))
}

// retell sends the event of a held message from Ann in a shape that the simulator would not choose.
func (w *world) retell(m sim.Message, root, mentionedID string) {
	w.Emit(w.Claude, "im.message.receive_v1", map[string]any{
		"sender": map[string]any{"sender_id": map[string]any{"open_id": w.Ann.OpenID(w.Claude)}, "sender_type": "user"},
		"message": map[string]any{
			"message_id": m.ID, "chat_id": m.Chat.ID, "root_id": root, "parent_id": root, "thread_id": m.ThreadID,
			"message_type": m.Type, "content": m.Content,
			"mentions": []any{map[string]any{"key": "@_user_1", "name": "Claude", "mentioned_type": "bot", "id": map[string]any{"open_id": mentionedID}}},
		},
	})
}

func TestATopicOpenedOnAQuoteIsFoundByItsThread(t *testing.T) {
	w := newWorld(t).Start()
	w.Rig.Run()
	quoted := w.Say(w.Bob, w.Group, "it broke")
	opener := w.Quote(w.Ann, quoted, "@Claude /t [[say looking]]")
	w.Wait(sim.Containing("looking"), sim.Mentioning(w.Ann))
	reply := w.miss(w.Ann, w.Group, opener, "@Claude and?")
	w.retell(reply, quoted.ID, w.Claude.OpenID(w.Claude))
	if w.Input(w.Claude, reply).Session.ID != w.Input(w.Claude, opener).Session.ID {
		t.Error("the reply went to another session")
	}
}

func TestAMentionWithAnotherAppsIDIsReadAgain(t *testing.T) {
	w := newWorld(t).Start()
	m := w.miss(w.Ann, w.Topics, sim.Message{}, "@Claude hello")
	w.retell(m, "", w.Claude.OpenID(w.AddApp("Other")))
	w.ExpectTexts("hello")
}

func TestWhatCannotBeStoredIsNotAcknowledgedAndIsFetchedLater(t *testing.T) {
	w := newWorld(t).Start()
	w.Input(w.Claude, w.Say(w.Ann, w.Topics, "@Claude before"))
	w.WaitAcked()
	lift := w.Inject(sim.Fault{API: sim.List, Stall: true}) // or it would be fetched at once
	// A record that cannot be read fails the transaction as a full disk does.
	const chats = store.Bucket[string]("chats")
	key := store.Key(w.Claude.AppID, w.Topics.ID)
	if err := chats.Save(w.Rig.DB, key, "damaged"); err != nil {
		t.Fatal(err)
	}
	refused := w.Say(w.Ann, w.Topics, "@Claude during")
	w.Status(w.Claude, warns("cannot be stored"))
	if w.Unacked() != 1 {
		t.Error("the message was acknowledged")
	}
	if err := w.Rig.DB.Update(func(tx *store.Tx) error { return chats.Delete(tx, key) }); err != nil {
		t.Fatal(err)
	}
	lift()
	w.Input(w.Claude, refused)
}

func TestANameThatCouldNotBeLookedUpIsAskedForAgain(t *testing.T) {
	w := newWorld(t).Start()
	lift := w.Inject(sim.Fault{API: sim.GetUser, Status: 503})
	during := w.Input(w.Claude, w.Say(w.Ann, w.Topics, "@Claude one"))
	lift()
	if after := w.Input(w.Claude, w.Say(w.Ann, w.Topics, "@Claude two")); during.Sender.Name != "" || after.Sender.Name != "Ann" {
		t.Errorf("the names were %q and %q", during.Sender.Name, after.Sender.Name)
	}
}
