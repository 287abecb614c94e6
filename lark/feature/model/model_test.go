package model

import (
	"encoding/json"
	"fmt"
	"testing"

	"go.uber.org/goleak"

	"botmux/adapters"
	"botmux/adapters/declared"
	"botmux/adapters/opencode"
	"botmux/adapters/scripted"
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

// newWorld has a bot with the given models, to which Bob may talk as a guest.
func newWorld(t *testing.T, models ...string) *featuretest.World {
	t.Parallel()
	w := featuretest.New(t, Feature)
	w.Change(w.Claude, func(b *config.Bot) {
		b.CLI, b.Further, b.GlobalGrants = scripted.ID, []any{&Settings{Models: models}}, []string{w.Bob.OpenID(w.Claude)}
	})
	return w
}

// started sends a prompt, and returns the session that it has reached.
func started(w *featuretest.World, topic sim.Message, prompt string) session.Info {
	return w.Input(w.Claude, w.Reply(w.Ann, topic, "@Claude "+prompt)).Session
}

func TestChoicesBeforeTheFirstPromptHoldForThatTopicAloneAndOutliveItsSession(t *testing.T) {
	w := newWorld(t, "Large", "small").Start()
	w.Rig.Run()
	topic := w.Ask(w.Ann, "@Claude ／model “ｌａｒｇｅ”。", "model is Large")
	w.Click(w.Ann, w.Follow(w.Ann, topic, "@Claude /effort", "Choose the effort"), "xhigh")
	w.Wait(sim.Titled("Choose the effort"), sim.Containing("effort is xhigh"))
	w.Follow(w.Ann, topic, "@Claude /mode Accept Edits", "mode is accept edits")
	info := started(w, topic, "[[say one]]")
	if info.Model != "Large" || info.Effort != "xhigh" || info.Mode != adapters.ModeEdits {
		t.Errorf("%+v", info.Workspace)
	}
	if other := w.Input(w.Claude, w.Say(w.Ann, w.Topics, "@Claude [[say two]]")).Session; other.Workspace != (session.Workspace{Dir: other.Dir}) {
		t.Errorf("another topic has %+v", other.Workspace)
	}
	w.Must(w.Rig.Do(t.Context(), info.ID, session.Close{}))
	if next := started(w, topic, "[[say three]]"); next.ID == info.ID || next.Model != "Large" || next.Mode != adapters.ModeAsk {
		t.Errorf("the next session has %+v", next.Workspace)
	}
}

func TestAChoiceLetsTheTurnEndAndBeatsTheBotsStartupCommand(t *testing.T) {
	w := newWorld(t, "large").Start()
	w.Rig.SetProfile(func(p *session.Profile) { p.StartupCommands = []string{"/model small"} })
	w.Rig.Run()
	offer := w.Ask(w.Ann, "@Claude /model", "Choose the model")
	started(w, offer, "the walrus [[wait gate]][[say one]]")
	w.Must(w.Rig.Model.AwaitGate(t.Context(), "gate"))
	w.Click(w.Ann, offer, "large") // the card is older than the session
	w.Wait(sim.Is(offer), sim.Containing(turnGoesOn.En))
	started(w, offer, "[[say two]]")
	w.Rig.Model.Release("gate")
	w.Wait(sim.Under(offer), sim.Not(sim.Titled("·")), sim.FromBot, sim.Containing("two"))
	requests := w.Rig.Model.Requests()
	if len(requests) != 2 || requests[0].Model != "small" || requests[1].Model != "large" || !requests[1].Contains("walrus") {
		t.Errorf("%+v", requests)
	}
}

func TestAGuestChoosesOnlyListedModelsAndNeverLoosensTheMode(t *testing.T) {
	w := newWorld(t, "small").Start()
	w.Rig.Run()
	topic := w.Ask(w.Bob, "@Claude /model opus", guestModels.With("small").En)
	id := started(w, topic, "[[say one]]").ID
	for _, step := range [][2]string{
		{"/model default", "only among"}, {"/model SMALL", "model is small"}, {"/mode edits", guestCannotLoosen.En}, {"/mode ask", "mode is ask"},
		{"/mode default", guestCannotLoosen.En}, {"/mode 计划", "mode is plan"}, {"/mode ask", guestCannotLoosen.En},
	} {
		w.Follow(w.Bob, topic, "@Claude "+step[0], step[1])
	}
	modes := w.Follow(w.Ann, topic, "@Claude /mode", "Choose the mode")
	w.Refused(w.Click(w.Bob, modes, "accept edits"), guestCannotLoosen)
	w.Await(id, func(i session.Info) bool { return i.Coming().Model == "small" && i.Coming().Mode == adapters.ModePlan })
	w.Click(w.Ann, modes, "default")
	w.Await(id, func(i session.Info) bool { return i.Coming().Mode == "" && i.Coming().Reset })

	w.Change(w.Claude, func(b *config.Bot) { b.Further, b.DisableCLIBypass = nil, true })
	w.Follow(w.Bob, topic, "@Claude /model sonnet", guestHasNoModels.En)
	w.Follow(w.Bob, topic, "@Claude /mode ask", guestCannotLoosen.En) // the user's own default may be to plan
}

func TestWhatCannotBeChosenIsRefusedWithTheReason(t *testing.T) {
	w := newWorld(t)
	plain, err := declared.Load(map[string]json.RawMessage{"plain": []byte(`{"command":"plain","screen":{"ready":">"}}`)})
	w.Must(err)
	w.Rig.Adapters = append(w.Rig.Adapters, plain[0], opencode.Adapter{})
	w.Start()
	for _, c := range [][3]string{
		{scripted.ID, "/model haiku fix the bug", "a message of its own"}, {scripted.ID, "/model --help", "no model's name"},
		{scripted.ID, "/effort hihg", "low, medium, high, xhigh, max"}, {scripted.ID, "/mode yolo", "plan, ask, edits"},
		{"opencode", "/model sonnet", "provider/model"}, {"opencode", "/model a/{file:x}", "no model's name"},
		{"plain", "/model", "no way to choose the model"}, {"plain", "/effort low", "no way to choose the effort"}, {"plain", "/mode", "no way to choose the mode"},
	} {
		w.Change(w.Claude, func(b *config.Bot) { b.CLI = c[0] })
		w.Ask(w.Ann, "@Claude "+c[1], c[2])
	}
}

func TestManyModelsGoInAList(t *testing.T) {
	var models []string
	for i := range 30 {
		models = append(models, fmt.Sprintf("Model %d (High)", i))
	}
	w := newWorld(t, models...).Start()
	offer := w.Ask(w.Bob, "@Claude /model", "Choose the model")
	w.Choose(w.Bob, offer, "Model 29")
	w.Wait(sim.Is(offer), sim.Containing("model is Model 29 (High)"))
}
