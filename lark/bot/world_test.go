package bot_test

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark/bot"
	"botmux/lark/command"
	"botmux/lark/feature/access"
	"botmux/lark/feature/sessions"
	"botmux/lark/outbox"
	"botmux/lark/sim"
	"botmux/lark/sim/simtest"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/store"
	"botmux/store/config"
)

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	os.Exit(m.Run())
}

// world is the bots as the daemon joins them, between the local Feishu and a session manager.
// Ann operates each bot and Bob none. No CLI runs until a test calls rig.Run.
type world struct {
	*simtest.Feishu
	t        *testing.T
	rig      *sessiontest.Rig
	live     *config.Live
	table    *command.Table
	set      *bot.Set
	bots     bot.Config
	stop     func()
	claude   *sim.App
	ann, bob *sim.Account
	topics   *sim.Chat // a topic group
	group    *sim.Chat // an ordinary one

	mu        sync.Mutex
	submitted []submission
	log       strings.Builder
}

type submission struct {
	session.Input
	session session.Info
}

func newWorld(t *testing.T) *world {
	t.Helper()
	w := &world{Feishu: simtest.Start(t), t: t, rig: sessiontest.New(t), live: config.NewLive(&config.Config{}), table: &command.Table{}}
	w.Configure(func(r *sim.Rules) { r.DropOffline = true })
	w.ann, w.bob = w.AddUser("Ann"), w.AddUser("Bob")
	w.topics, w.group = w.AddChat("Topics", sim.TopicGroup, w.ann, w.bob), w.AddChat("Group", sim.Group, w.ann, w.bob)
	log := slog.New(slog.NewTextHandler(w, &slog.HandlerOptions{Level: slog.LevelDebug}))
	out := outbox.New(outbox.Config{DB: w.rig.DB, Log: log, Bot: func(app string) (outbox.Bot, bool) {
		client, ok := w.set.Client(app)
		return outbox.Bot{Client: client, Lang: texts.En}, ok
	}})
	topics := topic.New(topic.Config{DB: w.rig.DB, Outbox: out, Settings: func(string) topic.Settings { return topic.Settings{Lang: texts.En} }})
	w.rig.Listen(topic.Audience, topics)
	manager, teamwork := w.rig.Manager, &access.Team{Home: config.Home{Env: map[string]string{"HOME": w.rig.Home}}, Outbox: out}
	w.bots = bot.Config{
		DB: w.rig.DB, Bots: w.live, Table: w.table, Outbox: out, Attachments: t.TempDir(), Log: log,
		Desk: &topic.Desk{Config: w.live, Sessions: spy{manager, w}}, AskOwner: teamwork.AskOwner, Changed: func(string) {},
		Do: manager.Do,
	}
	w.set = bot.NewSet(w.bots)
	w.table.Add((&sessions.Steering{
		Table: w.table, Sessions: manager, Desk: w.bots.Desk, Topics: topics, Outbox: out,
		Version: func(context.Context, session.Info) string { return "1.2.3" },
	}).Rows())
	w.table.Add(teamwork.Rows())
	w.table.Add(w.set.Rows())
	w.claude = w.addBot("Claude")
	t.Cleanup(func() {
		if t.Failed() {
			t.Log(w.logged())
		}
	})
	return w
}

func (w *world) addBot(name string) *sim.App {
	app := w.AddApp(name)
	w.Join(w.topics, app, w.ann)
	w.Join(w.group, app, w.ann)
	w.live.Set(&config.Config{Bots: append(slices.Clone(w.live.Current().Bots), config.Bot{
		AppID: app.AppID, AppSecret: app.Secret, LarkBaseURL: w.URL, Name: name, Lang: texts.En,
		AllowedUsers: []string{w.ann.OpenID(app)}, WorkingDir: w.rig.Dir,
	})})
	w.set.Reload()
	return app
}

func (w *world) configure(app *sim.App, change func(*config.Bot)) {
	bots := slices.Clone(w.live.Current().Bots)
	change(&bots[slices.IndexFunc(bots, func(b config.Bot) bool { return b.AppID == app.AppID })])
	w.live.Set(&config.Config{Bots: bots})
	w.set.Reload()
}

// run starts the bots and the outbox, also after a stop.
func (w *world) run() {
	ctx, cancel := context.WithCancel(w.t.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = w.set.Run(ctx) })
	running.Go(func() { _ = w.bots.Outbox.Run(ctx) })
	w.stop = sync.OnceFunc(func() {
		cancel()
		running.Wait()
		w.awaitOffline()
	})
	w.t.Cleanup(w.stop)
}

func (w *world) awaitOffline() {
	w.Until("the connection to end", func() bool { return w.Connections(w.claude) == 0 })
}

// start is run, and waits until the apps listen and know who they are.
func (w *world) start(more ...*sim.App) *world {
	w.run()
	for _, app := range append(more, w.claude) {
		w.WaitOnline(app)
		w.status(app, func(s bot.Status) bool { return s.Connected && s.Self.ID != "" })
	}
	return w
}

func (w *world) eventually(what string, done func() bool) {
	w.t.Helper()
	for deadline := time.Now().Add(w.Timeout); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			w.t.Fatalf("waited in vain for %s\n%s", what, w.Dump())
		}
	}
}

func (w *world) status(app *sim.App, wanted func(bot.Status) bool) (status bot.Status) {
	w.t.Helper()
	w.eventually("a status", func() bool {
		status, _ = w.set.Status(app.AppID)
		return wanted(status)
	})
	return status
}

func warns(text string) func(bot.Status) bool {
	return func(s bot.Status) bool { return strings.Contains(strings.Join(s.Warnings, "\n"), text) }
}

// spy notes what reaches the sessions.
type spy struct {
	*session.Manager
	w *world
}

func (s spy) Submit(tx *store.Tx, id string, input session.Input) error {
	info, err := session.Get(tx, id)
	tx.OnCommit(func() {
		s.w.mu.Lock()
		defer s.w.mu.Unlock()
		s.w.submitted = append(s.w.submitted, submission{input, info})
	})
	return errors.Join(err, s.Manager.Submit(tx, id, input))
}

// inputs returns what has been submitted so far, once every event has been dealt with.
func (w *world) inputs() []submission {
	w.t.Helper()
	w.WaitAcked()
	w.eventually("the inbox to empty", func() (empty bool) {
		// As a writer, it comes after the last submission's commit.
		_ = w.rig.DB.Update(func(tx *store.Tx) error {
			empty = len(store.Bucket[struct{}]("inbox").Keys(tx, "")) == 0
			return store.ErrStop
		})
		return empty
	})
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Clone(w.submitted)
}

// input waits until m has reached a session of app.
func (w *world) input(app *sim.App, m sim.Message) (found submission) {
	w.t.Helper()
	w.eventually("a session to get "+m.String(), func() bool {
		w.mu.Lock()
		defer w.mu.Unlock()
		i := slices.IndexFunc(w.submitted, func(s submission) bool { return s.Ref == m.ID && s.session.Bot == app.AppID })
		if i >= 0 {
			found = w.submitted[i]
		}
		return i >= 0
	})
	return found
}

// expectTexts checks that exactly these were submitted, in this order.
func (w *world) expectTexts(want ...string) {
	w.t.Helper()
	var got []string
	w.eventually("the submissions", func() bool {
		got = nil
		for _, s := range w.inputs() {
			got = append(got, s.Text)
		}
		return len(got) >= len(want)
	})
	if !slices.Equal(got, want) {
		w.t.Fatalf("submitted %q, want %q", got, want)
	}
}

// ask opens a topic with text, and waits for a reply in it that holds want.
func (w *world) ask(from sim.Member, text, want string) sim.Message {
	w.t.Helper()
	return w.Wait(sim.Under(w.Say(from, w.topics, text)), sim.FromBot, sim.Containing(want))
}

// follow is ask for a reply in the topic of to.
func (w *world) follow(from sim.Member, to sim.Message, text, want string) sim.Message {
	w.t.Helper()
	return w.Wait(sim.Under(to), sim.After(w.Reply(from, to, text)), sim.FromBot, sim.Containing(want))
}

func (w *world) Write(line []byte) (int, error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.Write(line)
}

func (w *world) logged() string {
	w.mu.Lock()
	defer w.mu.Unlock()
	return w.log.String()
}

func contains(t *testing.T, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("%q is not in:\n%s", part, text)
		}
	}
}
