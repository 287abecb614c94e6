package access

import (
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark/feature/featuretest"
	"botmux/lark/sim"
	"botmux/store/config"
)

func says(w *featuretest.World, who *sim.Account, words string) sim.Message {
	m := w.Say(who, w.Topics, "@Claude "+words)
	w.Input(w.Claude, m)
	return m
}

func TestAQuotaEndsAGrantAfterItsLastMessageHasRun(t *testing.T) {
	w := newWorld(t).Start()
	w.Click(w.Ann, w.Ask(w.Ann, "@Claude /grant @Bob ２条", "quota: 2"), grantHere.En)
	w.Wait(sim.Containing("may now mention me"))
	says(w, w.Bob, "one")
	w.Stop()
	w.Rig.Run()
	w.Start()
	last := w.Say(w.Bob, w.Topics, "@Claude [[say tw]][[say o!]]")
	w.Wait(sim.Under(last), sim.Containing(texts.LastMessage.En))
	w.Wait(sim.Under(last), sim.Containing("two!"))
	w.Follow(w.Bob, last, "@Claude /stop", texts.NothingRunning.En)

	w.Click(w.Ann, w.Ask(w.Bob, "@Claude three", "Bob would like"), grantHere.En)
	w.ExpectTexts("one", "[[say tw]][[say o!]]", "three")
	says(w, w.Bob, "a new grant has no limit")
}

func TestAQuotaThatIsNoPlainNumberIsRefused(t *testing.T) {
	w := newWorld(t).Start()
	for _, quota := range []string{"0", "-3", "2.5", "3 4", "五条", "7d"} {
		w.Ask(w.Ann, "@Claude /grant @Bob "+quota, quotaUsage.En)
	}
	w.Ask(w.Ann, "@Claude /grant 5", grantUsage.En)
}

func TestTheDefaultQuotaBindsEachOncallMemberAndNoOperator(t *testing.T) {
	w := newWorld(t)
	carol := w.AddUser("Carol")
	w.Join(w.Topics, carol, w.Ann)
	w.Change(w.Claude, func(b *config.Bot) {
		b.MessageQuota.DefaultLimit, b.OncallChats = 1, []config.OncallChat{{ChatID: w.Topics.ID, WorkingDir: w.Rig.Dir}}
	})
	w.Start()
	for _, who := range []*sim.Account{w.Ann, w.Bob, w.Ann, carol} {
		says(w, who, who.Name)
	}
	w.Click(w.Ann, w.Ask(w.Bob, "@Claude granted", "quota: 1"), grantHere.En)
	w.ExpectTexts("Ann", "Bob", "Ann", "Carol", "granted")
	w.Ask(w.Bob, "@Claude too many", "Bob would like")
}

func TestLimitsInTheFileCountOnFromWhereNodeLeftThem(t *testing.T) {
	w := newWorld(t)
	bob := w.Bob.OpenID(w.Claude)
	allow := func(limit int, until time.Time) {
		w.Change(w.Claude, func(b *config.Bot) {
			b.GlobalGrants = []string{bob}
			b.QuotaState = map[string]config.Quota{"global:" + bob: {Limit: limit, Used: 4}}
			b.GrantExpiry = map[string]config.Expiry{"global:" + bob: {ExpiresAt: until.UnixMilli()}}
		})
	}
	tomorrow := time.Now().Add(24 * time.Hour)
	allow(5, tomorrow)
	w.Start()
	says(w, w.Bob, "fifth")
	w.Ask(w.Bob, "@Claude sixth", "Bob would like")
	allow(9, tomorrow)
	says(w, w.Bob, "raised")
	allow(9, time.Now())
	w.Ask(w.Bob, "@Claude expired", "has yet to answer")
	w.ExpectTexts("fifth", "raised")
}

func TestAGrantEndsWhenItsTimeIsUp(t *testing.T) {
	w := newWorld(t)
	w.Change(w.Claude, func(b *config.Bot) { b.GrantDurationMs = 1 })
	w.Start()
	w.Click(w.Ann, w.Ask(w.Ann, "@Claude /grant @Bob", "May Bob talk"), grantHere.En)
	w.Wait(sim.Containing("may now mention me"), sim.Containing("It ends at"))

	before := time.Now().Add(24 * time.Hour).UTC()
	w.Click(w.Ann, w.Ask(w.Bob, "@Claude too late", "Bob would like"), grantForADay.En)
	w.ExpectTexts("too late")
	w.Eventually("Bob to hear that it ends tomorrow", func() bool {
		day := func(at time.Time) int {
			return len(w.Messages(sim.Containing("It ends at " + at.Format(time.DateOnly))))
		}
		return day(before)+day(time.Now().Add(24*time.Hour).UTC()) > 0
	})
}

func TestRestrictedGranteesMayAskButNotCommand(t *testing.T) {
	w := newWorld(t)
	w.Change(w.Claude, func(b *config.Bot) { b.RestrictGrantCommands, b.GlobalGrants = true, []string{w.Bob.OpenID(w.Claude)} })
	w.Start()
	for _, command := range []string{"/help", "／compact", "/t hello"} {
		w.Ask(w.Bob, "@Claude "+command, texts.NoCommandsForGrantees.En)
	}
	says(w, w.Bob, "what is in /etc/hosts?")
	w.Ask(w.Ann, "@Claude /grant all", chatOpened.En)
	w.Ask(w.Bob, "@Claude /help", "/compact")
}
