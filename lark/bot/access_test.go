package bot_test

import (
	"testing"

	"botmux/assets/texts"
	"botmux/lark/feature/access"
	"botmux/lark/sim"
	"botmux/store/config"
)

func TestAStrangerIsToldOnceAndTheirMessagesRunWhenTheOwnerAllowsIt(t *testing.T) {
	w := newWorld(t).start()
	request := w.ask(w.bob, "@Claude first", "The owner has been asked")
	elsewhere := w.ask(w.bob, "@Claude second", "has yet to answer")
	w.Reply(w.bob, elsewhere, "@Claude third")
	regretted := w.Reply(w.bob, elsewhere, "@Claude regretted")
	w.expectTexts()
	w.must(w.Edit(regretted.ID, sim.Text("@Claude still regretted")))
	w.must(w.Recall(regretted.ID))
	w.WaitAcked()
	w.stop()
	w.start()
	w.Click(w.ann, request, "Allow")
	w.eventually("the messages to run", func() bool { return len(w.inputs()) >= 3 })
	bySession := map[string]string{}
	for _, input := range w.inputs() {
		bySession[input.session.Title] += input.Text + " "
	}
	if told := w.Messages(sim.Containing("has yet to answer")); len(told) != 1 || len(bySession) != 2 || bySession["second"] != "second third " {
		t.Errorf("ran %q after %v", bySession, told)
	}
}

func TestAMistypedAddressLeavesTheOwnerTheOwner(t *testing.T) {
	w := newWorld(t)
	w.configure(w.claude, func(b *config.Bot) { b.AllowedUsers = []string{"ann@example.com", "bob@example.com"} })
	w.start()
	w.ask(w.bob, "@Claude /status", "no session")
	w.configure(w.claude, func(b *config.Bot) { b.AllowedUsers = []string{"ann@exmaple.com", "carol@exmaple.com"} })
	w.status(w.claude, warns("for ann@exmaple.com, the id found earlier stays in use: "+w.ann.OpenID(w.claude)+"; carol@exmaple.com lets nobody in"))
	w.stop()
	w.start()
	w.ask(w.ann, "@Claude /revoke", access.ChatWasNotOpen.En)
	w.ask(w.bob, "@Claude /status", "Bob would like")

	w.configure(w.claude, func(b *config.Bot) { b.AllowedUsers = []string{"bob@example.com"} })
	w.ask(w.bob, "@Claude /revoke", access.ChatWasNotOpen.En)
	w.ask(w.ann, "@Claude /status", "Ann would like")
}

func TestAGroupIsNoLongerOpenOnceTheBotHasBeenRemoved(t *testing.T) {
	w := newWorld(t).start()
	w.ask(w.ann, "@Claude /oncall bind /", "now bound")
	w.ask(w.ann, "@Claude /grant all", "Every member")
	w.Leave(w.topics, w.claude, w.ann)
	w.WaitAcked()
	w.Join(w.topics, w.claude, w.bob)
	w.Wait(sim.In(w.topics), sim.Containing(texts.GroupNoLongerOpen.En))
	w.ask(w.ann, "@Claude /oncall", access.OncallNotBound.En)
	w.ask(w.bob, "@Claude hello", "Bob would like")
}

func TestABindingThatOutlastedAnUnheardRemovalIsAnnounced(t *testing.T) {
	w := newWorld(t).start()
	w.ask(w.ann, "@Claude /oncall bind /", "now bound")
	w.stop()
	w.Leave(w.topics, w.claude, w.ann)
	w.start()
	w.Join(w.topics, w.claude, w.bob)
	w.eventually("the group to hear of its binding", func() bool {
		return len(w.Messages(sim.Containing("is bound to /")))+len(w.Messages(sim.Containing(texts.GroupNoLongerOpen.En))) > 0
	})
}

func TestANameThatCouldNotBeLookedUpIsAskedForAgain(t *testing.T) {
	w := newWorld(t).start()
	lift := w.Inject(sim.Fault{API: sim.GetUser, Status: 503})
	during := w.input(w.claude, w.Say(w.ann, w.topics, "@Claude one"))
	lift()
	if after := w.input(w.claude, w.Say(w.ann, w.topics, "@Claude two")); during.Sender.Name != "" || after.Sender.Name != "Ann" {
		t.Errorf("the names were %q and %q", during.Sender.Name, after.Sender.Name)
	}
}
