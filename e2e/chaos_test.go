package e2e

import (
	"cmp"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/lark/sim"
	"botmux/terminal/testtool"
	"botmux/terminal/tmux"
)

func TestChaosLosesAndDoublesNothingWithTheScriptedCLI(t *testing.T) {
	t.Parallel()
	kills, _ := strconv.Atoi(os.Getenv("BOTMUX_SOAK"))
	newChaos(t, newWorld(t)).run(cmp.Or(kills, 30))
}

func TestChaosLosesAndDoublesNothingWithTheRealClaudeCode(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) { newChaos(t, w).run(8) })
}

func TestAKillAfterAnyTmuxCallOfASubmitFinishesTheTurn(t *testing.T) {
	t.Parallel()
	c := newChaos(t, newWorld(t))
	c.start()
	c.say("")
	c.check()
	betweenPasteAndEnter := 0
	// A submit takes seven calls, or more when the CLI is slow to draw or a poll comes between.
	for calls := 1; calls <= 7 || betweenPasteAndEnter == 0 && calls <= 20; calls++ {
		c.killAfterTmuxCalls(calls)
		marker := c.say("[[wait " + strconv.Itoa(calls) + "]]")
		c.reap()
		if strings.Contains(c.screen(c.pane()), marker) && c.submissions(marker) == 0 && !strings.Contains(c.screen(c.pane()), "esc to interrupt") {
			betweenPasteAndEnter++
		}
		c.model.Release(strconv.Itoa(calls))
		c.start()
		c.check()
	}
	expect(t, "some kill came between the paste and Enter", betweenPasteAndEnter > 0, true)
}

// chaos kills the daemon, the CLI or tmux while a topic is at work, and then checks the topic.
type chaos struct {
	*world
	random  *rand.Rand
	fuse    string // the file that counts tmux calls down to a kill
	topic   sim.Message
	cli     pane
	markers []string // one for each of the topic's messages
	sent    int
	cutOff  map[string]bool // the markers whose turn lost its CLI
}

// aboutTheHost is in each notice that a host is away or back.
const aboutTheHost = "主机 box"

// newChaos puts a tmux first on the daemon's PATH that runs the real one, and can kill the daemon right after it has sent a request.
// With the file fuse-afar, a worker's calls count too.
func newChaos(t *testing.T, w *world) *chaos {
	seed, _ := strconv.ParseUint(os.Getenv("BOTMUX_TEST_SEED"), 10, 64)
	t.Log("BOTMUX_TEST_SEED is", seed)
	dir := t.TempDir()
	c := &chaos{world: w, random: rand.New(rand.NewPCG(seed, 0)), fuse: filepath.Join(dir, "fuse"), cutOff: map[string]bool{}}
	script := fmt.Sprintf(`#!/bin/sh
case " $* " in *" -C "*) ;; *) exec %[1]s "$@" ;; esac
case "$*" in *%[3]s*) own=yes ;; esac
count() {
	read -r calls daemon <%[2]s && { [ "$own" ] || [ -e %[2]s-afar ]; } || return
	if [ "$calls" -gt 1 ]; then echo "$((calls - 1)) $daemon" >%[2]s.$$ && mv %[2]s.$$ %[2]s; else rm %[2]s; kill -9 "$daemon"; fi
}
exec 3<&0
mkfifo %[2]s.in.$$
while IFS= read -r line; do
	printf '%%s\n' "$line"
	case $line in *%[4]s*) count ;; esac
done <&3 >%[2]s.in.$$ 2>/dev/null &
exec %[1]s "$@" <%[2]s.in.$$ 3<&-
`, adapters.ShellLine(testtool.Need(t, "tmux")), adapters.ShellLine(c.fuse), adapters.ShellLine(tmux.Socket(w.home)), tmux.ReplyMark)
	must(t, os.WriteFile(filepath.Join(dir, "tmux"), []byte(script), 0o755))
	w.env = append(w.env, "PATH="+dir+string(os.PathListSeparator)+os.Getenv("PATH"))
	return c
}

func (c *chaos) run(kills int) {
	c.start()
	for kill := range kills {
		if kill%6 == 0 {
			c.leaveTopic()
		}
		switch kill % 8 {
		case 3:
			c.endCLI(func() { must(c.t, syscall.Kill(c.pane().pid, syscall.SIGKILL)) })
		case 7:
			c.endCLI(func() { c.tmux("kill-server") })
		default:
			c.round()
		}
		c.check()
	}
	c.t.Logf("%d kills, %d messages: none lost, none doubled", kills, c.sent)
}

// round is one kill, at a moment that chance picks, and what goes on while the daemon is down.
func (c *chaos) round() {
	work := []string{"", "[[run true]]", `[[slow 20ms]] [[say a b\nc d e\n]]`}[c.random.IntN(3)]
	within := 200
	if c.sent%3 == 1 { // long enough for the kill to come while it is pasted
		work, within = strings.Repeat("\na line of a log", 1500)+work, 1000
	}
	c.Configure(func(r *sim.Rules) { r.DropOffline = c.random.IntN(2) == 0 })
	daemon := c.daemon.Process
	switch c.random.IntN(3) {
	case 0:
		c.killAfterTmuxCalls(1 + c.random.IntN(6))
		c.say(work)
	case 1: // between a send and its record: of the card, or of the answer
		lift := c.Inject(sim.Fault{
			API: sim.Reply, Containing: []string{"", "answer-"}[c.random.IntN(2)], Times: 1, LoseResponse: true,
			OnHit: func() { _ = daemon.Kill() },
		})
		defer lift()
		c.say(work)
	default:
		c.say(work)
		if c.random.IntN(2) == 0 {
			c.say("")
		}
		time.AfterFunc(time.Duration(c.random.IntN(within))*time.Millisecond, func() { _ = daemon.Kill() })
	}
	c.reap()
	if panes := c.panes(); c.cli == (pane{}) && len(panes) > 0 {
		c.cli = panes[0]
	}
	if c.random.IntN(3) == 0 {
		c.say("")
	}
	c.start()
	if c.random.IntN(2) == 0 {
		c.Redeliver()
		c.Push(c.topic)
	}
}

// endCLI ends the CLI during a turn, with messages behind it that are queued or still being typed. The daemon may be down meanwhile.
func (c *chaos) endCLI(end func()) {
	gate := fmt.Sprint("cut-", c.sent)
	running := c.say("[[wait " + gate + "]]")
	c.reach(gate)
	c.cutOff[running] = true
	c.say("")
	last := c.say(strings.Repeat("\na line of a log", 1500*c.random.IntN(2)))
	eventually(c.t, "the CLI's records", func() bool { return strings.Contains(transcripts(c.t, c.world), running) })
	if c.random.IntN(2) == 0 {
		eventually(c.t, "the CLI to queue both", func() bool { return strings.Contains(transcripts(c.t, c.world), last) })
	}
	down := c.random.IntN(3) == 0
	if down {
		c.kill()
	}
	if end(); down {
		c.start()
	}
	c.answer(c.topic, "「"+running)
	c.cli = pane{}
}

func (c *chaos) killAfterTmuxCalls(calls int) {
	must(c.t, os.WriteFile(c.fuse, fmt.Appendf(nil, "%d %d\n", calls, c.daemon.Process.Pid), 0o600))
}

// reap waits for the daemon to be killed.
func (c *chaos) reap() {
	daemon := c.daemon
	late := time.AfterFunc(patience, func() { _ = daemon.Process.Kill() })
	_ = daemon.Wait()
	c.daemon = nil
	expect(c.t, "the kill came", late.Stop(), true)
	_ = os.Remove(c.fuse)
	c.Until("the connection to close", func() bool { return c.Connections(c.bot) == 0 })
}

// say sends the next message, and returns its marker. Only the model's answer has the marker's number in one piece.
func (c *chaos) say(work string) string {
	c.sent++
	marker := fmt.Sprintf("message-%d.", c.sent)
	text := fmt.Sprintf("%s %s [[say ans]][[say wer-%d.]]", marker, work, c.sent)
	if c.markers = append(c.markers, marker); len(c.markers) == 1 {
		c.topic = c.open(text)
	} else {
		c.reply(c.topic, text)
	}
	return marker
}

// notFailure leaves out the notice of a turn that was cut off, which quotes earlier answers from the screen.
func notFailure(m sim.Message) bool { return !sim.Titled("出错了")(m) }

func answerTo(marker string) string { return strings.Replace(marker, "message", "answer", 1) }

// check waits for the last answer, which covers any messages that the CLI merged with its own.
func (c *chaos) check() {
	c.t.Helper()
	c.answer(c.topic, answerTo(c.markers[len(c.markers)-1]))
	c.settled(c.topic)
	answered, reached := 0, 0
	for _, marker := range c.markers {
		expect(c.t, "submissions of "+marker, c.submissions(marker), 1)
		if c.cutOff[marker] {
			expect(c.t, "notices that name "+marker, c.answers(c.topic, "「"+marker), 1)
			answered++
			continue
		}
		asked := 0
		for _, request := range c.model.Requests() {
			// Of merged messages the model is prompted with the last, and it answers at its last request.
			if strings.Contains(request.Prompt, marker) && strings.Count(request.Prompt, "[[run") == len(request.Results) {
				asked++
			}
		}
		count := len(c.Messages(sim.Under(c.topic), isReply, notFailure, sim.Containing(answerTo(marker))))
		if count != asked {
			c.t.Fatalf("%d answers to %s, which the model answered %d times\n%s", count, marker, asked, c.Dump())
		}
		answered += count
		for i, part := range c.lastRequest().Parts {
			if strings.Contains(part.Text, marker) {
				expect(c.t, marker+" came in order", i >= reached, true)
				reached = i
			}
		}
	}
	for _, part := range c.lastRequest().Parts {
		expect(c.t, "lines of a long message that are missing or doubled", strings.Count(part.Text, "\na line of a log")%1500, 0)
	}
	expect(c.t, "answers and notices in all", c.answers(c.topic, "")-c.answers(c.topic, aboutTheHost), answered)
	expect(c.t, "no more cards than messages", len(c.Messages(sim.Under(c.topic), isTurnCard)) <= len(c.markers), true)
	c.cli = cmp.Or(c.cli, c.pane())
	expect(c.t, "the CLI", c.pane(), c.cli)
}

func (c *chaos) leaveTopic() {
	if len(c.markers) > 0 {
		c.reply(c.topic, "/close")
		eventually(c.t, "the CLI to end", func() bool { return len(c.panes()) == 0 })
		c.Wait(sim.Under(c.topic), sim.WithButton("恢复会话"))
	}
	c.markers, c.cli = nil, pane{}
}
