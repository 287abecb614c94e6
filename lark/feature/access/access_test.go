package access

import (
	"strings"
	"testing"

	"go.uber.org/goleak"

	"botmux/assets/texts"
	"botmux/lark/bot"
	"botmux/lark/feature/featuretest"
	"botmux/lark/feature/sessions"
	"botmux/lark/sim"
	"botmux/session/sessiontest"
	"botmux/store/config"
)

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	goleak.VerifyTestMain(m)
}

// newWorld also has /status, /close and /help, by which the tests see what somebody may do.
func newWorld(t *testing.T) *featuretest.World { return featuretest.New(t, sessions.Feature, Feature) }

func warns(text string) func(bot.Status) bool {
	return func(s bot.Status) bool { return strings.Contains(strings.Join(s.Warnings, "\n"), text) }
}

func TestAStrangerIsToldOnceAndTheirMessagesRunWhenTheOwnerAllowsIt(t *testing.T) {
	w := newWorld(t).Start()
	request := w.Ask(w.Bob, "@Claude first", "The owner has been asked")
	elsewhere := w.Ask(w.Bob, "@Claude second", "has yet to answer")
	w.Reply(w.Bob, elsewhere, "@Claude third")
	regretted := w.Reply(w.Bob, elsewhere, "@Claude regretted")
	w.ExpectTexts()
	w.Must(w.Edit(regretted.ID, sim.Text("@Claude still regretted")))
	w.Must(w.Recall(regretted.ID))
	w.WaitAcked()
	w.Stop()
	w.Start()
	w.Click(w.Ann, request, "Allow")
	w.Eventually("the messages to run", func() bool { return len(w.Inputs()) >= 3 })
	bySession := map[string]string{}
	for _, input := range w.Inputs() {
		bySession[input.Session.Title] += input.Text + " "
	}
	if told := w.Messages(sim.Containing("has yet to answer")); len(told) != 1 || len(bySession) != 2 || bySession["second"] != "second third " {
		t.Errorf("ran %q after %v", bySession, told)
	}
}

func TestAMistypedAddressLeavesTheOwnerTheOwner(t *testing.T) {
	w := newWorld(t)
	w.Change(w.Claude, func(b *config.Bot) { b.AllowedUsers = []string{"ann@example.com", "bob@example.com"} })
	w.Start()
	w.Ask(w.Bob, "@Claude /status", "no session")
	w.Change(w.Claude, func(b *config.Bot) { b.AllowedUsers = []string{"ann@exmaple.com", "carol@exmaple.com"} })
	w.Status(w.Claude, warns("for ann@exmaple.com, the id found earlier stays in use: "+w.Ann.OpenID(w.Claude)+"; carol@exmaple.com lets nobody in"))
	w.Stop()
	w.Start()
	w.Ask(w.Ann, "@Claude /revoke", chatWasNotOpen.En)
	w.Ask(w.Bob, "@Claude /status", "Bob would like")

	w.Change(w.Claude, func(b *config.Bot) { b.AllowedUsers = []string{"bob@example.com"} })
	w.Ask(w.Bob, "@Claude /revoke", chatWasNotOpen.En)
	w.Ask(w.Ann, "@Claude /status", "Ann would like")
}

func TestAGroupIsNoLongerOpenOnceTheBotHasBeenRemoved(t *testing.T) {
	w := newWorld(t).Start()
	w.Ask(w.Ann, "@Claude /oncall bind /", "now bound")
	w.Ask(w.Ann, "@Claude /grant all", "Every member")
	w.Leave(w.Topics, w.Claude, w.Ann)
	w.WaitAcked()
	w.Join(w.Topics, w.Claude, w.Bob)
	w.Wait(sim.In(w.Topics), sim.Containing(texts.GroupNoLongerOpen.En))
	w.Ask(w.Ann, "@Claude /oncall", oncallNotBound.En)
	w.Ask(w.Bob, "@Claude hello", "Bob would like")
}

func TestABindingThatOutlastedAnUnheardRemovalIsAnnounced(t *testing.T) {
	w := newWorld(t).Start()
	w.Ask(w.Ann, "@Claude /oncall bind /", "now bound")
	w.Stop()
	w.Leave(w.Topics, w.Claude, w.Ann)
	w.Start()
	w.Join(w.Topics, w.Claude, w.Bob)
	w.Eventually("the group to hear of its binding", func() bool {
		return len(w.Messages(sim.Containing("is bound to /")))+len(w.Messages(sim.Containing(texts.GroupNoLongerOpen.En))) > 0
	})
}
