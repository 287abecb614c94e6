package usage

import (
	"slices"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"botmux/adapters/mockmodel"
	"botmux/adapters/scripted"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/feature/featuretest"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/store"
	"botmux/store/config"
)

const perReply = mockmodel.InputTokens + mockmodel.OutputTokens

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	goleak.VerifyTestMain(m)
}

// newWorld runs the scripted CLI, in which Bob may talk as a guest.
func newWorld(t *testing.T) *featuretest.World {
	t.Parallel()
	w := featuretest.New(t, Feature)
	w.Change(w.Claude, func(b *config.Bot) { b.CLI, b.GlobalGrants = scripted.ID, []string{w.Bob.OpenID(w.Claude)} })
	// It is noon there, so that no day ends during a test.
	settings := *w.Set.Bots.Current()
	settings.Zone = time.FixedZone("", (12-time.Now().UTC().Hour())*3600)
	w.Set.Bots.Set(&settings)
	w.Rig.SetProfile(func(p *session.Profile) { p.TrustGuests = true })
	w.Rig.Run()
	return w.Start()
}

// answer waits for the answer "WORD!", which no card's title has.
func answer(w *featuretest.World, topic sim.Message, word string) sim.Message {
	w.T.Helper()
	return w.Wait(sim.Under(topic), sim.FromBot, sim.Containing(word+"!"), sim.Not(sim.Titled("·")))
}

func saying(word string) string { return "[[say " + word + "]][[say !]]" }

func requests(w *featuretest.World, word string) (refused, answered int) {
	for _, r := range w.Rig.Model.Requests() {
		if strings.Contains(r.Prompt, saying(word)) && r.Refused {
			refused++
		} else if strings.Contains(r.Prompt, saying(word)) {
			answered++
		}
	}
	return refused, answered
}

func awaitTokens(w *featuretest.World, tokens int) (report Report) {
	w.T.Helper()
	w.Eventually("the tokens to be counted", func() bool {
		report, _ = featuretest.Call(w, Get, Query{})
		return report.Total.Tokens >= tokens
	})
	return report
}

func TestAFailedTurnIsTriedAgainOnceByItsSenderOrAnOperator(t *testing.T) {
	w := newWorld(t)
	topic := w.Say(w.Ann, w.Topics, "@Claude [[fail 400 1]] "+saying("mended"))
	failure := w.Wait(sim.Under(topic), sim.WithButton("Retry"))
	w.Refused(w.Click(w.Bob, failure, "Retry"), texts.NeedsConcern)
	w.Click(w.Ann, failure, "Retry")
	answer(w, topic, "mended")
	w.Refused(w.Click(w.Bob, failure, "Retry"), retriedAlready)

	theirs := w.Reply(w.Bob, topic, "@Claude [[fail 400 1]] "+saying("again"))
	w.Click(w.Ann, w.Wait(sim.After(theirs), sim.WithButton("Retry")), "Retry")
	answer(w, topic, "again")
	if inputs := w.Inputs(); len(inputs) != 4 || !inputs[3].Guest || inputs[3].Ref != theirs.ID {
		t.Errorf("an operator's click must leave the message a guest's: %+v", inputs)
	}
}

func TestTheCardSaysThatTheCLIIsRetrying(t *testing.T) {
	w := newWorld(t)
	topic := w.Say(w.Ann, w.Topics, "@Claude [[fail 529 1]] [[wait seen]] "+saying("through"))
	w.Wait(sim.Under(topic), sim.Titled("Retrying"), sim.Containing("attempt 1/2: 529 the mock model was told to fail"))
	w.Rig.Model.Release("seen")
	answer(w, topic, "through")
}

func TestALimitHoldsTheWholeAccountUnderOneNoticeATopic(t *testing.T) {
	w := newWorld(t)
	resets := time.Now().Add(time.Hour).In(w.Set.Bots.Current().Zone)
	w.Rig.Model.Limit(resets)
	first := w.Say(w.Ann, w.Topics, "@Claude "+saying("one"))
	w.Wait(sim.Under(first), sim.Titled("usage limit"), sim.Containing(resets.Format("15:04")), sim.Mentioning(w.Ann), sim.WithButton("Another model"))
	w.Reply(w.Ann, first, "@Claude "+saying("two"))
	w.Reply(w.Bob, first, "@Claude "+saying("three"))
	notice := w.Wait(sim.Under(first), sim.Containing("Messages that wait (3)"))
	other := w.Say(w.Ann, w.Topics, "@Claude "+saying("elsewhere"))
	w.Wait(sim.Under(other), sim.Titled("usage limit"))
	if info := w.Await(w.Input(w.Claude, other).Session.ID, func(i session.Info) bool { return i.Status == session.Limited }); info.PID != 0 {
		t.Error("a CLI was launched only to wait")
	}

	w.Click(w.Bob, notice, "Cancel")
	w.Wait(sim.Under(first), sim.Containing(texts.PauseCancelled.En), sim.Containing("three"))
	w.Wait(sim.Is(notice), sim.Containing("Messages that wait (2)"))

	// Too early: only the first message is tried, and all wait again.
	w.Click(w.Ann, notice, "Try now")
	w.Wait(sim.Is(notice), sim.Containing(pauseTried.En))
	notice = w.Wait(sim.Under(first), sim.After(notice), sim.Containing("Messages that wait (2)"))

	w.Rig.Model.Limit(time.Time{})
	w.Click(w.Ann, notice, "Try now")
	answer(w, first, "two")
	answer(w, other, "elsewhere")
	for word, want := range map[string][2]int{"one": {2, 1}, "two": {0, 1}, "three": {0, 0}, "elsewhere": {0, 1}} {
		if refused, answered := requests(w, word); [2]int{refused, answered} != want {
			t.Errorf("%s was refused %d times and answered %d times", word, refused, answered)
		}
	}
	if failures := w.Messages(sim.WithButton("Retry")); len(failures) > 0 {
		t.Errorf("a limit is no failure: %v", failures)
	}
}

func TestAnotherModelGoesOnInItsTopicOnly(t *testing.T) {
	w := newWorld(t)
	w.Rig.Model.Limit(time.Now().Add(time.Hour))
	first := w.Say(w.Ann, w.Topics, "@Claude "+saying("one"))
	w.Wait(sim.Under(first), sim.Titled("usage limit"))
	other := w.Say(w.Ann, w.Topics, "@Claude "+saying("elsewhere"))
	w.Wait(sim.Under(other), sim.Titled("usage limit"))
	w.Rig.Model.Limit(time.Time{})
	w.Must(w.Rig.Do(t.Context(), w.Input(w.Claude, first).Session.ID, session.Reconfigure(func(to *session.Workspace) { to.Model = "small" })))
	answer(w, first, "one")
	w.Reply(w.Ann, first, "@Claude "+saying("two"))
	answer(w, first, "two")
	all := w.Rig.Model.Requests()
	if info, _ := w.Rig.Info(w.Input(w.Claude, other).Session.ID); info.Status != session.Limited || all[len(all)-1].Model != "small" {
		t.Errorf("the other topic is %s, and the model was %s", info.Status, all[len(all)-1].Model)
	}
}

func TestUsageIsCountedByTopicPersonBotAndDayAndShownToWhomItConcerns(t *testing.T) {
	w := newWorld(t)
	topic := w.Say(w.Ann, w.Topics, "@Claude shared [[say thinking]] [[run true]] "+saying("one"))
	awaitTokens(w, 2*perReply)
	w.Reply(w.Bob, topic, "@Claude "+saying("two"))
	secret := w.Say(w.Ann, w.Group, "@Claude secret "+saying("three"))
	report := awaitTokens(w, 4*perReply)
	spell := func(rows []Row) (spelled []string) {
		for _, row := range rows {
			spelled = append(spelled, strings.Fields(row.Name + " day")[0]+" "+figures(row.Figures))
		}
		return spelled
	}
	want := []string{
		"shared 3,702 tokens · $0.03", "secret 1,234 tokens · $0.01", "Ann 3,702 tokens · $0.03", "Bob 1,234 tokens · $0.01", "Claude 4,936 tokens · $0.04",
	}
	if got := spell(slices.Concat(report.Topics, report.People, report.Bots)); !slices.Equal(got, want) || len(report.Days) != defaultDays {
		t.Errorf("%q in %d days", got, len(report.Days))
	}

	operators := w.Follow(w.Ann, topic, "@Claude /usage", "This topic: 3,702 tokens · $0.03")
	w.Contains(operators.Text, "This group, last 30 days: 3,702", "Bob: 1,234", "By day", "By bot", "5-hour quota: 42% used")
	guests := w.Follow(w.Bob, topic, "@Claude /cost ７天", "You, last 7 days: 1,234")
	if strings.Contains(operators.Text, "secret") || strings.Contains(guests.Text, "Ann") {
		t.Errorf("too much is shown:\n%s\n%s", operators.Text, guests.Text)
	}
	w.Follow(w.Ann, secret, "@Claude /usage yesterday", "from 1 to 366")
}

func TestAGuestIsCappedByTheDayAndAnOperatorIsNot(t *testing.T) {
	w := newWorld(t)
	w.Change(w.Claude, func(b *config.Bot) { b.Further = []any{&Settings{DailyTokensPerGuest: perReply}} })
	topic := w.Say(w.Bob, w.Topics, "@Claude [[wait ahead]] "+saying("one"))
	w.Input(w.Claude, w.Reply(w.Bob, topic, "@Claude ahead "+saying("two")))
	w.Rig.Model.Release("ahead")
	w.Wait(sim.Under(topic), sim.Containing("daily cap is 1,234"), sim.Containing("ahead"))
	w.Follow(w.Bob, topic, "@Claude "+saying("two"), "Bob has used 1,234 tokens today")
	w.Ask(w.Bob, "@Claude "+saying("two"), "dailyTokensPerGuest")
	w.Follow(w.Bob, topic, "@Claude /usage", "1,234 of 1,234 tokens used today")
	for _, word := range []string{"three", "four"} {
		w.Reply(w.Ann, topic, "@Claude "+saying(word))
		answer(w, topic, word)
	}
	if _, answered := requests(w, "two"); answered > 0 {
		t.Error("a message over the cap ran")
	}

	u, bob := &usage{Env: w.Set.Env}, bridge.Origin{Sender: bridge.Sender{ID: w.Bob.OpenID(w.Claude)}, Guest: true}
	w.Must(w.Rig.DB.Update(func(tx *store.Tx) error { // as if that had been yesterday
		for _, key := range ledger.Keys(tx, "") {
			e, _, _ := ledger.Get(tx, key)
			_, rest, _ := strings.Cut(key, store.Key("", ""))
			w.Must(ledger.Delete(tx, key))
			w.Must(ledger.Put(tx, store.Key(u.day(time.Now().AddDate(0, 0, -1)), rest), e))
		}
		if why, over := u.overCap(tx, w.Claude.AppID, bob); over {
			t.Error(why)
		}
		return nil
	}))
}
