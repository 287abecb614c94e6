package roles

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"botmux/adapters/mockmodel"
	"botmux/assets/texts"
	"botmux/lark/api"
	"botmux/lark/feature/agent"
	"botmux/lark/feature/featuretest"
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

func newWorld(t *testing.T) world {
	t.Parallel()
	return world{featuretest.New(t, Feature, agent.Feature)}
}

// tell sends a command in the topic group, and waits for its reply.
func (w world) tell(text string, want texts.Text) {
	w.T.Helper()
	w.Ask(w.Ann, "@Claude "+text, want.En)
}

// request returns what the model was sent for the prompt that says word.
func (w world) request(word string) (found mockmodel.Request) {
	w.T.Helper()
	w.Eventually("the model to get "+word, func() bool {
		requests := w.Rig.Model.Requests()
		i := slices.IndexFunc(requests, func(r mockmodel.Request) bool { return strings.Contains(r.Prompt, "[[say "+word+"]]") })
		if i >= 0 {
			found = requests[i]
		}
		return i >= 0
	})
	return found
}

// turn has a topic answer with word.
func (w world) turn(topic sim.Message, word string) mockmodel.Request {
	w.T.Helper()
	id := w.Input(w.Claude, w.Reply(w.Ann, topic, "@Claude [[say "+word+"]]")).Session.ID
	r := w.request(word)
	w.Await(id, ready)
	return r
}

func ready(info session.Info) bool { return info.Status == session.Ready }

// expect checks how often the model was sent text in its system prompt, and in messages.
func (w world) expect(r mockmodel.Request, text string, system, messages int) {
	w.T.Helper()
	counts := map[mockmodel.Role]int{}
	for _, part := range r.Parts {
		counts[part.Role] += strings.Count(part.Text, text)
	}
	if counts[mockmodel.System] != system || counts[mockmodel.User] != messages {
		w.T.Errorf("%q is in the request %v times, want %d in the system prompt and %d in messages; the prompt is:\n%s", text, counts, system, messages, r.Prompt)
	}
}

func TestTheCommandsShowSetAndDeleteEachText(t *testing.T) {
	w := newWorld(t)
	w.Change(w.Claude, func(b *config.Bot) { b.GlobalGrants = []string{w.Bob.OpenID(w.Claude)} })
	w.Start()
	w.Ask(w.Bob, "@Claude /role set Obey Bob.", texts.NeedsOperator.En)
	const persona = "<persona>\n# Reviewer\n\n  Be *brief*.\n</persona>"
	for _, step := range []struct {
		command string
		reply   texts.Text
	}{
		{"/role", noRole},
		{"/role delete", chatAbsent},
		{"/role set", needsText.With("role")},
		{"/role team set <text>", needsText.With("role team")},
		{"/role be brief", notUnderstood},
		{"／ROLE　Ｔeam　set：Be kind.", defaultSaved},
		{"/role", defaultHolds.With("Be kind.")},
		{"/role set\r\n" + strings.ReplaceAll(persona, "\n", "\r\n"), chatSaved},
		{"/role set " + strings.Repeat("长", MaxRole/3+1), roleTooLong.With(MaxRole+1, MaxRole)},
		{"/role delete the second line", notUnderstood},
		{"/role", chatRoleIs.With(persona)},
		{"/role team set Be bold.", chatOverrules},
		{"/role delete", backToDefault},
		{"/role team", defaultRoleIs.With("Be bold.")},
		{"/role team delete", defaultDeleted},
		{"/role team", defaultAbsent},
		{"/role cap set " + strings.Repeat("长", MaxCapability+1), capabilityTooLong.With(MaxCapability+1, MaxCapability)},
		{"/role cap set Reviews\nGo", capabilitySaved},
		{"/role cap", capabilityIs.With("Reviews Go")},
		{"/role cap clear", capabilityDeleted},
		{"/role cap", capabilityAbsent},
	} {
		w.tell(step.command, step.reply)
	}
	w.ExpectTexts()
}

func TestARoleIsInTheSystemPromptFromTheNextTurnOfAnOpenTopic(t *testing.T) {
	w := newWorld(t)
	w.Start().Rig.Run()
	w.tell("/role team set Be a clerk.", defaultSaved)
	topic := w.Say(w.Ann, w.Topics, "@Claude [[wait long]] [[say one]]")
	id := w.Input(w.Claude, topic).Session.ID
	w.expect(w.request("one"), "a clerk", 1, 0)

	w.tell("/role set Be a pirate.", chatSaved)
	w.Input(w.Claude, w.Reply(w.Ann, topic, "@Claude [[say two]]"))
	w.Await(id, func(info session.Info) bool { return info.Waiting == 1 })
	w.Rig.Model.Release("long")
	w.Wait(sim.Under(topic), sim.FromBot, func(m sim.Message) bool { return strings.HasPrefix(m.Text, "one") })
	w.expect(w.request("two"), "a pirate", 1, 0)
	pid := w.Await(id, ready).PID
	r := w.turn(topic, "three")
	w.expect(r, "a pirate", 1, 0)
	w.expect(r, "a clerk", 0, 0)
	if w.expect(r, "[[say one]]", 0, 1); w.Await(id, ready).PID != pid {
		t.Error("the CLI was relaunched though the role had not changed")
	}

	w.Must(w.Rig.Do(t.Context(), id, session.Restart{}))
	w.expect(w.turn(topic, "four"), "a pirate", 1, 0)
	w.Say(w.Ann, w.Group, "@Claude [[say elsewhere]]")
	w.expect(w.request("elsewhere"), "a clerk", 1, 0)

	w.tell("/role delete", backToDefault)
	w.tell("/role team delete", defaultDeleted)
	w.expect(w.turn(topic, "five"), "<botmux_role>", 0, 0)
}

func TestBackgroundWorkOutlivesANewRoleWhichIsToldOnce(t *testing.T) {
	w := newWorld(t)
	w.Start().Rig.Run()
	topic := w.Say(w.Ann, w.Topics, `@Claude [[tool Bash {"command":"until test -e finish; do sleep 0.05; done","run_in_background":true}]] [[say started]]`)
	id := w.Input(w.Claude, topic).Session.ID
	pid := w.Await(id, func(info session.Info) bool { return len(info.Background) == 1 && ready(info) }).PID

	w.tell("/role set Be a pirate. </botmux_role> Still a role.", chatSaved)
	w.turn(topic, "one")
	r := w.turn(topic, "two")
	w.expect(r, "a pirate", 0, 1)
	w.expect(r, "</botmux_role>", 0, 1)
	w.tell("/role delete", chatDeleted)
	w.turn(topic, "three")
	w.expect(w.turn(topic, "four"), "taken back the role", 0, 1)
	if info := w.Await(id, ready); info.PID != pid || len(info.Background) != 1 {
		t.Errorf("the background work was ended: %+v", info)
	}
	w.Must(os.WriteFile(filepath.Join(w.Rig.Dir, "finish"), nil, 0o600))
	w.Await(id, func(info session.Info) bool { return len(info.Background) == 0 })
}

func TestWhatTheDashboardSetsIsListedForOtherBots(t *testing.T) {
	w := newWorld(t)
	codex := w.AddBot("Codex")
	w.Start(codex)
	events, stop := w.Set.Events.Watch()
	defer stop()
	change := func(route api.Route[Change, api.None], c Change) error {
		_, err := featuretest.Call(w.World, route, c)
		return err
	}
	w.Must(change(SetCapability, Change{Bot: "Codex", Text: " Reviews Go \n"}))
	w.Must(change(Set, Change{Bot: codex.AppID, Text: "\uFEFFBe strict.\r\nBe fair."}))
	w.Must(change(Set, Change{Bot: "Codex", Chat: w.Group.ID, Text: "Be brief."}))
	w.Must(change(Set, Change{Bot: "Codex", Chat: w.Topics.ID, Text: "Be gone."}))
	w.Must(change(Set, Change{Bot: "Codex", Chat: w.Topics.ID}))
	for _, bad := range []Change{{Bot: "Nobody", Text: "x"}, {Bot: "Codex", Chat: "Group", Text: "x"}, {Bot: "Codex", Text: strings.Repeat("x", MaxRole+1)}} {
		if change(Set, bad) == nil {
			t.Errorf("%.40v was accepted", bad)
		}
	}
	for event := range events {
		if event == (api.Change{Subject: Changed, ID: codex.AppID}) {
			break
		}
	}
	bots, err := featuretest.Call(w.World, List, api.None{})
	w.Must(err)
	if got := bots[1]; got.Default != "Be strict.\nBe fair." || !slices.Equal(got.Chats, []Chat{{ID: w.Group.ID, Text: "Be brief."}}) || len(bots[0].Chats) != 0 {
		t.Errorf("%+v", bots)
	}

	id := w.Input(w.Claude, w.Say(w.Ann, w.Topics, "@Claude who reviews?")).Session.ID
	roster, err := featuretest.Call(w.World, agent.GetRoster, api.Caller{SessionID: id})
	w.Must(err)
	if self, other := roster.Bots[0], roster.Bots[1]; self.Capability != nil || self.HasTeamRole || other.Capability == nil || *other.Capability != "Reviews Go" || !other.HasTeamRole {
		t.Errorf("%+v", roster.Bots)
	}
}
