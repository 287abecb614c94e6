package e2e

import (
	"fmt"
	"testing"
	"time"

	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

// BenchmarkSandbox compares a guest's sessions of Claude Code with an operator's, taking the samples of each in turn.
func BenchmarkSandbox(b *testing.B) {
	testtool.Need(b, "bwrap")
	withRealCLI(b, "claude-code", "claude", func(b *testing.B, w *world) {
		people := []*sim.Account{w.ann, w.AddUser("Bob")}
		w.Join(w.group, people[1], w.ann)
		w.bots[0]["oncallChats"] = []settings{{"chatId": w.group.ID, "workingDir": w.work}}
		w.start()
		var kept [2]sim.Message
		var launches, turns [2]samples
		for i, person := range people { // the first launch fills the CLI's caches
			kept[i] = w.Say(person, w.group, "@Claude [[say warm]]")
			w.answer(kept[i], "warm")
		}
		w.flush()
		for n := range 2 * 20 {
			time.Sleep(rest)
			text, began := fmt.Sprintf("[[say new-%d.]]", n), time.Now()
			topic := w.Say(people[n%2], w.group, "@Claude "+text)
			launches[n%2] = append(launches[n%2], w.request(text).At.Sub(began))
			w.settled(topic)
			w.reply(topic, "/close")
			eventually(b, "the CLI to end", func() bool { return len(w.panes()) == len(kept) })
		}
		for n := range 2 * 40 {
			time.Sleep(rest / 2)
			began := time.Now()
			w.Reply(people[n%2], kept[n%2], fmt.Sprintf("[[say warm-%d.]]", n))
			turns[n%2] = append(turns[n%2], w.answer(kept[n%2], fmt.Sprintf("warm-%d.", n)).Created.Sub(began))
			w.settled(kept[n%2])
		}
		compare := func(what string, both [2]samples, target string) {
			report(what+", unconfined", both[0], "")
			report(what+", confined", both[1], "")
			report(what+", what the sandbox adds", (both[1].percentile(50) - both[0].percentile(50)).Round(100*time.Microsecond), target)
		}
		compare("new topic to prompt at the model", launches, "100 ms")
		compare("warm turn", turns, "10 ms")
	})
}
