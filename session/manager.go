package session

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"net"
	"os"
	"sync"

	"botmux/adapters"
	"botmux/bridge/tail"
	"botmux/session/host"
	"botmux/session/shellenv"
	"botmux/session/supervise"
	"botmux/store"
	"botmux/terminal"
)

// Config is what sessions need from the rest of the daemon.
type Config struct {
	Machine
	DB *store.DB
	// Profile is also called inside transactions, so it must not read the database.
	Profile func(bot string) (Profile, error)
	// Changed, if set, hears of each stored change to an Info. It must not block.
	Changed func(Info)
	Hosts   *host.Hosts // if nil, there are none
	// ServeAgent answers one connection of the botmux command in a session on another machine.
	ServeAgent func(ctx context.Context, conn net.Conn, id string, confined bool)
}

// Machine is where the CLIs run: all that a driver may use besides its job.
type Machine struct {
	Adapters func() adapters.Set
	Backends map[string]terminal.Backend // by Tmux and PTY; leave out one that does not work here
	// Foreign returns a pane in somebody else's tmux server, or terminal.ErrGone.
	Foreign     func(Foreign) (terminal.Pane, error)
	Attachments string   // holds a folder for each session, on the file system of each Input's Files
	RunDir      string   // holds a private directory for each running CLI
	Self        string   // the botmux binary
	BinDir      string   // goes first on the CLIs' PATH
	Env         []string // added to every CLI's environment
	// Environ is what the CLIs' environment starts from; the daemon's own if nil.
	Environ   []string
	Sandboxes Sandboxes
	Log       *slog.Logger

	shells *shellenv.Source
	files  *tail.Watcher
	afar   bool // it is a worker's
}

// Manager starts an actor for each session that has something to do, and lets it end when it has not.
type Manager struct {
	Config
	audiences map[string]Audience // set by Run
	hooks     []Hooks             // likewise
	crew      *supervise.Crew     // likewise

	fars sync.Map // the *farDriver of each session that has one

	mu        sync.Mutex
	group     *supervise.Group // nil until Run
	residents map[string]*resident
	reserved  map[string]*reserved // by the spare's id

	crowdChanged, reconsidered chan struct{} // for the keeper of the spares
}

// resident is a session that has an actor.
type resident struct {
	inbox   *inbox
	callers int // on their way to the inbox, so the actor must not retire
	viewers int
	presence
}

// NewManager returns a Manager. Sessions can be stored at once; they act once it is Run.
func NewManager(config Config) *Manager {
	config.Log = cmp.Or(config.Log, slog.New(slog.DiscardHandler))
	if config.Environ == nil {
		config.Environ = os.Environ()
	}
	if config.Changed == nil {
		config.Changed = func(Info) {}
	}
	if config.Hosts == nil {
		config.Hosts = host.New(context.Background(), host.Config{})
	}
	config.shells = shellenv.New(config.Environ, config.Adapters(), config.Log)
	return &Manager{
		Config: config, residents: map[string]*resident{}, crowdChanged: make(chan struct{}, 1), reconsidered: make(chan struct{}, 1),
	}
}

// Run picks up the sessions that were awake, and serves until ctx ends. It leaves the CLIs running.
// audiences are named as in Spec.Audience.
func (m *Manager) Run(ctx context.Context, audiences map[string]Audience, hooks ...Hooks) error {
	m.audiences, m.hooks, m.crew = audiences, hooks, supervise.NewCrew(ctx)
	m.Hosts.Receive(m.visit)
	var found []Info
	var left map[string]*reserved
	err := m.DB.View(func(tx *store.Tx) (err error) {
		for _, id := range awake.Keys(tx, "") {
			if info, err := Get(tx, id); err == nil {
				found = append(found, info)
			}
		}
		left, err = leftSpares(tx)
		return err
	})
	if err != nil {
		return err
	}
	group := supervise.NewGroup(ctx, m.Log)
	if m.files, err = tail.NewWatcher(); err != nil {
		m.Log.Warn("cannot watch files, so transcripts are polled", "error", err)
	} else {
		defer m.files.Close()
		group.Go("file watcher", m.files.Run)
	}
	m.mu.Lock()
	m.group, m.reserved = group, left
	for id, waiting := range m.residents {
		m.spawn(id, waiting.inbox)
	}
	for _, info := range found {
		// Its CLI counts against the limit before its actor has said so.
		m.reside(info.ID).presence = presence{bot: info.Bot, live: info.PID != 0 && !info.Adopted()}
	}
	m.mu.Unlock()
	group.Go("record check", m.findDamage)
	group.Go("spares", m.keepSpares)
	group.Wait()
	return nil
}

// Do runs a command, and returns once its effect is on disk. A refusal is a
// texts.Text. Do must not be called inside a transaction.
func (m *Manager) Do(ctx context.Context, id string, command Command) error {
	if _, err := m.Info(id); err != nil {
		return err
	}
	m.mu.Lock()
	r := m.reside(id)
	r.callers++
	m.mu.Unlock()
	next := call{command, make(chan error, 1)}
	select {
	case r.inbox.calls <- next:
	case <-ctx.Done():
	}
	m.mu.Lock()
	r.callers--
	m.mu.Unlock()
	terminal.Nudge(r.inbox.files) // it may have stayed only for us
	select {
	case err := <-next.done:
		return err
	case <-ctx.Done():
		return ctx.Err()
	}
}

// View returns the running turn, or else the latest. Its Turn is empty if the actor has seen none.
func (m *Manager) View(ctx context.Context, id string) (View, error) {
	latest := make(chan View, 1)
	if err := m.Do(ctx, id, inspect(func(c *core) error { latest <- c.latestView(); return nil })); err != nil {
		return View{}, err
	}
	return <-latest, nil
}

// Watch returns a session's pane for a viewer, or ErrAsleep. The CLI is not suspended until release is called.
func (m *Manager) Watch(ctx context.Context, id string) (pane terminal.Pane, release func(), err error) {
	info, err := m.Info(id)
	switch {
	case err != nil:
		return nil, nil, err
	case info.Status == Closed:
		return nil, nil, ErrClosed
	case info.PID == 0:
		return nil, nil, ErrAsleep
	}
	if pane, err = m.findAnyPane(ctx, info); errors.Is(err, terminal.ErrGone) {
		return nil, nil, ErrAsleep
	} else if err != nil {
		return nil, nil, err
	}
	m.mu.Lock()
	defer m.mu.Unlock()
	r := m.reside(id)
	r.viewers++
	return pane, sync.OnceFunc(func() {
		m.mu.Lock()
		defer m.mu.Unlock()
		r.viewers--
		terminal.Nudge(r.inbox.screen)
	}), nil
}

// Check returns the command and the environment with which a bot's CLI is launched,
// or why it cannot be. It needs neither a DB nor Run. The first call waits for the user's shell.
func (m *Manager) Check(bot string) (argv, env []string, err error) {
	profile, err := m.Profile(bot)
	if err != nil {
		return nil, nil, err
	}
	p, err := m.prepare(Info{}, profile, launchJob{})
	if err != nil {
		return nil, nil, err
	}
	return p.argv, p.env.List(), nil
}

// Reconsider has the sessions and the spares take up a change of their Profiles.
func (m *Manager) Reconsider() {
	terminal.Nudge(m.reconsidered)
	m.mu.Lock()
	defer m.mu.Unlock()
	for _, r := range m.residents {
		terminal.Nudge(r.inbox.inputs)
	}
}

// reside returns a session's resident, and starts its actor if it has none. It needs m.mu.
func (m *Manager) reside(id string) *resident {
	r := m.residents[id]
	if r == nil {
		r = &resident{inbox: newInbox()}
		m.residents[id] = r
		if m.group != nil {
			m.spawn(id, r.inbox)
		}
	}
	return r
}

func (m *Manager) spawn(id string, in *inbox) {
	m.group.Go("session "+id, func(ctx context.Context) error { return m.keepActor(ctx, id, in) })
}

func (m *Manager) wake(id string) {
	m.mu.Lock()
	defer m.mu.Unlock()
	terminal.Nudge(m.reside(id).inbox.inputs)
}

// retire lets a dormant actor end, unless something is on its way to it.
func (m *Manager) retire(id string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	if r := m.residents[id]; r.callers > 0 || r.viewers > 0 || len(r.inbox.inputs) > 0 {
		return false
	}
	delete(m.residents, id)
	return true
}

func (m *Manager) watched(id string) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.residents[id].viewers > 0
}

func (m *Manager) audience(name string) Audience {
	if audience := m.audiences[name]; audience != nil {
		return audience
	}
	return absent(name)
}

// absent stands for an Audience that nobody has named. It fails, so that nothing is said to nobody.
type absent string

func (name absent) Prepare(Info, Output) func(*store.Tx) error {
	return func(*store.Tx) error { return errors.New("no audience is called " + string(name)) }
}

func (absent) Show(Info, View) {}
