package bot

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"botmux/lark"
	"botmux/session/backoff"
	"botmux/store"
	"botmux/terminal"
)

// Status is how a bot is doing.
type Status struct {
	Self       lark.Person // empty until it has connected once
	Connected  bool
	Down       error // why it is not connected; nil during the first attempt
	Failed     bool  // Down will last until somebody mends its cause
	Warnings   []string
	Calls      int // this month, of those that count against the tenant's quota
	QuotaSpent bool
	Checking   bool // its identity and scopes have yet to be asked for
}

// Status reports on a configured bot.
func (s *Set) Status(app string) (Status, bool) {
	b := s.bot(app)
	if b == nil {
		return Status{}, false
	}
	status := b.health.status()
	status.Self, status.Checking = b.identity(), !b.checked.Load()
	if waiting, cause := s.Outbox.Stuck(app); waiting > 0 {
		status.Warnings = append(status.Warnings, fmt.Sprintf("messages that wait to be delivered: %d; they go out once this is mended: %v", waiting, cause))
	}
	return status, true
}

// The subjects of warnings. Each is also its warning's first words.
const (
	storing       = "new messages are refused, since they cannot be stored"
	identifying   = "the bot's own id"
	scopes        = "scopes"
	subscriptions = "events and callbacks over the long connection"
	publishing    = "the app's version"
	resolving     = "allowedUsers"
	backfilling   = "the search for missed messages"
	quota         = "the tenant's monthly API quota is spent, so nothing can be sent until the 1st or an upgrade"
)

var errNoOperator = errors.New("it names nobody, so nobody operates this bot; the log shows the id of whoever writes to it")

// usage holds, by app, the count of this month's metered calls.
const usage = store.Bucket[monthly]("api-calls")

type monthly struct {
	Month string `json:"month"`
	Calls int    `json:"calls"`
}

// saveUsageAfter keeps the count from costing a write per call.
const saveUsageAfter = time.Minute

type health struct {
	db      *store.DB
	app     string
	log     *slog.Logger
	counted chan struct{}
	saving  sync.Mutex // makes the stored and the unsaved count add up

	mu        sync.Mutex
	connected bool
	down      error
	warnings  map[string]string
	unsaved   int
}

func newHealth(db *store.DB, app string, log *slog.Logger) *health {
	return &health{db: db, app: app, log: log, counted: make(chan struct{}, 1), warnings: map[string]string{}}
}

func (h *health) link(down error) {
	if lark.KindOf(down) == lark.BadCredentials {
		down = fmt.Errorf("the app id or secret is wrong; check larkAppId, larkAppSecret and brand: %w", down)
	}
	h.mu.Lock()
	defer h.mu.Unlock()
	switch {
	case down == nil:
		h.log.Info("connected")
	case h.down == nil || lark.KindOf(h.down) != lark.KindOf(down):
		h.log.Warn("not connected; will keep trying", "error", down)
	}
	h.connected, h.down = down == nil, down
}

// warn sets the warning about a subject, or with a nil err clears it. Only a new one is logged.
func (h *health) warn(subject string, err error) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if err == nil {
		delete(h.warnings, subject)
		return
	}
	if h.warnings[subject] == "" {
		h.log.Warn(subject, "error", err)
	}
	h.warnings[subject] = subject + ": " + err.Error()
}

func (h *health) called(call lark.Call) {
	refused := "the app is not allowed " + call.API
	switch {
	case call.Err == nil:
		h.warn(refused, nil)
		if call.Metered {
			h.warn(quota, nil)
		}
	case call.Err.Kind == lark.NoPermission:
		h.warn(refused, errors.New(call.Err.Msg))
	case call.Err.Kind == lark.QuotaSpent:
		h.warn(quota, call.Err)
		return
	}
	if call.Metered {
		h.mu.Lock()
		defer h.mu.Unlock()
		h.unsaved++
		terminal.Nudge(h.counted)
	}
}

func (h *health) run(ctx context.Context) {
	for ctx.Err() == nil {
		select {
		case <-ctx.Done():
		case <-h.counted:
			backoff.Sleep(ctx, saveUsageAfter)
		}
		if err := h.saveUsage(); err != nil {
			h.log.Warn("cannot store the count of API calls", "error", err)
		}
	}
}

func thisMonth() string { return time.Now().Format("2006-01") }

func (h *health) stored() monthly {
	month := thisMonth()
	if count, _, _ := usage.Load(h.db, h.app); count.Month == month {
		return count
	}
	return monthly{Month: month}
}

func (h *health) saveUsage() error {
	h.saving.Lock()
	defer h.saving.Unlock()
	h.mu.Lock()
	calls := h.unsaved
	h.unsaved = 0
	h.mu.Unlock()
	if calls == 0 {
		return nil
	}
	count := h.stored()
	count.Calls += calls
	return usage.Save(h.db, h.app, count)
}

func (h *health) status() Status {
	h.saving.Lock()
	defer h.saving.Unlock()
	calls := h.stored().Calls
	h.mu.Lock()
	defer h.mu.Unlock()
	return Status{
		Connected: h.connected, Down: h.down, Failed: h.down != nil && !lark.Retryable(h.down),
		Warnings: slices.Sorted(maps.Values(h.warnings)), Calls: calls + h.unsaved, QuotaSpent: h.warnings[quota] != "",
	}
}
