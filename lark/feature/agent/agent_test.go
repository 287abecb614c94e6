package agent

import (
	"testing"

	"go.uber.org/goleak"

	"botmux/lark/api"
	"botmux/lark/feature/featuretest"
	"botmux/lark/sim"
	"botmux/session/sessiontest"
)

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	goleak.VerifyTestMain(m)
}

func inSession(t *testing.T) (*featuretest.World, sim.Message, api.Caller) {
	w := featuretest.New(t, Feature).Start()
	w.Rig.Run()
	opener := w.Say(w.Ann, w.Topics, "@Claude fix it")
	return w, opener, api.Caller{SessionID: w.Input(w.Claude, opener).Session.ID}
}

func TestAnAgentPostsInItsOwnTopic(t *testing.T) {
	w, opener, caller := inSession(t)
	sent, err := featuretest.Call(w, Send, SendRequest{Caller: caller, Text: "half way", NoMention: true})
	w.Must(err)
	if posted := w.Wait(sim.Under(opener), sim.Containing("half way")); posted.ID != sent.MessageID {
		t.Errorf("posted %v, reported %+v", posted, sent)
	}
	if _, err := featuretest.Call(w, Send, SendRequest{Text: "from outside", NoMention: true}); err == nil {
		t.Error("a caller without a session could post")
	}
}

func TestAQuestionIsAnsweredByAnOperatorAndNotAStranger(t *testing.T) {
	w, opener, caller := inSession(t)
	answered := make(chan AskResult, 1)
	go func() {
		result, _ := featuretest.Call(w, Ask, AskRequest{Caller: caller, Question: "Ship it?", Options: []string{"yes", "no"}, Seconds: 120})
		answered <- result
	}()
	question := w.Wait(sim.Under(opener), sim.WithButton("yes"))
	w.Click(w.Bob, question, "no")
	w.Click(w.Ann, question, "yes")
	if got := <-answered; got.Selected == nil || *got.Selected != "yes" || *got.By != w.Ann.OpenID(w.Claude) {
		t.Errorf("got %+v", got)
	}
}
