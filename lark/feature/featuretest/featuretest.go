// Package featuretest runs features as the daemon does, between the local Feishu and a session manager.
// A package that runs a CLI calls sessiontest.Dispatch in its TestMain.
package featuretest

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/lark/api"
	"botmux/lark/bot"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/sim"
	"botmux/lark/sim/simtest"
	"botmux/session"
	"botmux/session/host"
	"botmux/session/sessiontest"
	"botmux/store"
	"botmux/store/config"
	"botmux/terminal/tmux"
	"botmux/terminal/web"
)

// World has one bot, Claude, which speaks English. Ann operates each bot and Bob none. No CLI runs until Rig.Run.
type World struct {
	*simtest.Feishu
	T        *testing.T
	Rig      *sessiontest.Rig
	Set      *bot.Set
	Stop     func() // ends what Start began
	Claude   *sim.App
	Ann, Bob *sim.Account
	Topics   *sim.Chat // a topic group
	Group    *sim.Chat // an ordinary one

	ops []host.Served

	mu        sync.Mutex
	submitted []Submission
	log       strings.Builder
}

// A Submission is a prompt that has reached a session.
type Submission struct {
	session.Input
	Session session.Info
}

// New returns a World that does not run yet.
func New(t *testing.T, features ...command.Feature) *World {
	t.Helper()
	w := &World{Feishu: simtest.Start(t), T: t, Rig: sessiontest.New(t)}
	w.Configure(func(r *sim.Rules) { r.DropOffline = true })
	w.Ann, w.Bob = w.AddUser("Ann"), w.AddUser("Bob")
	w.Topics, w.Group = w.AddChat("Topics", sim.TopicGroup, w.Ann, w.Bob), w.AddChat("Group", sim.Group, w.Ann, w.Bob)
	log := slog.New(slog.NewTextHandler(spy{w: w}, &slog.HandlerOptions{Level: slog.LevelDebug}))
	terminals, err := web.New(web.Config{DB: w.Rig.DB, URL: func() string { return "http://127.0.0.1:1" }, Now: time.Now, Log: log})
	w.Must(err)
	w.Set, err = bot.NewSet(command.NewEnv(command.Env{
		Home: config.Home{Dir: t.TempDir(), Env: map[string]string{"HOME": w.Rig.Home, "TMUX_TMPDIR": w.Rig.Home}},
		Bots: config.NewLive(&config.Config{Settings: config.Settings{Zone: time.UTC}}), DB: w.Rig.DB, Apps: &contacts.Apps{},
		CLIs: func() adapters.Set { return w.Rig.Adapters }, Sessions: w.Rig.Manager, Hosts: w.Rig.Hosts,
		WebURL:    func() string { return "http://127.0.0.1:1" },
		Terminals: terminals, UserTmux: &tmux.Foreign{}, Events: &api.Events{}, Stopping: t.Context().Done(), Log: log,
	}, spy{w.Rig.Manager, w}), features)
	w.Must(err)
	for name, audience := range w.Set.Audiences() {
		w.Rig.Listen(name, audience)
	}
	for _, feature := range features {
		w.ops = append(w.ops, feature.Ops...)
	}
	w.Rig.Hooks, w.Rig.Hosts.Home = w.Set.Hooks(), w.Set.Home
	w.Claude = w.AddBot("Claude")
	t.Cleanup(func() { t.Log(w.Logged()) })
	return w
}

// AddBot adds one of our bots to both chats.
func (w *World) AddBot(name string) *sim.App {
	app := w.AddApp(name)
	w.Join(w.Topics, app, w.Ann)
	w.Join(w.Group, app, w.Ann)
	w.Change(app, func(b *config.Bot) {
		b.AppSecret, b.LarkBaseURL, b.Name, b.Lang = app.Secret, w.URL, name, texts.En
		b.AllowedUsers, b.WorkingDir, b.DefaultWorkingDir = []string{w.Ann.OpenID(app)}, w.Rig.Dir, w.Rig.Dir
	})
	return app
}

// AddHost adds another machine to config.json. Its worker serves the features' Ops.
func (w *World) AddHost(name string) *sessiontest.Far {
	far := w.Rig.AddHost(name, w.ops...)
	next := *w.Set.Bots.Current()
	next.Hosts = w.Rig.HostEntries()
	w.Set.Bots.Set(&next)
	return far
}

// Change edits a bot's entry in bots.json.
func (w *World) Change(app *sim.App, change func(*config.Bot)) {
	next := *w.Set.Bots.Current()
	next.Bots = slices.Clone(next.Bots)
	i := slices.IndexFunc(next.Bots, func(b config.Bot) bool { return b.AppID == app.AppID })
	if i < 0 {
		i, next.Bots = len(next.Bots), append(next.Bots, config.Bot{AppID: app.AppID})
	}
	change(&next.Bots[i])
	w.Set.Bots.Set(&next)
	w.Set.Reload()
}

// Run runs the bots and the features' work, also after a Stop.
func (w *World) Run() {
	ctx, cancel := context.WithCancel(w.T.Context())
	done := make(chan error)
	go func() { done <- w.Set.Run(ctx) }()
	w.Stop = sync.OnceFunc(func() {
		cancel()
		w.Must(<-done)
		w.Until("the connection to end", func() bool { return w.Connections(w.Claude) == 0 })
	})
	w.T.Cleanup(w.Stop)
}

// Start is Run, and waits until Claude and more listen and know who they are.
func (w *World) Start(more ...*sim.App) *World {
	w.Run()
	for _, app := range append(more, w.Claude) {
		w.WaitOnline(app)
		w.Status(app, func(s bot.Status) bool { return s.Connected && s.Self.ID != "" })
	}
	return w
}

// Must ends the test on an error.
func (w *World) Must(err error) {
	w.T.Helper()
	if err != nil {
		w.T.Fatal(err)
	}
}

// Eventually waits for something that the simulator does not see.
func (w *World) Eventually(what string, done func() bool) {
	w.T.Helper()
	for deadline := time.Now().Add(w.Timeout); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.T.Fatalf("waited in vain for %s\n%s", what, w.Dump())
		}
	}
}

// Status waits for a bot's status.
func (w *World) Status(app *sim.App, wanted func(bot.Status) bool) (status bot.Status) {
	w.T.Helper()
	w.Eventually("a status", func() bool { status, _ = w.Set.Status(app.AppID); return wanted(status) })
	return status
}

// Await waits for a session's state.
func (w *World) Await(id string, wanted func(session.Info) bool) (info session.Info) {
	w.T.Helper()
	w.Eventually("the session to change", func() bool { info, _ = w.Rig.Info(id); return wanted(info) })
	return info
}

// Inputs returns what has been submitted so far, once every event has been dealt with.
func (w *World) Inputs() []Submission {
	w.T.Helper()
	w.WaitAcked()
	w.Eventually("the inbox to empty", func() (empty bool) {
		_ = w.Rig.DB.Update(func(tx *store.Tx) error { // as a writer, it comes after the last submission's commit
			empty = len(store.Bucket[struct{}]("inbox").Keys(tx, "")) == 0
			return store.ErrStop
		})
		return empty
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.submitted)
}

// Input waits until m has reached a session of app.
func (w *World) Input(app *sim.App, m sim.Message) (found Submission) {
	w.T.Helper()
	w.Eventually("a session to get "+m.String(), func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		i := slices.IndexFunc(w.submitted, func(s Submission) bool { return s.Ref == m.ID && s.Session.Bot == app.AppID })
		if i >= 0 {
			found = w.submitted[i]
		}
		return i >= 0
	})
	return found
}

// ExpectTexts checks that exactly these were submitted, in this order.
func (w *World) ExpectTexts(want ...string) {
	w.T.Helper()
	var got []Submission
	w.Eventually("the submissions", func() bool { got = w.Inputs(); return len(got) >= len(want) })
	if !slices.EqualFunc(got, want, func(s Submission, text string) bool { return s.Text == text }) {
		w.T.Fatalf("submitted %+v, want %q", got, want)
	}
}

// Ask opens a topic with text, and waits for a reply in it that holds want.
func (w *World) Ask(from sim.Member, text, want string) sim.Message {
	w.T.Helper()
	return w.Wait(sim.Under(w.Say(from, w.Topics, text)), sim.FromBot, sim.Containing(want))
}

// Follow is Ask for a reply in the topic of to.
func (w *World) Follow(from sim.Member, to sim.Message, text, want string) sim.Message {
	w.T.Helper()
	return w.Wait(sim.Under(to), sim.After(w.Reply(from, to, text)), sim.FromBot, sim.Containing(want))
}

// Refused checks the answer to a click: the toast or, after a slow click, a message.
func (w *World) Refused(toast sim.Toast, why texts.Text) {
	w.T.Helper()
	if toast.Content == texts.ClickUnderWay.En {
		w.Wait(sim.Containing(why.En))
	} else if toast.Content != why.En {
		w.T.Errorf("the toast says %q, want %q", toast.Content, why.En)
	}
}

// Contains checks that text has all the parts.
func (w *World) Contains(text string, parts ...string) {
	w.T.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			w.T.Errorf("%q is not in:\n%s", part, text)
		}
	}
}

// Call has a feature answer one of its routes.
func Call[In, Out any](w *World, route api.Route[In, Out], in In) (out Out, err error) {
	for _, parts := range w.Set.Parts {
		if i := slices.IndexFunc(parts.Routes, func(h api.Handler) bool { return h.Route == string(route) }); i >= 0 {
			answer, err := parts.Routes[i].Answer(w.T.Context(), func(into any) error { *into.(*In) = in; return nil })
			out, _ = answer.(Out)
			return out, err
		}
	}
	return out, errors.New("no feature answers " + string(route))
}

// Logged returns the bots' log.
func (w *World) Logged() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.String()
}

// spy notes what reaches the sessions and the log.
type spy struct {
	*session.Manager
	w *World
}

func (s spy) Submit(tx *store.Tx, id string, input session.Input) error {
	info, err := session.Get(tx, id)
	tx.OnCommit(func() {
		s.w.mu.Lock()
		defer s.w.mu.Unlock()
		s.w.submitted = append(s.w.submitted, Submission{input, info})
	})
	return errors.Join(err, s.Manager.Submit(tx, id, input))
}

func (s spy) Write(line []byte) (int, error) {
	s.w.mu.Lock()
	defer s.w.mu.Unlock()
	return s.w.log.Write(line)
}
