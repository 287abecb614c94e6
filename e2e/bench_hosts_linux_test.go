package e2e

import (
	"cmp"
	"fmt"
	"os"
	"strconv"
	"testing"
	"time"

	"botmux/lark/sim"
)

// BenchmarkSSH compares warm turns of the scripted CLI behind a real sshd with the same on this machine, taking the samples
// of each in turn. Both work in a repository, so that the snapshot before each prompt counts. -short takes few samples.
func BenchmarkSSH(b *testing.B) {
	turns, idle := 60, time.Minute
	if testing.Short() {
		turns, idle = 10, 10*time.Second
	}
	w, nearDir := newWorld(b), b.TempDir()
	fillRepository(b, w.work, 20)
	fillRepository(b, nearDir, 20)
	near := w.addBot("Near", settings{"defaultWorkingDir": nearDir})
	f := overSSH(w)
	w.flush().start()
	topics := []sim.Message{w.Say(w.ann, w.AddChat("Near", sim.TopicGroup, w.ann, near), "@Near [[say opened]]"), w.open("[[say opened]]")}
	for _, topic := range topics {
		w.answer(topic, "opened")
	}
	for _, roundTrip := range []time.Duration{0, 20 * time.Millisecond, 100 * time.Millisecond} {
		f.box.SetRoundTrip(roundTrip)
		var times [2]samples
		for i, took := range scriptedTurns(w, topics, turns, rest/2) {
			times[i%2] = append(times[i%2], took)
		}
		more := times[1].percentile(50) - times[0].percentile(50)
		report("warm turn, here", times[0], "")
		report(fmt.Sprintf("warm turn over ssh, round trip %v", roundTrip), fmt.Sprintf("%v; %v more", times[1], more.Round(100*time.Microsecond)),
			fmt.Sprint(20*time.Millisecond+3*roundTrip, " more"))
	}
	f.box.SetRoundTrip(0)
	time.Sleep(10 * time.Second)
	before := f.box.Bytes.Load()
	time.Sleep(idle)
	// A keep-alive is a ping and its answer, of 12 bytes each, which ssh makes into packets of at most 68.
	keepAlives := int(idle / (10 * time.Second))
	report(fmt.Sprint("an idle host with a live CLI, for ", idle), fmt.Sprint(f.box.Bytes.Load()-before, " bytes of ssh"),
		fmt.Sprintf("%d keep-alives, at most %d bytes", keepAlives, keepAlives*2*68))
}

// BenchmarkWorkers spreads live scripted sessions over up to 20 workers behind one sshd. BOTMUX_SOAK sets another number than 1,000.
func BenchmarkWorkers(b *testing.B) {
	count, _ := strconv.Atoi(os.Getenv("BOTMUX_SOAK"))
	count = cmp.Or(count, 1000)
	workers := min(20, (count+3)/4)
	w := newWorld(b)
	f, hosts, groups := overSSH(w), map[string]settings{}, []*sim.Chat{}
	for i := range workers {
		name := fmt.Sprint("box", i)
		if hosts[name] = (settings{"ssh": name, "keepAliveSeconds": 60}); i > 0 { // they all share this machine's processors
			w.addBot(fmt.Sprint("Bot", i))
		}
		w.bots[i]["host"], w.bots[i]["maxLiveWorkers"] = name, 1000
		groups = append(groups, w.AddChat("Team", sim.TopicGroup, w.ann, w.apps[i]))
	}
	w.saveHosts(hosts)
	w.flush().start().Redeliver()
	topics := make([]sim.Message, count)
	for i := range topics {
		topics[i] = w.Say(w.ann, groups[i%workers], "@"+w.apps[i%workers].Name+" [[say opened]]")
		w.answer(topics[max(0, i-3)], "opened")
	}
	for _, topic := range topics {
		w.answer(topic, "opened")
	}
	turns, live := scriptedTurns(w, topics, len(topics), 0), 0
	for _, s := range w.sessions() {
		live += min(s.PID, 1)
	}
	megabytes := func(pid int, file, label string) float64 { return number(b, procFile(b, pid, file), label) / 1024 }
	daemon := w.daemon.Process.Pid
	report("live sessions; workers", fmt.Sprintf("%d; %d", live, len(f.box.Workers())), "")
	report("warm turn among them", turns, "")
	report("the daemon's memory (PSS)", fmt.Sprintf("%.1f MB; resident at most %.1f MB", megabytes(daemon, "smaps_rollup", "Pss:"), megabytes(daemon, "status", "VmHWM:")), "100 MB")
	report("what the daemon holds", w.holdings(), "")
}
