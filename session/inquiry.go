package session

import (
	"context"
	"errors"
	"os"
	"slices"
	"strings"
	"time"

	"botmux/session/host"
	"botmux/session/workdir"
)

// An inquiry is one of the Manager's methods that asks about a bot on a machine. A worker answers with the same method.
type inquiry[In, Out any] struct {
	name string
	ask  func(ctx context.Context, m *Manager, bot string, in In) (Out, error)
}

type question[In any] struct {
	Profile Profile
	In      In
}

type commandLine struct{ Argv, Env []string }

var (
	checkInquiry = inquiry[struct{}, commandLine]{"session.check", func(_ context.Context, m *Manager, bot string, _ struct{}) (line commandLine, err error) {
		line.Argv, line.Env, err = m.Check(bot)
		return line, err
	}}
	confinedInquiry = inquiry[struct{}, struct{}]{"session.checkConfined", func(ctx context.Context, m *Manager, bot string, none struct{}) (struct{}, error) {
		return none, m.CheckConfined(ctx, bot)
	}}
	sandboxedInquiry = inquiry[struct{}, []string]{"session.sandboxed", func(ctx context.Context, m *Manager, bot string, _ struct{}) ([]string, error) {
		return m.Sandboxed(ctx, bot)
	}}
	conversationsInquiry = inquiry[Search, []Stored]{"session.conversations", func(ctx context.Context, m *Manager, bot string, search Search) ([]Stored, error) {
		return m.Conversations(ctx, bot, search)
	}}
)

func (q inquiry[In, Out]) on(ctx context.Context, m *Manager, at host.Address, bot string, in In) (out Out, err error) {
	if at.Host == "" {
		return q.ask(ctx, m, bot, in)
	}
	profile, err := m.Profile(bot)
	if err != nil {
		return out, err
	}
	return host.Op[question[In], Out]{Name: q.name}.Call(ctx, m.Hosts, at, question[In]{profile, in})
}

func (q inquiry[In, Out]) servedBy(w *worker) host.Served {
	return host.Op[question[In], Out]{Name: q.name, Run: func(ctx context.Context, _ host.Here, asked question[In]) (Out, error) {
		profile := func(string) (Profile, error) { return w.localize(asked.Profile), nil }
		return q.ask(ctx, &Manager{Config: Config{Machine: *w.machine(), Profile: profile}}, "", asked.In)
	}}
}

func (w *worker) inquiries() []host.Served {
	prune, survey := pruneOp, surveyOp
	prune.Run, survey.Run = w.prune, w.survey
	return []host.Served{checkInquiry.servedBy(w), confinedInquiry.servedBy(w), sandboxedInquiry.servedBy(w), conversationsInquiry.servedBy(w), prune, survey, workdir.FindOp}
}

// CheckOn is Check on any machine. What another machine answers must be used only there.
func (m *Manager) CheckOn(ctx context.Context, at host.Address, bot string) (argv, env []string, err error) {
	line, err := checkInquiry.on(ctx, m, at, bot, struct{}{})
	if err == nil && len(line.Argv) == 0 {
		err = errNonsense
	}
	return line.Argv, line.Env, err
}

// CheckConfinedOn is CheckConfined on any machine.
func (m *Manager) CheckConfinedOn(ctx context.Context, at host.Address, bot string) error {
	_, err := confinedInquiry.on(ctx, m, at, bot, struct{}{})
	return err
}

// SandboxedOn is Sandboxed on any machine. The words must be run only there.
func (m *Manager) SandboxedOn(ctx context.Context, at host.Address, bot string) (prefix []string, err error) {
	return sandboxedInquiry.on(ctx, m, at, bot, struct{}{})
}

// ConversationsOn is Conversations on any machine.
func (m *Manager) ConversationsOn(ctx context.Context, at host.Address, bot string, search Search) ([]Stored, error) {
	found, err := conversationsInquiry.on(ctx, m, at, bot, search)
	return slices.DeleteFunc(found, func(c Stored) bool { return !isPlainID(c.ID) }), err
}

// pruneOp takes the ids of the sessions that are being dropped.
var pruneOp = host.Op[[]string, struct{}]{Name: "session.prune"}

// pruneHosts has each host that is up drop the files of the sessions that have expired there.
func (m *Manager) pruneHosts(all []Info, expired func(Info) bool) {
	for _, name := range m.Hosts.Names() {
		at := host.Address{Host: name}
		if m.Hosts.State(at).Phase != host.Up {
			continue
		}
		var ids []string
		for _, info := range all {
			if info.Host == name && expired(info) {
				ids = append(ids, info.ID)
			}
		}
		ctx, cancel := context.WithTimeout(context.Background(), time.Minute)
		if _, err := pruneOp.Call(ctx, m.Hosts, at, ids); err != nil {
			m.Log.Warn("cannot prune old files", "host", name, "error", err)
		}
		cancel()
	}
}

func (w *worker) prune(_ context.Context, _ host.Here, expired []string) (none struct{}, err error) {
	for _, id := range expired {
		err = errors.Join(err, os.RemoveAll(w.filesDir(id)), w.removeSandbox(id))
	}
	folders, _ := os.ReadDir(w.Attachments) // none before the first launch
	for _, folder := range folders {
		err = errors.Join(err, w.pruneFiles(strings.TrimPrefix(folder.Name(), "session-"), time.Now()))
	}
	return none, err
}
