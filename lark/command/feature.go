package command

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/api"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/host"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/store/config"
	"botmux/terminal"
	"botmux/terminal/tmux"
	"botmux/terminal/web"
	"botmux/workflow/run"
	"botmux/workflow/schedule"
)

// A Feature is one thing that a user can name. It has a folder in lark/feature, and a line in main.go.
type Feature struct {
	// Settings, if set, is a struct of further bots.json fields, with their defaults. config.Of reads a bot's.
	Settings any
	// Ops are what it runs on a session's machine.
	Ops []host.Served
	// New must not depend on which features were made before it, nor start anything.
	New func(Env) Parts
}

// Parts are what a feature adds to botmux. Each is optional.
type Parts struct {
	Commands []Command
	Buttons  []Button
	Routes   []api.Handler
	// FromHosts names those Routes that an unconfined agent on another machine may call. Each must keep it to the session that api.SpeaksFor.
	FromHosts []string
	// Work runs, by name, for as long as the daemon does, and again after a failure.
	Work map[string]supervise.Child
	// Prune drops what has grown old, a few times a day.
	Prune func(now time.Time) error
	// Audiences receive the output of sessions that have no topic, by the name in session.Spec.Audience.
	Audiences map[string]session.Audience
	AskOwner  AskOwner
	// Transcriber has voice messages reach the agent as words, and not as files.
	Transcriber Transcriber
	// Gatekeeper decides which hosts confined CLIs may reach.
	Gatekeeper session.Gatekeeper
	// Session and Topic let the feature take part in every session and topic.
	Session session.Hooks
	Topic   topic.Hooks
	// Forget drops what it keeps about a session that is being pruned.
	Forget func(tx *store.Tx, sessionID string) error
	// Pages are served on the web port, by http.ServeMux pattern. Each must check who asks.
	Pages map[string]http.Handler
	// Webhooks are served, by their http.ServeMux patterns, to whoever can reach Env.WebhookURL. Each checks its callers itself.
	Webhooks map[string]http.Handler
	// Overhear is asked about each top-level message of a group that neither mentions the bot nor is a command. If it returns
	// take, that runs in the transaction that takes m out of the inbox, and nothing else comes of m. colleague: another of our bots sent it.
	Overhear func(bot config.Bot, m lark.Message, colleague bool) (take func(*store.Tx) error)
}

// AskOwner has the owner decide whether the sender of m may talk. It reports whether m is to be parked for that decision.
type AskOwner func(tx *store.Tx, bot config.Bot, place outbox.Place, m lark.Message) (parked bool, err error)

// A Transcriber is asked before a voice message of that length is downloaded. It refuses with the reason, as a texts.Text.
type Transcriber func(bot config.Bot, length time.Duration) (Transcribe, error)

// Transcribe returns the words in an Ogg file, which are never empty. Its error is shown in the chat.
type Transcribe func(ctx context.Context, path string) (words string, err error)

// Sessions is what a feature may do with sessions. Prompts go through Env.Topics.
type Sessions interface {
	Info(id string) (session.Info, error)
	List() ([]session.Info, error)
	Do(ctx context.Context, id string, command session.Command) error
	View(ctx context.Context, id string) (session.View, error)
	Watch(ctx context.Context, id string) (pane terminal.Pane, release func(), err error)
	Conversations(ctx context.Context, bot string, search session.Search) ([]session.Stored, error)
	Check(bot string) (argv, env []string, err error)
	CheckConfined(ctx context.Context, bot string) error
	Sandboxed(ctx context.Context, bot string) (prefix []string, err error)
	CheckOn(ctx context.Context, at host.Address, bot string) (argv, env []string, err error)
	ConversationsOn(ctx context.Context, at host.Address, bot string, search session.Search) ([]session.Stored, error)
	CheckConfinedOn(ctx context.Context, at host.Address, bot string) error
	SandboxedOn(ctx context.Context, at host.Address, bot string) (prefix []string, err error)
}

// Env is all that a feature may use.
type Env struct {
	Home      config.Home
	Bots      *config.Live
	DB        *store.DB
	Apps      *contacts.Apps
	CLIs      func() adapters.Set
	Sessions  Sessions
	Hosts     *host.Hosts
	Terminals *web.Terminals
	WebURL    func() string // where the Pages are reached, without a trailing slash
	UserTmux  *tmux.Foreign // reaches the tmux servers that are not ours
	Events    *api.Events
	Stopping  <-chan struct{} // closed when the daemon stops
	Log       *slog.Logger

	WebhookURL func() string // how the address of one of Parts.Webhooks begins

	// NewEnv adds these.
	Outbox *outbox.Outbox
	Topics *topic.Topics
	Tasks  *schedule.Scheduler
	// Workflows is completed, and run, by the feature that shows workflows.
	Workflows *run.Engine
}

// NewEnv completes env. Only Topics gets sessions, so that no feature can submit a prompt except through it.
func NewEnv(env Env, sessions topic.Sessions) Env {
	env.Outbox = outbox.New(outbox.Config{DB: env.DB, Log: env.Log, Bot: func(app string) (outbox.Bot, bool) {
		settings, _ := env.Bots.Bot(app)
		client, running := env.Apps.Client(app)
		return outbox.Bot{Client: client, Lang: settings.Lang, Budget: int(settings.MonthlyCallBudget)}, running
	}})
	env.Topics = topic.New(topic.Config{
		DB: env.DB, Bots: env.Bots, Apps: env.Apps, Sessions: sessions, Outbox: env.Outbox, TerminalURL: env.Terminals.ReadLink, Log: env.Log,
	})
	env.Tasks = schedule.New(schedule.Config{
		DB: env.DB, Check: env.checkTarget, Log: env.Log,
		KeepZones: func() bool { return !env.Bots.Current().ZoneIsSet },
		Zone:      func() *time.Location { return env.Bots.Current().Zone },
		Changed:   func(id string) { env.Events.Publish(api.ScheduleChanged, id) },
	})
	env.Workflows = run.New(run.Config{Archive: run.Archive(env.Home.WorkflowRunsDir()), Log: env.Log})
	return env
}

// InTransaction turns a rule that runs in one transaction into a Parts.Prune.
func (env Env) InTransaction(rule func(*store.Tx, time.Time) error) func(time.Time) error {
	return func(now time.Time) error { return env.DB.Update(func(tx *store.Tx) error { return rule(tx, now) }) }
}

// FindBot finds a bot by its index, name or app id. Without one, it is the first.
func (env Env) FindBot(ref string) (config.Bot, error) {
	all := env.Bots.Current()
	if ref == "" && len(all.Bots) > 0 {
		return all.Bots[0], nil
	}
	bot, found := all.Find(ref)
	if !found {
		return bot, texts.NoSuchBot.With(ref)
	}
	return bot, nil
}

func (env Env) checkTarget(tx *store.Tx, target schedule.Target) (schedule.Target, error) {
	bot, err := env.FindBot(target.App)
	switch {
	case err != nil:
		return target, err
	case !strings.HasPrefix(target.Chat, "oc_"):
		return target, texts.TaskBadChat.With(target.Chat)
	case target.Root != "" && !strings.HasPrefix(target.Root, "om_"):
		return target, texts.TaskBadRoot.With(target.Root)
	}
	target.App = bot.AppID
	return target, contacts.Reachable(tx, bot.AppID, target.Chat)
}
