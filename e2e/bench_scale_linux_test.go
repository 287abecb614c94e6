package e2e

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/adapters/claude"
	"botmux/lark/outbox"
	"botmux/lark/sim"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

func BenchmarkStart(b *testing.B) {
	w := newWorld(b)
	starts := func() (times samples) {
		for range 15 {
			began := time.Now()
			w.start()
			times = append(times, time.Since(began))
			time.Sleep(300 * time.Millisecond)
			w.stop()
		}
		return times
	}
	report("start to connected", starts(), "100 ms")
	storeSessions(w, 10_000)
	report("start to connected, 10,000 stored sessions", starts(), "500 ms")

	var hooks samples
	dir := b.TempDir()
	for range 200 {
		cmd := w.command(claude.HookCommand, dir)
		cmd.Stdin = strings.NewReader(`{"hook_event_name":"Stop","last_assistant_message":"done"}`)
		began := time.Now()
		must(b, cmd.Run())
		hooks = append(hooks, time.Since(began))
	}
	report("a hook that starts our binary", hooks, "15 ms")
}

// storeSessions adds open topics whose CLIs are suspended.
func storeSessions(w *world, count int) {
	db, err := store.Open(config.Home{Dir: w.home}.Database())
	must(w.t, err)
	defer db.Close()
	sessions := session.NewManager(session.Config{
		Machine: session.Machine{Adapters: func() adapters.Set { return nil }}, Profile: func(string) (session.Profile, error) { return session.Profile{}, nil },
	})
	must(w.t, db.Update(func(tx *store.Tx) (err error) {
		for i := 0; i < count && err == nil; i++ {
			var info session.Info
			info, err = sessions.Create(tx, session.Spec{Bot: w.bot.AppID, Audience: topic.Audience, Title: "an old topic", Workspace: session.Workspace{Dir: w.work}})
			err = errors.Join(err, topic.Bind(tx, info.ID, outbox.Place{App: w.bot.AppID, Chat: w.group.ID, Root: fmt.Sprint("om_", i)}))
		}
		return err
	}))
}

func BenchmarkScale(b *testing.B) {
	for _, topics := range []int{20, 200, 1000} {
		b.Run(fmt.Sprint(topics), func(b *testing.B) { scale(newWorld(b), topics) })
	}
}

// scale spreads live topics over ten bots, each in a group of its own. A tenth of them then stream while the others chat.
func scale(w *world, count int) {
	for i := 1; i < 10; i++ {
		w.addBot(fmt.Sprint("Bot", i))
	}
	var groups []*sim.Chat
	for _, app := range w.apps {
		groups = append(groups, w.AddChat("Team", sim.TopicGroup, w.ann, app))
	}
	for _, bot := range w.bots {
		bot["maxLiveWorkers"] = 200
	}
	w.separateCLI()
	w.Configure(func(r *sim.Rules) { r.RateLimits = true })
	w.flush().start().Redeliver() // the bots were added to their groups while offline
	w.WaitAcked()

	var acks, turns samples
	fsyncs := w.probeDisk()
	acked := func(send func() sim.Message) sim.Message {
		began := time.Now()
		message := send()
		w.WaitAcked()
		acks = append(acks, time.Since(began))
		return message
	}
	topics := make([]sim.Message, count)
	for i := range topics {
		topics[i] = acked(func() sim.Message { return w.Say(w.ann, groups[i%10], "@"+w.apps[i%10].Name+" [[say opened]]") })
		w.answer(topics[i], "opened")
	}
	streams, chats := topics[:count/10], topics[count/10:]
	for _, topic := range streams {
		acked(func() sim.Message {
			return w.reply(topic, "[[slow 100ms]] [[say "+strings.Repeat(`five words on one line\n`, 100)+"streamed]]")
		})
	}
	alone := w.tmuxAlone()
	const lasts = 40 * time.Second // and the streams a little longer
	busy := w.cpuDuring(func() {
		end := time.Now().Add(lasts)
		for i, topic := range chats {
			if time.Now().After(end) {
				chats = chats[:i]
				break
			}
			began := time.Now()
			acked(func() sim.Message { return w.reply(topic, "[[say chatted]]") })
			turns = append(turns, w.answer(topic, "chatted").Created.Sub(began))
			time.Sleep(time.Until(began.Add(lasts / time.Duration(len(chats)))))
		}
	})
	memory, disk := w.memory(), fsyncs()
	for i, topic := range topics[:len(streams)+len(chats)] {
		w.answer(topic, []string{"streamed", "chatted"}[min(1, i/len(streams))])
		w.settled(topic)
		expect(w.t, "answers in a topic", w.answers(topic, ""), 2)
	}
	refused := 0
	for _, call := range w.Calls() {
		if call.Code != 0 {
			refused++
		}
	}
	label := func(what string) string { return fmt.Sprintf("%d topics: %s", count, what) }
	report(label("live CLIs; refused calls"), fmt.Sprintf("%d; %d; every message has its one answer", len(w.panes()), refused), "")
	report(label("floor: a bare fsync meanwhile"), disk, "")
	report(label("ack"), acks, "100 ms")
	report(label("warm turn, a tenth streaming"), turns, map[int]string{1000: "twice that at 20"}[count])
	report(label("floor: CPU for the streams alone"), alone, "")
	report(label("CPU, a tenth streaming"), busy, map[int]string{200: "15%"}[count])
	report(label("memory (PSS), a tenth streaming"), memory, map[int]string{1000: "100 MB"}[count])
	report(label("idle CPU"), w.idleCPU(), "")
	report(label("memory (PSS), idle"), w.memory(), "")
}

// tmuxAlone is the CPU that tmux needs for what the CLIs print, while the daemon is held still.
func (w *world) tmuxAlone() string {
	time.Sleep(2 * time.Second) // for the last turn to begin
	must(w.t, w.daemon.Process.Signal(syscall.SIGSTOP))
	used := w.cpuDuring(func() { time.Sleep(4 * time.Second) })
	must(w.t, w.daemon.Process.Signal(syscall.SIGCONT))
	time.Sleep(time.Second)
	return used
}

// scriptedTurns times warm turns, going round the topics.
func scriptedTurns(w *world, topics []sim.Message, count int, gap time.Duration) (times samples) {
	for i := range count {
		topic, began := topics[i%len(topics)], time.Now()
		asked := w.reply(topic, "[[say done]]")
		times = append(times, w.Wait(sim.Under(topic), sim.After(asked), isReply).Created.Sub(began))
		time.Sleep(gap)
	}
	for _, topic := range topics {
		w.settled(topic)
	}
	return times
}

func BenchmarkLongTranscript(b *testing.B) {
	w := newWorld(b).start()
	long := w.open("[[say opened]]")
	w.answer(long, "opened")
	w.settled(long)

	// The conversation grows while its CLI is stopped, and is then resumed.
	paths, _ := filepath.Glob(filepath.Join(w.home, "scripted", "projects", "*", "*.jsonl"))
	w.stop()
	w.tmux("kill-server")
	file, err := os.OpenFile(paths[0], os.O_WRONLY|os.O_APPEND, 0)
	must(b, err)
	defer file.Close()
	line := `{"type":"system","subtype":"turn_duration","timestamp":"2020-01-01T00:00:00Z","padding":"` + strings.Repeat("x", 1<<20) + "\"}\n"
	for written := 0; written < 500<<20; written += len(line) {
		_, err = file.WriteString(line)
		must(b, err)
	}
	must(b, file.Sync())
	topics := []sim.Message{w.start().open("[[say opened]]"), long}
	w.answer(topics[0], "opened")
	scriptedTurns(w, topics, 2, rest)
	var times [2]samples
	for i, took := range scriptedTurns(w, topics, 120, rest/2) {
		times[i%2] = append(times[i%2], took)
	}
	report("warm turn, empty transcript", times[0], "")
	report("warm turn, 500 MB transcript", times[1], "no more")
}

func BenchmarkEndurance(b *testing.B) {
	w := newWorld(b).start()
	var topics []sim.Message
	for range 20 {
		topics = append(topics, w.Say(w.ann, w.AddChat("Team", sim.TopicGroup, w.ann, w.bot), "@Claude [[say opened]]"))
		w.answer(topics[len(topics)-1], "opened")
	}
	scriptedTurns(w, topics, 40, 0)
	time.Sleep(5 * time.Second)
	report("before 2,000 turns", w.holdings(), "")
	scriptedTurns(w, topics, 2000, 0)
	time.Sleep(5 * time.Second)
	report("after 2,000 turns", w.holdings(), "as before")
}

func BenchmarkAMinuteOfStreaming(b *testing.B) { countStreamingCalls(b, time.Minute, "20") }

func BenchmarkTenMinutesOfStreaming(b *testing.B) { countStreamingCalls(b, 10*time.Minute, "80") }

func countStreamingCalls(b *testing.B, length time.Duration, target string) {
	const pause = 500 * time.Millisecond
	w := newWorld(b).start()
	w.Configure(func(r *sim.Rules) { r.RateLimits = true })
	topic := w.open("[[say opened]]")
	w.answer(topic, "opened")
	w.settled(topic)
	calls := w.QuotaUsed()
	w.reply(topic, "[[slow "+pause.String()+"]] [[say "+strings.Repeat(`line\n`, int(length/pause))+"end]]")
	time.Sleep(length)
	w.answer(topic, "end")
	w.settled(topic)
	report("Feishu calls for "+length.String()+" of streaming", w.QuotaUsed()-calls, target)
}
