package changes

import (
	"cmp"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"botmux/adapters/scripted"
	"botmux/lark/command"
	"botmux/lark/feature/featuretest"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/session/host"
	"botmux/session/sessiontest"
	"botmux/session/workdir"
	"botmux/store/config"
	"botmux/terminal/testtool"
)

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	_ = os.Setenv("GIT_CONFIG_GLOBAL", os.DevNull) // this machine's settings must not count
	goleak.VerifyTestMain(m)
}

// A world runs the feature with the scripted CLI, in a repository whose one commit has a.txt, b.txt and a .gitignore.
type world struct {
	*featuretest.World
	dir string
	far *sessiontest.Far // if Claude works on a host
}

// newWorld does not run yet.
func newWorld(t *testing.T, others ...command.Feature) *world {
	t.Helper()
	return worldOf(t, append(others, withPatience(time.Minute))...) // or a busy machine would cost a turn its snapshot
}

func worldOf(t *testing.T, features ...command.Feature) *world {
	t.Helper()
	testtool.Need(t, "git")
	w := &world{World: featuretest.New(t, features...)}
	w.dir = w.Rig.Dir
	w.Change(w.Claude, func(b *config.Bot) { b.CLI = scripted.ID })
	w.git("init", "-qb", "main")
	w.git("config", "user.name", "Ann")
	w.git("config", "user.email", "ann@example.com")
	w.write("a.txt", "one\ntwo\nthree\n")
	w.write("b.txt", "b\n")
	w.write(".gitignore", "*.log\n")
	w.git("add", "-A")
	w.git("commit", "-qm", "first")
	if strings.HasPrefix(t.Name(), afar) {
		w.onHost()
	}
	return w
}

// onHost has Claude work on the host box, in the same directory.
func (w *world) onHost() *world {
	w.far = w.AddHost("box")
	w.Change(w.Claude, func(b *config.Bot) { b.Host = "box" })
	return w
}

func (w *world) host() string {
	if w.far == nil {
		return ""
	}
	return w.far.Name
}

// where is the checkout as the chat names it.
func (w *world) where() string { return workdir.Join(w.host(), w.dir) }

// snapshots is their folder on Claude's machine.
func (w *world) snapshots() string {
	return filepath.Join(cmp.Or(w.Rig.Hosts.State(host.Address{Host: w.host()}).Home, w.Set.Home.Dir), "data", "snapshots")
}

func (w *world) start() *world {
	w.Start()
	w.Rig.Run()
	return w
}

func (w *world) git(args ...string) string {
	w.T.Helper()
	out, err := exec.Command("git", append([]string{"--no-optional-locks", "-c", "core.quotePath=false", "-C", w.dir}, args...)...).CombinedOutput()
	if err != nil {
		w.T.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimRight(string(out), "\n")
}

func (w *world) write(name, content string) {
	w.T.Helper()
	path := filepath.Join(w.dir, name)
	w.Must(os.MkdirAll(filepath.Dir(path), 0o755))
	w.Must(os.WriteFile(path, []byte(content), 0o644))
}

// absent is what holds takes for a file that is not there.
const absent = "(absent)"

// holds checks pairs of a file's name and its content.
func (w *world) holds(pairs ...string) {
	w.T.Helper()
	for i := 0; i < len(pairs); i += 2 {
		content, err := os.ReadFile(filepath.Join(w.dir, pairs[i]))
		if err != nil {
			content = []byte(absent)
		}
		if string(content) != pairs[i+1] {
			w.T.Errorf("%s holds %q, want %q", pairs[i], content, pairs[i+1])
		}
	}
}

// A thread is a topic with a session.
type thread struct {
	*world
	opener sim.Message
	id     string
}

// begin opens a topic for Ann, and waits for the end of its first turn, whose card it returns.
func (w *world) begin(prompt string) (*thread, sim.Message) {
	w.T.Helper()
	opener := w.Say(w.Ann, w.Topics, "@Claude "+prompt)
	th := &thread{w, opener, w.Input(w.Claude, opener).Session.ID}
	return th, th.finished(opener)
}

// finished waits for the last state of the card of a message's turn.
func (th *thread) finished(prompt sim.Message) sim.Message {
	th.T.Helper()
	return th.Wait(sim.Under(th.opener), sim.After(prompt), sim.Containing("⏱"), sim.Not(sim.WithButton("Stop")))
}

// turn has the agent run a command, and returns the turn's card.
func (th *thread) turn(shell string) sim.Message {
	th.T.Helper()
	return th.finished(th.Reply(th.Ann, th.opener, "@Claude [[run "+shell+"]]"))
}

// stalled begins a turn that runs a command, and then waits for the gate.
func (th *thread) stalled(shell, gate string) sim.Message {
	th.T.Helper()
	prompt := th.Reply(th.Ann, th.opener, "@Claude [[run "+shell+"]] [[wait "+gate+"]]")
	th.Must(th.Rig.Model.AwaitGate(th.T.Context(), gate))
	return prompt
}

// ask sends a command of Ann's, and returns the reply that holds want.
func (th *thread) ask(text, want string) sim.Message {
	th.T.Helper()
	return th.Follow(th.Ann, th.opener, "@Claude "+text, want)
}

// press clicks for Ann, and returns the next message that holds want.
func (th *thread) press(on sim.Message, label, want string) sim.Message {
	th.T.Helper()
	all := th.Messages()
	th.Click(th.Ann, on, label)
	return th.Wait(sim.Under(th.opener), sim.After(all[len(all)-1]), sim.Containing(want))
}

func (th *thread) close() {
	th.T.Helper()
	th.Must(th.Rig.Do(th.T.Context(), th.id, session.Close{}))
}

func (w *world) lacks(text string, parts ...string) {
	w.T.Helper()
	for _, part := range parts {
		if strings.Contains(text, part) {
			w.T.Errorf("%q is in:\n%s", part, text)
		}
	}
}
