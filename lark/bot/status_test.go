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
	codex := w.AddBot("Codex")
	w.Change(codex, func(b *config.Bot) { b.AppSecret = "mistyped" })
	w.Start()
	w.Contains(w.Status(codex, func(s bot.Status) bool { return s.Failed }).Down.Error(), "app id or secret is wrong")
	w.Input(w.Claude, w.Say(w.Ann, w.Topics, "@Claude works"))

	w.Change(codex, func(b *config.Bot) { b.AppSecret = codex.Secret })
	w.WaitOnline(codex)
	w.Input(codex, w.Say(w.Ann, w.Topics, "@Codex works too"))
	dials := 0
	for _, call := range w.Calls(sim.Connect) {
		if call.App == w.Claude {
			dials++
		}
	}
	if dials != 1 {
		t.Errorf("the other bot dialled %d times", dials)
	}
	w.Set.Bots.Set(&config.Config{Bots: w.Set.Bots.Current().Bots[:1]})
	w.Set.Reload()
	w.Until("the removed bot to hang up", func() bool { return w.Connections(codex) == 0 })
}

func TestStatusShowsTheRealLink(t *testing.T) {
	w := newWorld(t).Start()
	lift := w.Inject(sim.Fault{API: sim.Connect, Status: 503})
	w.Disconnect(w.Claude)
	w.Status(w.Claude, func(s bot.Status) bool { return !s.Connected && s.Down != nil && !s.Failed })
	lift()
	w.Status(w.Claude, func(s bot.Status) bool { return s.Connected && s.Down == nil })
}

func TestAFailingLookupLetsNobodyInAndLosesNoOperatorsMessage(t *testing.T) {
	w := newWorld(t)
	w.Change(w.Claude, func(b *config.Bot) { b.AllowedUsers = []string{"ANN@example.com", "nobody@example.com"} })
	lift := w.Inject(sim.Fault{API: sim.UserIDs, Status: 503})
	w.Start()
	w.Status(w.Claude, warns("cannot look up ANN@example.com"))
	w.Say(w.Bob, w.Topics, "@Claude from a stranger")
	w.Say(w.Ann, w.Topics, "@Claude from the owner")
	w.WaitAcked()
	lift()
	w.ExpectTexts("from the owner")
	w.Status(w.Claude, warns("finds nobody by nobody@example.com"))

	w.Stop()
	w.Inject(sim.Fault{API: sim.UserIDs, Status: 503})
	w.Change(w.Claude, func(*config.Bot) {})
	w.Start()
	w.Status(w.Claude, warns("cannot look up"))
	w.Input(w.Claude, w.Say(w.Ann, w.Topics, "@Claude by the last known id"))
}

func TestAnOperatorCanBeNamedByUnionID(t *testing.T) {
	w := newWorld(t)
	w.Change(w.Claude, func(b *config.Bot) { b.AllowedUsers = []string{w.Bob.UnionID, w.Ann.OpenID(w.Claude)} })
	w.Start()
	w.Ask(w.Bob, "@Claude /grant all", "Every member")
	w.Ask(w.Ann, "@Claude /grant all", "Only the owner")
}

func TestMissingScopesAreNamedInStatusAndOnceToTheOwner(t *testing.T) {
	w := newWorld(t)
	w.Revoke(w.Claude, sim.ScopeUserNames)
	w.Start()
	w.Contains(strings.Join(w.Status(w.Claude, warns(sim.ScopeUserNames)).Warnings, "\n"), "/app/"+w.Claude.AppID+"/auth")
	dm := w.DM(w.Ann, w.Claude)
	w.Wait(sim.In(dm), sim.Containing(sim.ScopeUserNames))
	w.Stop()
	w.Start()
	w.Until("the second check", func() bool { return len(w.Calls(sim.AppInfo)) == 2 })
	w.Wait(sim.Under(w.Say(w.Ann, dm, "/help")))
	if told := w.Messages(sim.Containing(sim.ScopeUserNames)); len(told) != 1 {
		t.Errorf("the owner was told %d times", len(told))
	}
}

func TestMissingSubscriptionsAndAnUnpublishedVersionAreNamedAtStart(t *testing.T) {
	w := newWorld(t)
	w.Unsubscribe(w.Claude, "im.message.receive_v1", "card.action.trigger")
	w.Start()
	warnings := strings.Join(w.Status(w.Claude, warns("im.message.receive_v1")).Warnings, "\n")
	w.Contains(warnings, "card.action.trigger")
	w.Contains(warnings, "/app/"+w.Claude.AppID+"/event")
	w.Wait(sim.In(w.DM(w.Ann, w.Claude)), sim.Containing("card.action.trigger"))
	w.Stop()
	w.HoldForReview(w.Claude)
	w.Start()
	w.Status(w.Claude, warns("waits for an admin"))
}

func TestCallsAreCountedAndASpentQuotaShowsAndLosesNoAnswer(t *testing.T) {
	w := newWorld(t).Start()
	w.Ask(w.Ann, "@Claude /help", "botmux commands")
	w.Status(w.Claude, func(s bot.Status) bool { return s.Calls > 0 && s.Calls == w.QuotaUsed() })
	w.Configure(func(r *sim.Rules) { r.Quota = 1 })
	unanswered := w.Say(w.Ann, w.Topics, "@Claude /help")
	w.Status(w.Claude, warns("wait to be delivered: 1"))
	counted := w.Status(w.Claude, warns("quota is spent")).Calls
	w.Stop()
	restarted, err := bot.NewSet(w.Set.Env, nil)
	w.Must(err)
	if status, _ := restarted.Status(w.Claude.AppID); status.Calls < counted {
		t.Errorf("%d of %d calls were stored", status.Calls, counted)
	}
	w.Configure(func(r *sim.Rules) { r.Quota = 0 })
	w.Start()
	w.Wait(sim.Under(unanswered), sim.Containing("botmux commands"))
}
