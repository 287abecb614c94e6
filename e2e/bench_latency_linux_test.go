package e2e

import (
	"bytes"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"

	"botmux/adapters/claude"
	"botmux/adapters/mockmodel"
	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

// rest lets the CLI finish its bookkeeping, and the chat's five messages a second recover, between two samples.
const rest = 1200 * time.Millisecond

// BenchmarkLatency compares botmux with the same Claude Code alone in tmux, taking the samples of each in turn.
func BenchmarkLatency(b *testing.B) {
	withRealCLI(b, "claude-code", "claude", func(b *testing.B, w *world) {
		w.bots[0]["spareClis"] = 0
		w.start()
		w.Configure(func(r *sim.Rules) { r.RateLimits = true })
		alone := newFloor(b, w)
		// The first launch fills the CLI's caches.
		topic := w.open("[[say warm]]")
		w.answer(topic, "warm")
		newTopics(b, w.flush(), alone)
		w.bots[0]["spareClis"] = nil
		w.saveBots()
		newTopicsOnSpares(w, warmTurns(w, topic, alone))
		streaming(w, topic)
	})
}

func newTopics(b *testing.B, w *world, alone *floor) {
	var floor, prompt, card samples
	fsyncs := w.probeDisk()
	for i := range 20 {
		time.Sleep(rest)
		floor = append(floor, alone.launch(fmt.Sprintf("[[say floor-%d.]]", i)))
		alone.end()
		time.Sleep(rest)
		text, began := fmt.Sprintf("[[say new-%d.]]", i), time.Now()
		topic := w.open(text)
		prompt = append(prompt, w.request(text).At.Sub(began))
		card = append(card, w.Wait(sim.Under(topic), isTurnCard).Created.Sub(began))
		w.settled(topic)
		w.reply(topic, "/close")
		eventually(b, "the CLI to end", func() bool { return len(w.panes()) == 1 })
	}
	report("floor: launch to prompt at the model", floor, "")
	report("new topic, no spare: message to the model", prompt.against(floor), "1.5 x")
	report("floor: a bare fsync meanwhile", fsyncs(), "")
	report("new topic, message to first card", card, "50 ms")
}

func newTopicsOnSpares(w *world, warm samples) {
	var prompt samples
	for i := range 20 {
		time.Sleep(2 * rest) // for the next spare to start
		text, began := fmt.Sprintf("[[say spare-%d.]]", i), time.Now()
		topic := w.open(text)
		prompt = append(prompt, w.request(text).At.Sub(began))
		w.settled(topic)
		w.reply(topic, "/close")
	}
	report("new topic: message to the model", fmt.Sprintf("%s; %.2f x a warm turn's", prompt, float64(prompt.percentile(50))/float64(warm.percentile(50))), "2 x")
}

// warmTurns returns the times from each message until the model had it.
func warmTurns(w *world, topic sim.Message, alone *floor) (prompt samples) {
	var floor, turn, last samples
	alone.launch("[[say warm floor]]")
	defer alone.end()
	time.Sleep(2 * rest) // for the spare to start, which is no cost of a turn
	const turns = 40
	calls, used := w.QuotaUsed(), w.meterCPU()
	for i := range turns {
		time.Sleep(rest)
		floor = append(floor, alone.turn(fmt.Sprintf("[[say fl]][[say oor-%d!]]", i), fmt.Sprintf("floor-%d!", i)))
		time.Sleep(rest)
		text, began := fmt.Sprintf("[[say warm-%d.]]", i), time.Now()
		w.reply(topic, text)
		answer := w.answer(topic, fmt.Sprintf("warm-%d.", i))
		w.settled(topic)
		turn, last = append(turn, answer.Created.Sub(began)), append(last, answer.Created.Sub(w.request(text).Done))
		prompt = append(prompt, w.request(text).At.Sub(began))
	}
	time.Sleep(rest)
	ours, server := used()
	report("our CPU for a warm turn", fmt.Sprintf("%v, of which tmux %v", ((ours+server)/turns).Round(time.Microsecond), (server/turns).Round(time.Microsecond)), "20 ms")
	report("warm turn, message to the model", prompt, "")
	report("floor: paste to answer in the transcript", floor, "")
	report("warm turn, message to answer", turn.against(floor), "1.15 x")
	report("model's last token to answer sent", last, "100 ms")
	report("Feishu calls for a short warm turn", float64(w.QuotaUsed()-calls)/turns, "3")
	return prompt
}

// streaming lets the model write a line now and then, for the first updates of several turns' cards.
func streaming(w *world, topic sim.Message) {
	const turns, lines = 4, 4
	var delays samples
	for first := 0; first < turns*lines; first += lines {
		var script strings.Builder
		for i := first; i < first+lines; i++ {
			fmt.Fprintf(&script, `[[wait line%d]][[say streamed %d.\n]]`, i, i)
		}
		end := fmt.Sprint("end", first)
		w.reply(topic, strings.Repeat(".", 60)+script.String()+"[[wait "+end+"]][[say "+end+".]]") // the dots fill the card's title
		w.reach(fmt.Sprint("line", first))
		for i := first; i < first+lines; i++ {
			time.Sleep(time.Duration(i%lines) * 300 * time.Millisecond)
			began := time.Now()
			w.model.Release(fmt.Sprint("line", i))
			w.Wait(sim.Under(topic), isTurnCard, sim.Containing(fmt.Sprintf("streamed %d.", i)))
			delays = append(delays, time.Since(began))
		}
		w.model.Release(end)
		w.answer(topic, end+".")
		w.settled(topic)
	}
	report("streamed text to card", delays, "1.5 s")
}

func (w *world) request(text string) mockmodel.Request {
	request, err := w.model.Await(w.t.Context(), func(r mockmodel.Request) bool { return strings.Contains(r.Prompt, text) })
	must(w.t, err)
	return request
}

// floor is Claude Code in a tmux server of its own, with no bridge, no hooks and no checks.
type floor struct {
	w            *world
	socket       string
	conversation string
}

func newFloor(b *testing.B, w *world) *floor {
	f := &floor{w: w, socket: filepath.Join(w.home, "floor")}
	f.tmux("", "-f", "/dev/null", "new-session", "-d", "-s", "keep", "cat")
	b.Cleanup(func() { f.tmux("", "-N", "kill-server") })
	return f
}

func (f *floor) tmux(input string, args ...string) {
	cmd := exec.Command("tmux", append([]string{"-u", "-S", f.socket}, args...)...)
	cmd.Env, cmd.Stdin = f.w.env, strings.NewReader(input)
	must(f.w.t, cmd.Run())
}

func (f *floor) launch(prompt string) time.Duration {
	f.conversation = uuid.NewString()
	began := time.Now()
	f.tmux("", "-N", "new-session", "-d", "-s", "cli", "-x", "160", "-y", "50", "-c", f.w.work,
		"-e", "CLAUDE_CODE_SANDBOXED=1", testtool.Need(f.w.t, "claude"), // as botmux does, to skip the question of trust
		"--session-id", f.conversation, "--dangerously-skip-permissions", "--settings", `{"skipDangerousModePermissionPrompt":true}`, "--", prompt)
	return f.w.request(prompt).At.Sub(began)
}

func (f *floor) end() { f.tmux("", "-N", "kill-session", "-t", "=cli") }

func (f *floor) turn(prompt, answer string) time.Duration {
	path, _ := claude.Transcript(filepath.Join(strings.TrimPrefix(f.w.env[0], "HOME="), ".claude"), f.w.work, f.conversation)
	file, err := os.Open(path)
	must(f.w.t, err)
	defer file.Close()
	var news bytes.Buffer
	_, err = file.Seek(0, 2)
	must(f.w.t, err)
	began := time.Now()
	f.tmux(prompt, "-N", "load-buffer", "-", ";", "paste-buffer", "-dp", "-t", "=cli:", ";", "send-keys", "-t", "=cli:", "Enter")
	for !bytes.Contains(news.Bytes(), []byte(answer)) {
		expect(f.w.t, "the CLI answers in time", time.Since(began) < patience, true)
		time.Sleep(time.Millisecond)
		_, err = news.ReadFrom(file)
		must(f.w.t, err)
	}
	return time.Since(began)
}

// BenchmarkFootprint is what five topics of Claude Code cost while nothing happens.
func BenchmarkFootprint(b *testing.B) {
	withRealCLI(b, "claude-code", "claude", func(_ *testing.B, w *world) {
		w.start()
		for range 5 {
			topic := w.open("[[run ls]] [[say **done**]]")
			w.answer(topic, "done")
			w.settled(topic)
		}
		report("bridge memory (PSS), 5 topics", w.memory(), "30 MB")
		report("idle CPU, 5 topics", w.idleCPU(), "0.05%")
		report("bridge memory (PSS), 5 topics at rest", w.memory(), "")
	})
}

// BenchmarkLongMessage times 218 KB, in many lines and in one, on their way into Claude Code.
func BenchmarkLongMessage(b *testing.B) {
	withRealCLI(b, "claude-code", "claude", func(_ *testing.B, w *world) {
		w.start()
		var times samples
		for i, piece := range []string{"short line\n", "one line.. ", "中文一行\n", strings.Repeat("a longer line ", 7) + "\n"} {
			topic := w.open("[[say warm]]")
			w.answer(topic, "warm")
			w.settled(topic)
			end, began := fmt.Sprintf("[[say long-%d.]]", i), time.Now()
			w.reply(topic, strings.Repeat(piece, 218_000/len(piece))+end)
			times = append(times, w.request(end).At.Sub(began))
		}
		report("218 KB, message to prompt at the model", times, "5 s")
	})
}
