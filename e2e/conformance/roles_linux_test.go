package conformance

import "testing"

func TestARoleHoldsInASandbox(t *testing.T) {
	confinable(t, func(t *testing.T, tr trial) {
		cli, give := tr.Adapters[len(tr.Adapters)-1].Traits(), tr.cast()
		tr.Run()
		give("You are a clerk.")
		chat := tr.openConfined()
		expectRole(t, tr.exchange(t, chat, "apple"), "a clerk", cli.InjectsContext)
		give("You are a pirate.")
		r := tr.exchange(t, chat, "banana")
		if expectRole(t, r, "a pirate", cli.Renews()); !r.Contains("apple") {
			t.Error("the new role cost the conversation")
		}
	}, nil)
}
