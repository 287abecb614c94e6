package replymode

import (
	"strings"
	"testing"

	"go.uber.org/goleak"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/api"
	"botmux/lark/feature/agent"
	"botmux/lark/feature/alerts"
	"botmux/lark/feature/featuretest"
	"botmux/lark/feature/repos"
	"botmux/lark/feature/schedules"
	"botmux/lark/feature/sessions"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/store/config"
)

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	goleak.VerifyTestMain(m)
}

type world struct{ *featuretest.World }

// newWorld has a bot whose bots.json names that mode, and to which Bob may talk as a guest.
func newWorld(t *testing.T, mode config.ReplyMode) world {
	t.Parallel()
	w := featuretest.New(t, Feature, sessions.Feature, repos.Feature, schedules.Feature, alerts.Feature, agent.Feature)
	w.Change(w.Claude, func(b *config.Bot) {
		b.ReplyMode, b.MentionMode, b.GlobalGrants = mode, config.MentionTopic, []string{w.Bob.OpenID(w.Claude)}
	})
	return world{w.Start()}
}

func (w world) sessionOf(m sim.Message) string { return w.Input(w.Claude, m).Session.ID }

// command waits for the reply to a top-level message, wherever that is.
func (w world) command(from sim.Member, chat *sim.Chat, text, want string) sim.Message {
	w.T.Helper()
	return w.Wait(sim.After(w.Say(from, chat, "@Claude "+text)), sim.In(chat), sim.FromBot, sim.Containing(want))
}

func flat(m sim.Message) bool { return m.Topic() == m.ID }

// answer picks the message that says text, and not the live card, whose title has the prompt.
func answer(text string) sim.Filter {
	return func(m sim.Message) bool {
		return sim.FromBot(m) && strings.Contains(m.Text, text) && !strings.Contains(m.Text, "[[")
	}
}

func (w world) expectOnce(text string, where sim.Filter) {
	w.T.Helper()
	if found := w.WaitN(1, answer(text)); len(found) != 1 || !where(found[0]) {
		w.T.Errorf("%q is in %v", text, found)
	}
}

func TestOperatorsChooseAModeWhichLastsUntilTheyGoBackToTheDefault(t *testing.T) {
	w := newWorld(t, "")
	w.command(w.Bob, w.Group, "/reply-mode", "is chat-topic")
	w.command(w.Bob, w.Group, "/reply-mode new-topic", texts.NeedsOperator.En)
	w.command(w.Ann, w.Group, "/reply-mode flat", unknownMode.En)
	w.command(w.Ann, w.Topics, "/reply-mode chat", notInTopicGroups.En)
	groups := w.sessionOf(w.Say(w.Ann, w.Group, "@Claude one"))

	w.command(w.Ann, w.Group, "／Reply-Mode　Ｔｈｒｅａｄ", groupSessionStays.En)
	w.WaitAcked()
	w.Stop()
	w.Start()
	two, three := w.Say(w.Ann, w.Group, "@Claude two"), w.Say(w.Ann, w.Group, "@Claude three")
	if w.sessionOf(two) == groups || w.sessionOf(two) == w.sessionOf(three) || w.sessionOf(w.Reply(w.Ann, two, "more")) != w.sessionOf(two) {
		t.Error("in new-topic, a message did not get a session of its own")
	}

	w.command(w.Ann, w.Group, "/reply-mode topic", "is shared")
	if w.sessionOf(w.Reply(w.Ann, two, "still")) != w.sessionOf(two) || w.sessionOf(w.Say(w.Ann, w.Group, "@Claude four")) != groups {
		t.Error("a session did not outlast the change of mode")
	}
	w.command(w.Ann, w.Group, "/reply-mode default", "is chat-topic")
}

func TestADMIsOneSessionOrOneForEachMessage(t *testing.T) {
	w := newWorld(t, config.ReplyShared)
	dm := w.DM(w.Ann, w.Claude)
	same := func() bool { return w.sessionOf(w.Say(w.Ann, dm, "a")) == w.sessionOf(w.Say(w.Ann, dm, "b")) }
	w.command(w.Ann, dm, "/reply-mode shared", onlyInGroups.With("shared").En)
	if w.command(w.Ann, dm, "/reply-mode chat", meansOneDM.En); !same() {
		t.Error("chat has two sessions")
	}
	if w.command(w.Ann, dm, "/reply-mode topic", "is new-topic"); same() {
		t.Error("new-topic has one session")
	}
}

func TestASharedSessionAnswersEachMessageInItsOwnTopic(t *testing.T) {
	w := newWorld(t, config.ReplyShared)
	w.Rig.Run()
	first := w.Say(w.Ann, w.Group, "@Claude [[wait go]] [[say apple]]")
	id := w.sessionOf(first)
	w.Await(id, func(info session.Info) bool { return info.Status == session.Working })
	second := w.Say(w.Ann, w.Group, "@Claude [[say banana]]")
	w.Wait(sim.Under(second), sim.Containing(texts.WaitsBehindOtherTopic.En))
	w.Follow(w.Ann, second, "/status", id)
	_, err := featuretest.Call(w.World, agent.Send, agent.SendRequest{Caller: api.Caller{SessionID: id}, Text: "halfway"})
	w.Must(err)
	w.Rig.Model.Release("go")
	w.expectOnce("banana", sim.Under(second))
	w.expectOnce("apple", sim.Under(first))
	w.expectOnce("halfway", sim.Under(first))

	w.Reply(w.Ann, first, "[[ask Which? | Red | Green]]")
	w.Wait(sim.Under(first), sim.WithButton("Green"))
	w.Reply(w.Ann, second, "/close")
	w.Wait(sim.Under(second), sim.WithButton(texts.CardResume.En))
	if loose := w.Messages(sim.FromBot, flat); len(loose) > 0 {
		t.Errorf("outside every topic: %v", loose)
	}
}

func TestAnAnswerGoesToTheGroupIfItsTopicIsGoneAndTheSessionLivesOn(t *testing.T) {
	w := newWorld(t, config.ReplyShared)
	w.Rig.Run()
	w.Inject(sim.Fault{API: sim.Reply, Code: 230019, Msg: "The topic does not exist."})
	id := w.sessionOf(w.Say(w.Ann, w.Group, "@Claude [[say apple]]"))
	w.expectOnce("apple", flat)
	if w.sessionOf(w.Say(w.Ann, w.Group, "@Claude again")) != id {
		t.Error("the group's session ended with one topic")
	}
}

func TestInChatModeATopicJoinsTheGroupsSessionUnlessItHasItsOwn(t *testing.T) {
	w := newWorld(t, config.ReplyChat)
	w.Rig.Run()
	id := w.sessionOf(w.Say(w.Ann, w.Group, "@Claude [[say apple]]"))
	w.expectOnce("apple", flat)

	talk := w.Say(w.Bob, w.Group, "the build is red")
	joined := w.Input(w.Claude, w.Reply(w.Ann, talk, "@Claude [[say banana]]"))
	w.expectOnce("banana", sim.Under(talk))
	next := w.Input(w.Claude, w.Reply(w.Ann, talk, "[[say cherry]]"))
	if w.Contains(joined.Context, "the build is red", talk.ID); joined.Session.ID != id || next.Session.ID != id || strings.Contains(next.Context, "red") {
		t.Errorf("joined with %+v, and then %+v", joined, next)
	}
	w.expectOnce("cherry", sim.Under(talk))
	w.Say(w.Ann, w.Group, "@Claude [[say damson]]")
	w.expectOnce("damson", flat)

	// A click is answered where its card stands, though the session was last spoken to elsewhere.
	w.Reply(w.Ann, talk, "/card")
	w.Wait(sim.After(w.Wait(answer("damson"))), sim.Under(talk), sim.WithButton(texts.CardClose.En))
	w.command(w.Ann, w.Group, "/status", id)
	cards := w.Messages(sim.Under(talk), sim.WithButton(texts.CardClose.En))
	w.Click(w.Ann, cards[len(cards)-1], texts.CardClose.En)
	w.Wait(sim.Under(talk), sim.WithButton(texts.CardResume.En))
}

func TestTopicsWithSessionsOfTheirOwnAreNotFolded(t *testing.T) {
	w := newWorld(t, config.ReplyChat)
	groups, seen := w.sessionOf(w.Say(w.Ann, w.Group, "@Claude hi")), map[string]bool{}
	for _, opener := range []sim.Message{w.Say(w.Ann, w.Group, "@Claude /t a"), w.Say(w.Ann, w.Topics, "@Claude b"), w.Say(w.Ann, w.Topics, "@Claude c")} {
		id := w.sessionOf(w.Reply(w.Ann, opener, "more"))
		if id == groups || seen[id] || id != w.sessionOf(opener) {
			t.Errorf("%v has no session of its own", opener)
		}
		seen[id] = true
	}
}

func TestTheGroupsSessionGetsItsMessagesInOrderWhateverTheirTopics(t *testing.T) {
	w := newWorld(t, config.ReplyShared)
	a, b := w.Say(w.Ann, w.Group, "@Claude a"), w.Say(w.Ann, w.Group, "@Claude b")
	w.ExpectTexts("a", "b")
	lift := w.Inject(sim.Fault{API: sim.Download, Stall: true})
	w.Send(sim.Draft{From: w.Ann, ReplyTo: a.ID, InThread: true, Content: sim.Captioned("slow", sim.NewFile("a.log", []byte("trace")))})
	guests := w.Reply(w.Bob, b, "quick")
	w.Wait(sim.Under(a), sim.Titled(texts.FetchTitle.En))
	lift()
	want := []string{"a", "b", "slow\n[file 1: a.log]", "quick"}
	if w.ExpectTexts(want...); !w.Input(w.Claude, guests).Guest {
		t.Error("a guest's message lost its mark in the shared session")
	}

	w.Stop()
	var missed sim.Message
	for i, to := range []sim.Message{b, a, {}, b, a} {
		want = append(want, "missed "+strings.Repeat("i", i+1))
		missed = w.Send(sim.Draft{From: w.Ann, Chat: w.Group, ReplyTo: to.ID, InThread: to.ID != "", Content: sim.Text("@Claude " + want[len(want)-1]), Hold: true})
	}
	w.Start()
	w.Input(w.Claude, missed)
	w.Push(missed) // Feishu's own redelivery
	w.ExpectTexts(want...)
}

func TestMessagesThatWaitForAProjectKeepTheirTopics(t *testing.T) {
	w := newWorld(t, config.ReplyShared)
	w.Change(w.Claude, func(b *config.Bot) { b.DefaultWorkingDir, b.WorkingDirs = "", []string{"/no/such/root"} })
	w.Rig.Run()
	a, b := w.Say(w.Ann, w.Group, "@Claude [[say apple]]"), w.Say(w.Ann, w.Group, "@Claude [[say banana]]")
	w.Inputs()
	w.Reply(w.Ann, b, "/repo "+w.Rig.Dir)
	w.expectOnce("banana", sim.Under(b))
	w.expectOnce("apple", sim.Under(a))
}

func TestSchedulesAndTriggersFollowTheMode(t *testing.T) {
	type outcome struct{ joins, inTopic bool }
	for mode, want := range map[config.ReplyMode]struct{ task, trigger outcome }{
		config.ReplyChatTopic: {outcome{true, false}, outcome{false, true}},
		config.ReplyNewTopic:  {outcome{false, true}, outcome{false, true}},
		config.ReplyChat:      {outcome{true, false}, outcome{true, false}},
		config.ReplyShared:    {outcome{true, true}, outcome{true, true}},
	} {
		t.Run(string(mode), func(t *testing.T) {
			w := newWorld(t, "")
			groups := w.sessionOf(w.Say(w.Ann, w.Group, "@Claude hi"))
			w.command(w.Ann, w.Group, "/reply-mode "+string(mode), "is "+string(mode))
			// What the session would post tells where the n-th prompt has gone.
			outcomeOf := func(n int, chat *sim.Chat) outcome {
				w.Eventually("a prompt", func() bool { return len(w.Inputs()) == n })
				got := w.Inputs()[n-1]
				w.Must(w.Rig.DB.Update(w.Set.Topics.Prepare(got.Session, session.Answer{Text: "re " + got.Text, To: []bridge.Origin{got.Origin}})))
				return outcome{got.Session.ID == groups, !flat(w.Wait(sim.In(chat), answer("re "+got.Text)))}
			}
			task, err := featuretest.Call(w.World, schedules.Add, schedules.Draft{When: "every 1 day", Prompt: "nightly", Chat: w.Group.ID})
			w.Must(err)
			_, err = featuretest.Call(w.World, schedules.RunNow, schedules.Ref{ID: task.ID})
			if w.Must(err); outcomeOf(2, w.Group) != want.task {
				t.Errorf("the task did not run as %+v", want.task)
			}
			for i, c := range []struct {
				prompt alerts.Prompt
				chat   *sim.Chat
				want   outcome
			}{
				{alerts.Prompt{Prompt: "deployed"}, w.Group, want.trigger},
				{alerts.Prompt{Prompt: "elsewhere", Dir: t.TempDir()}, w.Group, outcome{false, true}},
				{alerts.Prompt{Prompt: "among topics"}, w.Topics, outcome{false, true}},
			} {
				w.Change(w.Claude, func(b *config.Bot) { b.ReplyMode = mode })
				c.prompt.Chat = c.chat.ID
				_, err = featuretest.Call(w.World, alerts.Trigger, c.prompt)
				if w.Must(err); outcomeOf(3+i, c.chat) != c.want {
					t.Errorf("the trigger %q did not run as %+v", c.prompt.Prompt, c.want)
				}
			}
		})
	}
}
