package sandbox

import (
	"os"
	"path/filepath"
	"testing"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/command"
	"botmux/lark/feature/featuretest"
	"botmux/lark/outbox"
	"botmux/lark/sim"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
	"botmux/terminal/testtool"
)

// shared is a world in which Bob may talk, and a file lies outside the project.
type shared struct {
	*featuretest.World
	secret string
}

func newShared(t *testing.T, profile func(*session.Profile), more ...command.Feature) shared {
	t.Parallel()
	testtool.Need(t, "bwrap")
	w := shared{featuretest.New(t, append(more, Feature)...), filepath.Join(t.TempDir(), "secret")}
	w.Must(os.WriteFile(w.secret, []byte("the-owners-own"), 0o600))
	w.Change(w.Claude, func(b *config.Bot) { b.GlobalGrants = []string{w.Bob.OpenID(w.Claude)} })
	if profile != nil {
		w.Rig.SetProfile(profile)
	}
	w.Start().Rig.Run()
	return w
}

// probe is a prompt whose answer says on which side of the sandbox it ran.
func (w shared) probe() string {
	return "@Claude [[run test -r " + w.secret + " && echo ran-$((1+1))-outside || echo ran-$((1+1))-inside]]"
}

const outside, inside = "ran-2-outside", "ran-2-inside"

func TestAGuestConfinesAnOperatorsTopicUntilAnOperatorEndsThat(t *testing.T) {
	w := newShared(t, nil)
	opened := w.Ask(w.Ann, w.probe(), outside)
	w.Follow(w.Bob, opened, "@Claude /sandbox", notConfined.En)
	w.Follow(w.Bob, opened, w.probe(), inside)
	w.Wait(sim.Under(opened), sim.Containing(texts.ConfinedForGuest.En))
	w.Follow(w.Ann, opened, w.probe(), inside)
	w.Follow(w.Bob, opened, "@Claude /sandbox", isConfined.En)
	w.Follow(w.Bob, opened, "@Claude /sandbox off", texts.NeedsOperator.En)
	w.Follow(w.Ann, opened, "@Claude /sandbox of", "not understood")
	w.Follow(w.Ann, opened, "@Claude /Sandbox OFF", turnedOff.En)
	w.Follow(w.Ann, opened, w.probe(), outside)
	w.Follow(w.Bob, opened, w.probe(), inside)
	if lost := w.Messages(sim.Containing(texts.ContextLost.En)); len(lost) > 0 {
		t.Errorf("the conversation did not come along: %v", lost)
	}
}

func TestAGuestsMessageWaitsForTheOperatorsTurnAndKeepsItsPlace(t *testing.T) {
	w := newShared(t, nil)
	opened := w.Say(w.Ann, w.Topics, "@Claude [[wait gate]] [[run echo first-$((1+1))]]")
	info := w.Input(w.Claude, opened).Session
	w.Await(info.ID, func(info session.Info) bool { return info.Status == session.Working })
	w.Reply(w.Bob, opened, w.probe())
	w.Reply(w.Ann, opened, "@Claude [[run echo last-$((1+1))]]")
	if info = w.Await(info.ID, func(info session.Info) bool { return info.Waiting >= 2 }); info.Confined {
		t.Error("the session says that it is confined while its unconfined turn runs")
	}
	w.Rig.Model.Release("gate")
	w.Wait(sim.Under(opened), sim.FromBot, sim.Containing("first-2"))
	w.Wait(sim.Under(opened), sim.FromBot, sim.Containing(inside))
	w.Wait(sim.Under(opened), sim.FromBot, sim.Containing("last-2"))
	if cut := w.Messages(sim.Containing("cut off")); len(cut) > 0 {
		t.Errorf("a turn was cut off: %v", cut)
	}
}

func TestTheSandboxCanBeChosenBeforeTheFirstPrompt(t *testing.T) {
	w := newShared(t, nil)
	opened := w.Ask(w.Ann, "@Claude /sandbox on", turnedOn.En)
	w.Follow(w.Ann, opened, "@Claude /sandbox", willBeConfined.En)
	w.Follow(w.Ann, opened, w.probe(), inside)
}

func TestTrustedGuestsRunUnconfined(t *testing.T) {
	w := newShared(t, func(p *session.Profile) { p.TrustGuests = true })
	w.Ask(w.Bob, w.probe(), outside)
}

func TestABotThatConfinesEverySessionKeepsToThat(t *testing.T) {
	w := newShared(t, nil)
	before := w.Ask(w.Ann, w.probe(), outside)
	w.Change(w.Claude, func(b *config.Bot) { b.Sandbox = true })
	w.Rig.SetProfile(func(p *session.Profile) { p.ConfineAll, p.TrustGuests = true, true })
	w.Follow(w.Ann, before, w.probe(), inside)
	w.Follow(w.Ann, w.Ask(w.Ann, w.probe(), inside), "@Claude /sandbox off", texts.SandboxIsForced.En)
}

func TestWithoutASandboxEachOfAGuestsMessagesWaitsForAnOperator(t *testing.T) {
	w := newShared(t, nil)
	obstacle := filepath.Join(w.Rig.Dir, ".mcp.json") // a guarded path that is a link refuses the launch
	w.Must(os.Symlink(w.secret, obstacle))
	opened := w.Say(w.Bob, w.Topics, w.probe())
	first := w.Wait(sim.Under(opened), sim.WithButton(allowButton.En), sim.Containing("mcp.json"), sim.Containing("-inside]]"))
	w.Refused(w.Click(w.Bob, first, allowButton.En), texts.NeedsOperator)
	w.Follow(w.Ann, opened, "@Claude [[run echo not-$((1+1))-held]]", "not-2-held")
	w.Click(w.Ann, first, allowButton.En)
	w.Wait(sim.Under(opened), sim.FromBot, sim.Containing(outside))

	denied := w.Reply(w.Bob, opened, "@Claude [[run touch denied]]")
	w.Click(w.Ann, w.Wait(sim.After(denied), sim.WithButton(denyButton.En)), denyButton.En)
	w.Wait(sim.After(denied), sim.Containing(texts.GuestDenied.En))

	retried := w.Reply(w.Bob, opened, w.probe())
	last := w.Wait(sim.After(retried), sim.WithButton(retryButton.En))
	w.Must(os.Remove(obstacle))
	w.Click(w.Ann, last, retryButton.En)
	w.Wait(sim.After(retried), sim.FromBot, sim.Containing(inside))
	if _, err := os.Stat(filepath.Join(w.Rig.Dir, "denied")); err == nil {
		t.Error("the message that was denied has run")
	}
}

func TestTheDoorTakesAPromptForAGuestsUnlessAnOperatorStandsBehindIt(t *testing.T) {
	w := featuretest.New(t)
	w.Start()
	ann, bob := bridge.Sender{ID: w.Ann.OpenID(w.Claude)}, bridge.Sender{ID: w.Bob.OpenID(w.Claude)}
	for name, c := range map[string]struct {
		input session.Input
		guest bool
	}{
		"an operator's":            {session.Input{Origin: bridge.Origin{Sender: ann}}, false},
		"somebody else's schedule": {session.Input{Origin: bridge.Origin{Sender: bob}, Via: session.ViaSchedule}, true},
		"nobody's":                 {session.Input{}, true},
		"one that is vouched for":  {session.Input{Vouched: true}, false},
		"one marked as a guest's":  {session.Input{Origin: bridge.Origin{Sender: ann, Guest: true}, Vouched: true}, true},
	} {
		opener := w.Say(w.Ann, w.Topics, name)
		c.input.Ref, c.input.Text = opener.ID, name
		var apart session.Info
		w.Must(w.Rig.DB.Update(func(tx *store.Tx) (err error) {
			if apart, err = w.Set.Topics.EnterApart(tx, session.Spec{Bot: w.Claude.AppID}, session.Input{Origin: bridge.Origin{Sender: c.input.Sender, Guest: c.input.Guest}, Vouched: c.input.Vouched}); err != nil {
				return err
			}
			return w.Set.Topics.Enter(tx, outbox.Place{App: w.Claude.AppID, Chat: w.Topics.ID, Root: opener.ID}, w.Rig.Dir, c.input)
		}))
		if got := w.Input(w.Claude, opener); got.Guest != c.guest || apart.Confined != c.guest {
			t.Errorf("%s: guest is %v, and a session without a topic confined is %v", name, got.Guest, apart.Confined)
		}
	}
}

func TestWhatAConfinedSessionHandsToAnotherBotIsAGuests(t *testing.T) {
	w := featuretest.New(t)
	other := w.AddBot("Other")
	w.Start(other)
	for _, confined := range []bool{false, true} {
		opener := w.Say(w.Ann, w.Topics, "a topic")
		if confined {
			w.Must(w.Rig.DB.Update(func(tx *store.Tx) error {
				return topic.NoteConfinedPost(tx, outbox.Place{App: other.AppID, Chat: w.Topics.ID, Root: opener.ID})
			}))
		}
		if got := w.Input(w.Claude, w.Reply(other.Account, opener, "@Claude over to you")); got.Guest != confined {
			t.Errorf("from a session with confined %v, guest is %v", confined, got.Guest)
		}
	}
}
