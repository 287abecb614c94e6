package conformance

import (
	"context"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"botmux/adapters/claude"
	"botmux/adapters/codex"
	"botmux/adapters/declared"
	"botmux/adapters/gemini"
	"botmux/adapters/opencode"
	"botmux/adapters/scratch/scratchtest"
	"botmux/adapters/scripted"
	"botmux/control/cli"
	"botmux/control/daemon"
	"botmux/session"
	"botmux/session/host"
	"botmux/session/host/sshtest"
	"botmux/session/sessiontest"
	"botmux/store/config"
	"botmux/terminal/panetest"
	"botmux/terminal/testtool"
)

// dispatchAfar takes over when the test binary is another machine's first process, or the botmux that was copied there.
func dispatchAfar() {
	sshtest.Dispatch()
	if len(os.Args) < 2 || os.Args[1] != host.Subcommand {
		return
	}
	self, _ := os.Executable()
	clis := append(declared.Builtin(), claude.New(), codex.Adapter{}, gemini.Adapter{}, opencode.Adapter{}, scripted.New(self))
	app := &cli.App{Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, Environ: os.Environ(), Self: self, Product: daemon.Product{Adapters: clis}}
	os.Exit(cli.Main(context.Background(), app, os.Args[1:]))
}

// overSSH is a trial whose CLI runs behind a real sshd. That machine sees none of the Manager's files.
// The test looks into its folders to check them, but the Manager has no reason to.
type overSSH struct {
	t   *testing.T
	box *sshtest.Box
}

var trialsOverSSH sync.Map // by Rig

func (tr trial) afar(t *testing.T) trial {
	trialsOverSSH.Store(tr.Rig, &overSSH{t: t})
	return tr
}

// alsoOverSSH runs every scenario there with the scripted CLI, and the conversation with each real one.
func (s subject) alsoOverSSH(t *testing.T, id string, scenario func(*testing.T, trial)) {
	if runtime.GOOS != "linux" || s.guise != nil || s.adapter != nil && t.Name() != "TestConversation" {
		return
	}
	t.Run(id+"-over-ssh", func(t *testing.T) {
		testtool.Full(t)
		testtool.Need(t, "sshd")
		t.Parallel()
		if s.adapter == nil {
			scenario(t, s.standIn(t).afar(t))
			return
		}
		testtool.Need(t, s.adapter.Traits().Binary)
		scratchtest.Isolate(t, func(t *testing.T) { scenario(t, s.real(t).afar(t)) })
	})
}

// Run starts the other machine as late as this, since a scenario may change the CLI's environment first.
func (tr trial) Run() {
	if far, is := trialsOverSSH.Load(tr.Rig); is && far.(*overSSH).box == nil {
		far.(*overSSH).start(tr)
	}
	tr.Rig.Run()
}

func (far *overSSH) start(tr trial) {
	t, options := far.t, sshtest.Options{Env: tr.Environ, Dirs: []string{filepath.Dir(tr.Dir)}, Model: tr.model.URL}
	if tr.adapter == nil { // its HOME would be the Manager's
		options.Env = slices.DeleteFunc(slices.Clone(tr.Environ), func(variable string) bool { return strings.HasPrefix(variable, "HOME=") })
		options.Dirs = []string{tr.Dir}
	}
	far.box = sshtest.Start(t, options)
	transport, err := host.Reach("box", config.Host{SSH: []string{"-F", far.box.Config, "box"}})
	panetest.Must(t, err)
	tr.Hosts.Version = daemon.Version()
	tr.UseHost("box", transport)
	tr.Hosts.Set(tr.HostEntries(), host.Setup{})
	t.Cleanup(func() {
		if _, err := os.Stat(tr.RunDir); err == nil {
			t.Error("a CLI has run on the Manager's machine")
		}
	})
	t.Cleanup(tr.Stop)
}

// Open puts the session on the trial's machine.
func (tr trial) Open(spec ...session.Spec) *sessiontest.Chat {
	if _, is := trialsOverSSH.Load(tr.Rig); is {
		spec = append(spec, session.Spec{Workspace: session.Workspace{Dir: tr.Dir}})
		spec[0].Host = "box"
	}
	return tr.Rig.Open(spec...)
}

// turnsOutliveTheLink has one turn end while the link is cut, and the next begin while it is stalled.
func turnsOutliveTheLink(t *testing.T, tr trial, chat *sessiontest.Chat) {
	far, is := trialsOverSSH.Load(tr.Rig)
	if !is {
		return
	}
	box, pid, before := far.(*overSSH).box, chat.Info().PID, len(sessiontest.Heard[session.Answer](chat))
	cut := chat.Say("[[wait link]][[say quince]]")
	tr.request(t, chat, "[[say quince]]")
	box.Cut()
	sessiontest.Await(chat, func(n session.Notice) bool { return strings.Contains(n.Text.En, "cannot be reached") })
	tr.model.Release("link")
	box.Restore()
	expect(t, chat, cut, "quince")

	chat.Until("the CLI to be ready", func() bool { return chat.Info().Status == session.Ready })
	box.Stall()
	stalled := chat.Say("[[say rhubarb]]")
	chat.Until("the message to be taken in", func() bool { return chat.Info().Status == session.Working })
	box.Restore()
	expect(t, chat, stalled, "rhubarb")
	if answers := len(sessiontest.Heard[session.Answer](chat)) - before; answers != 2 || chat.Info().PID != pid {
		t.Errorf("%d answers to two messages, from process %d after %d", answers, chat.Info().PID, pid)
	}
}
