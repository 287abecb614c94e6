package e2e

import (
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"botmux/adapters/scripted"
	"botmux/control"
	"botmux/lark/api"
	"botmux/lark/sim"
	"botmux/session/host/sshtest"
	"botmux/store/config"
	"botmux/terminal/process"
	"botmux/terminal/testtool"
)

// farWorld is a world whose bot works behind a real sshd. Neither side can see the other's files.
type farWorld struct {
	*world
	box    *sshtest.Box
	worker string // its home
}

// overSSH gives the Box the environment and the working directory that w has for its CLIs, and also dirs.
func overSSH(w *world, dirs ...string) *farWorld {
	env := slices.DeleteFunc(slices.Clone(w.env), func(variable string) bool {
		return strings.HasPrefix(variable, "BOTMUX_") || strings.HasPrefix(variable, "TMUX_") || strings.HasPrefix(variable, "WEB_")
	})
	own := w.work
	if w.bots[0]["cliId"] == scripted.ID {
		env = env[1:] // so it gets a HOME that is short enough for a socket
	} else {
		own = filepath.Dir(w.work) // with the CLI's HOME
	}
	f := &farWorld{world: w, box: sshtest.Start(w.t, sshtest.Options{Env: env, Dirs: append(dirs, own), Model: w.model.URL})}
	w.env = append(w.env, "HOME="+w.t.TempDir(), "PATH="+f.box.Bin+":"+os.Getenv("PATH"))
	hide := `cd / && mount -t tmpfs none "$0" && mount -t tmpfs none "$1" && shift && exec "$@"`
	w.prefix = []string{testtool.Need(w.t, "unshare"), "--user", "--map-root-user", "--mount", "sh", "-c", hide, f.box.Dir, own}
	w.saveHosts(map[string]settings{"box": {"ssh": "dev@box"}})
	w.bots[0]["host"] = "box"
	return f
}

func (f *farWorld) start() *farWorld {
	f.world.start()
	f.worker = f.lookAfar(f.box.Home)
	return f
}

// impatient has a stalled link given up after seconds.
func (f *farWorld) impatient() *farWorld {
	f.saveHosts(map[string]settings{"box": {"ssh": "dev@box", "keepAliveSeconds": 2}})
	return f
}

// workerPID is the process that holds the worker's lock, or 0.
func (f *farWorld) workerPID() int {
	file, err := os.Open(filepath.Join(f.worker, "run", "worker.lock"))
	must(f.t, err)
	defer file.Close()
	lock := unix.Flock_t{Type: unix.F_WRLCK}
	must(f.t, unix.FcntlFlock(file.Fd(), unix.F_GETLK, &lock))
	if lock.Type == unix.F_UNLCK {
		return 0
	}
	return int(lock.Pid)
}

func (f *farWorld) awaitWorker(other int) (pid int) {
	eventually(f.t, "a new worker", func() bool { pid = f.workerPID(); return pid != 0 && pid != other })
	return pid
}

func TestATurnOverSSHOutlivesACutLinkAndAHalfDeadWorker(t *testing.T) {
	t.Parallel()
	f := overSSH(newWorld(t)).start()
	topic := f.open("[[wait cut]] [[run test -e " + f.home + " || echo nothing shared]]")
	f.reach("cut")
	cli := f.pane()
	f.box.Cut()
	f.answer(topic, "暂时连不上主机 box")
	f.model.Release("cut")
	f.box.Restore()
	f.answer(topic, "主机 box 已恢复连接")
	f.answer(topic, "nothing shared")
	f.settled(topic)

	// The message's job hangs in the old link, and arrives only after a new daemon has done it.
	old, err := process.Identify(f.awaitWorker(0))
	must(t, err)
	f.box.Stall()
	f.reply(topic, "only once [[say second]]")
	f.Wait(sim.Under(topic), isTurnCard, sim.Containing("only once"))
	f.kill()
	f.box.Reroute()
	expect(t, "the old worker lives", old.Alive(), true)
	f.world.start()
	f.answer(topic, "second")
	expect(t, "the old worker lives", old.Alive(), false)
	f.box.Restore()
	f.reply(topic, "[[say third]]")
	f.answer(topic, "third")
	expect(t, "submissions", f.submissions("only once"), 1)
	expect(t, "the CLI", f.pane(), cli)
}

func TestAnUnknownHostKeyIsRefusedWithItsCure(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	f := overSSH(newWorld(t))
	known := filepath.Join(f.box.Bin, "known_hosts")
	settings, err := os.ReadFile(f.box.Config)
	must(t, err)
	must(t, os.WriteFile(f.box.Config, append(settings, "StrictHostKeyChecking no\n"...), 0o600))
	must(t, os.Rename(known, known+".aside"))
	topic := f.world.start().open("[[say at last]]")
	f.answer(topic, "ssh dev@box")
	expect(t, "workers", len(f.box.Workers()), 0)
	must(t, os.Rename(known+".aside", known))
	f.answer(topic, "at last")
}

func TestTheAgentsCommandsWorkOverSSH(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	f := overSSH(newWorld(t))
	agentAtWork(t, f.world)
}

func TestTheWebTerminalAndApprovalsWorkOverSSH(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	f := overSSH(newWorld(t, settings{"disableCliBypass": true})).start()
	topic := f.open("[[run touch made]] [[say it is made]]")
	f.Click(f.ann, f.Wait(sim.Under(topic), isRequestCard), "允许")
	f.answer(topic, "it is made")
	f.settled(topic)
	b := newBrowser(t)
	b.spend(f.writeLink(f.terminalCard(topic)))
	b.see(gridRows, "it is made")
	old := f.workerPID()
	f.box.Cut()
	f.box.Restore()
	f.awaitWorker(old)
	f.reply(topic, "[[say seen after the cut]]")
	b.see(gridRows, "● seen after the cut")
	b.click("#grid", "")
	b.insert("[[say from the page]]")
	b.see(gridRows, "page]]")
	b.press("\r")
	f.answer(topic, "from the page")
}

func TestASandboxOnAHostConfinesAndAsksInTheChat(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	f := overSSH(newWorld(t, settings{"sandbox": true})).start()
	must(t, os.WriteFile(filepath.Join(f.box.Home, "private"), nil, 0o600))
	topic := f.open("[[run test -e " + f.box.Home + "/private || botmux send 'it is hidden'; botmux send --top-level out 2>&1]]")
	f.answer(topic, "it is hidden")
	f.answer(topic, "not available in a sandbox")
	// The name is refused before it is looked up, and the box has no network anyway.
	f.reply(topic, "[[run curl -s -o /dev/null -w 'status %{http_code}' http://elsewhere.invalid/]]")
	f.Click(f.ann, f.Wait(sim.Under(topic), sim.Containing("elsewhere.invalid"), sim.WithButton("拒绝")), "拒绝")
	f.answer(topic, "status 403")
}

func TestChaosOverSSHLosesAndDoublesNothingWithTheScriptedCLI(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	kills, _ := strconv.Atoi(os.Getenv("BOTMUX_SOAK"))
	chaosOverSSH(t, newWorld(t), cmp.Or(kills/4, 16))
}

func TestChaosOverSSHLosesAndDoublesNothingWithTheRealClaudeCode(t *testing.T) {
	testtool.Full(t)
	testtool.Need(t, "sshd")
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) { chaosOverSSH(t, w, 8) })
}

// chaosOverSSH adds the link's and the worker's faults to the chaos on one machine.
func chaosOverSSH(t *testing.T, w *world, faults int) {
	c := newChaos(t, w)
	must(t, os.WriteFile(c.fuse+"-afar", nil, 0o600))
	f := overSSH(w, filepath.Dir(c.fuse)).impatient().start()
	for fault := range faults {
		if fault%8 == 0 {
			c.leaveTopic()
		}
		switch fault % 8 {
		case 0, 4:
			c.round()
		case 1, 5:
			f.killWorker(c)
		case 2:
			f.breakLink(c, f.box.Cut)
		case 3, 6:
			f.breakLink(c, f.box.Stall)
		case 7:
			c.endCLI(func() { must(t, syscall.Kill(c.pane().pid, syscall.SIGKILL)) })
		}
		c.check()
		f.box.Restore() // what a stalled link still holds arrives now, and the next check would see its effect
	}
	c.say("")
	c.check()
	t.Logf("%d faults, %d messages: none lost, none doubled", faults, c.sent)
}

func someWork(c *chaos) string {
	return []string{"", "[[run true]]", `[[slow 20ms]] [[say a b\nc d e\n]]`, strings.Repeat("\na line of a log", 1500)}[c.random.IntN(4)]
}

// killWorker does so right after one of the tmux calls of a submit.
func (f *farWorld) killWorker(c *chaos) {
	worker := f.awaitWorker(0)
	must(c.t, os.WriteFile(c.fuse, fmt.Appendf(nil, "%d %d\n", 1+c.random.IntN(6), worker), 0o600))
	c.say(someWork(c))
	eventually(c.t, "the worker to be killed", func() bool { return f.workerPID() != worker })
	must(c.t, os.RemoveAll(c.fuse))
}

// breakLink does so at a moment that chance picks. A stalled link stays so, with its worker alive, while a new one takes over.
func (f *farWorld) breakLink(c *chaos, fault func()) {
	worker, told := f.awaitWorker(0), c.answers(c.topic, "暂时连不上")
	c.say(someWork(c))
	time.Sleep(time.Duration(c.random.IntN(80)) * time.Millisecond)
	fault()
	if c.say(""); c.random.IntN(2) == 0 {
		c.Until("the topic to be told", func() bool { return c.answers(c.topic, "暂时连不上") > told })
	}
	f.box.Reroute()
	f.awaitWorker(worker)
}

func TestAQuietOrStalledHostIsNotAskedByTheAPIAndDoesNotHoldStatusUp(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	f := overSSH(newWorld(t))
	f.saveHosts(map[string]settings{"box": {"ssh": "dev@box", "keepAliveSeconds": 3600}})
	client := control.NewClient(config.Home{Dir: f.start().home}, patience)
	known := func() control.HostStatus {
		status, err := control.GetStatus.Call(t.Context(), client, api.None{})
		must(t, err)
		return status.Hosts[0]
	}
	eventually(t, "the host's survey", func() bool { return !known().Checked.IsZero() })
	eventually(t, "200 calls that send the host nothing", func() bool {
		before := f.box.Bytes.Load()
		for range 200 {
			known()
		}
		return f.box.Bytes.Load() == before
	})
	checked := known().Checked
	f.box.Stall()
	expect(t, "what a stalled host last said is shown", f.status().Hosts[0].Checked.Equal(checked), true)
	f.box.Cut()
	eventually(t, "the host to be away", func() bool { return f.status().Hosts[0].State == control.HostAway })
	f.box.Restore()
	expectIn(t, f.botmux("doctor"), "ok       botmux-claude: sandbox: on the host box: guests are confined")
}
