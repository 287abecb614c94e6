package bot_test

import (
	"strings"
	"testing"

	"botmux/lark/bot"
	"botmux/lark/sim"
	"botmux/store/config"
)

func TestABotWithAWrongSecretFailsAloneUntilItIsMended(t *testing.T) {
	w := newWorld(t)
	codex := w.addBot("Codex")
	w.configure(codex, func(b *config.Bot) { b.AppSecret = "mistyped" })
	w.start()
	contains(t, w.status(codex, func(s bot.Status) bool { return s.Failed }).Down.Error(), "app id or secret is wrong")
	w.input(w.claude, w.Say(w.ann, w.topics, "@Claude works"))

	w.configure(codex, func(b *config.Bot) { b.AppSecret = codex.Secret })
	w.WaitOnline(codex)
	w.input(codex, w.Say(w.ann, w.topics, "@Codex works too"))
	dials := 0
	for _, call := range w.Calls(sim.Connect) {
		if call.App == w.claude {
			dials++
		}
	}
	if dials != 1 {
		t.Errorf("the other bot dialled %d times", dials)
	}
	w.live.Set(&config.Config{Bots: w.live.Current().Bots[:1]})
	w.set.Reload()
	w.Until("the removed bot to hang up", func() bool { return w.Connections(codex) == 0 })
}

func TestStatusShowsTheRealLink(t *testing.T) {
	w := newWorld(t).start()
	lift := w.Inject(sim.Fault{API: sim.Connect, Status: 503})
	w.Disconnect(w.claude)
	w.status(w.claude, func(s bot.Status) bool { return !s.Connected && s.Down != nil && !s.Failed })
	lift()
	w.status(w.claude, func(s bot.Status) bool { return s.Connected && s.Down == nil })
}

func TestAFailingLookupLetsNobodyInAndLosesNoOperatorsMessage(t *testing.T) {
	w := newWorld(t)
	w.configure(w.claude, func(b *config.Bot) { b.AllowedUsers = []string{"ANN@example.com", "nobody@example.com"} })
	lift := w.Inject(sim.Fault{API: sim.UserIDs, Status: 503})
	w.start()
	w.status(w.claude, warns("cannot look up ANN@example.com"))
	w.Say(w.bob, w.topics, "@Claude from a stranger")
	w.Say(w.ann, w.topics, "@Claude from the owner")
	w.WaitAcked()
	lift()
	w.expectTexts("from the owner")
	w.status(w.claude, warns("finds nobody by nobody@example.com"))

	w.stop()
	w.Inject(sim.Fault{API: sim.UserIDs, Status: 503})
	w.configure(w.claude, func(*config.Bot) {})
	w.start()
	w.status(w.claude, warns("cannot look up"))
	w.input(w.claude, w.Say(w.ann, w.topics, "@Claude by the last known id"))
}

func TestAnOperatorCanBeNamedByUnionID(t *testing.T) {
	w := newWorld(t)
	w.configure(w.claude, func(b *config.Bot) { b.AllowedUsers = []string{w.bob.UnionID, w.ann.OpenID(w.claude)} })
	w.start()
	w.ask(w.bob, "@Claude /grant all", "Every member")
	w.ask(w.ann, "@Claude /grant all", "Only the owner")
}

func TestMissingScopesAreNamedInStatusAndOnceToTheOwner(t *testing.T) {
	w := newWorld(t)
	w.Revoke(w.claude, sim.ScopeUserNames)
	w.start()
	contains(t, strings.Join(w.status(w.claude, warns(sim.ScopeUserNames)).Warnings, "\n"), "/app/"+w.claude.AppID+"/auth")
	dm := w.DM(w.ann, w.claude)
	w.Wait(sim.In(dm), sim.Containing(sim.ScopeUserNames))
	w.stop()
	w.start()
	w.Until("the second check", func() bool { return len(w.Calls(sim.AppInfo)) == 2 })
	w.Wait(sim.Under(w.Say(w.ann, dm, "/help")))
	if told := w.Messages(sim.Containing(sim.ScopeUserNames)); len(told) != 1 {
		t.Errorf("the owner was told %d times", len(told))
	}
}

func TestMissingSubscriptionsAndAnUnpublishedVersionAreNamedAtStart(t *testing.T) {
	w := newWorld(t)
	w.Unsubscribe(w.claude, "im.message.receive_v1", "card.action.trigger")
	w.start()
	warnings := strings.Join(w.status(w.claude, warns("im.message.receive_v1")).Warnings, "\n")
	contains(t, warnings, "card.action.trigger")
	contains(t, warnings, "/app/"+w.claude.AppID+"/event")
	w.Wait(sim.In(w.DM(w.ann, w.claude)), sim.Containing("card.action.trigger"))
	w.stop()
	w.HoldForReview(w.claude)
	w.start()
	w.status(w.claude, warns("waits for an admin"))
}

func TestCallsAreCountedAndASpentQuotaShowsAndLosesNoAnswer(t *testing.T) {
	w := newWorld(t).start()
	w.ask(w.ann, "@Claude /help", "botmux commands")
	w.status(w.claude, func(s bot.Status) bool { return s.Calls > 0 && s.Calls == w.QuotaUsed() })
	w.Configure(func(r *sim.Rules) { r.Quota = 1 })
	unanswered := w.Say(w.ann, w.topics, "@Claude /help")
	w.status(w.claude, warns("wait to be delivered: 1"))
	counted := w.status(w.claude, warns("quota is spent")).Calls
	w.stop()
	if status, _ := bot.NewSet(w.bots).Status(w.claude.AppID); status.Calls < counted {
		t.Errorf("%d of %d calls were stored", status.Calls, counted)
	}
	w.Configure(func(r *sim.Rules) { r.Quota = 0 })
	w.start()
	w.Wait(sim.Under(unanswered), sim.Containing("botmux commands"))
}
