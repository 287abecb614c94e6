// Package sim is a local Feishu: the long connection, the calls that botmux
// makes, and people who write and click. It is strict, and where the platform's
// documents disagree it takes the stricter reading. It shares no code with our
// Feishu client, so that it cannot share its mistakes.
//
// Tests use it through package simtest.
package sim

import (
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"sync"
	"time"
)

// Rules are the platform's switches. Change them with [Server.Configure].
type Rules struct {
	AckDeadline time.Duration // for an event's ack and for the answer to a click
	RateLimits  bool          // enforce the per-chat, per-message and per-API rates
	Audit       bool          // reject email addresses and phone numbers
	Quota       int           // the month's metered calls; 0 is unlimited
	// ForwardDownloads serves a merged forward's files under its own id, as some tenants do.
	ForwardDownloads bool
	// DMsByChatOnly refuses a DM that is addressed to a person, as some tenants do.
	DMsByChatOnly bool
	// SubmitsNameOnly leaves the button's value out of a form's callback, as some clients do.
	SubmitsNameOnly bool
	// ClickSettles is how long after a click's answer an update of its card is accepted, and then undone.
	ClickSettles time.Duration
	// MobilePrefix is how a Chinese mobile number that was looked up comes back: after "", "86" or "+86".
	MobilePrefix string

	DropOffline bool // never redeliver an event that found its app offline
	SplitBytes  int  // split events into frames of this size; 0 sends them whole
	HalfOpen    bool // keep connections open, but neither push nor answer pings
	Refuse      int  // refuse handshakes with this Handshake-Status, 403 or 514

	// What clients are told, in seconds.
	PingInterval, ReconnectInterval, ReconnectNonce int
}

// Server is one tenant. It serves the open platform's and the accounts host's paths.
type Server struct {
	mux *http.ServeMux

	mu       sync.Mutex
	rules    Rules
	skew     time.Duration
	changed  chan struct{}
	closed   bool
	mistakes []string
	issued   map[string]int // ids, by prefix

	accounts []*Account
	apps     map[string]*App
	tokens   map[string]*token
	chats    []*Chat
	uploads  map[string]*Resource

	messages []*Message // oldest first
	byID     map[string]*Message
	threads  map[string][]*Message
	revision int
	uuids    map[string]receipt
	clicking map[string]int       // message id -> clicks that await their answer
	clicked  map[string]time.Time // message id -> when the last was answered

	pushes map[string]*push // not yet acknowledged, by transport id
	calls  []Call
	faults []*Fault
	rates  map[string][]time.Time
	used   int

	registrations []*registration
	larkAccounts  bool // Lark's accounts host is served apart
}

// New returns an empty tenant with the live service's timings.
func New() *Server {
	s := &Server{
		mux:      http.NewServeMux(),
		rules:    Rules{AckDeadline: 3 * time.Second, PingInterval: 90, ReconnectInterval: 90, ReconnectNonce: 25},
		changed:  make(chan struct{}),
		issued:   map[string]int{},
		apps:     map[string]*App{},
		tokens:   map[string]*token{},
		uploads:  map[string]*Resource{},
		byID:     map[string]*Message{},
		threads:  map[string][]*Message{},
		uuids:    map[string]receipt{},
		clicking: map[string]int{},
		clicked:  map[string]time.Time{},
		pushes:   map[string]*push{},
		rates:    map[string][]time.Time{},
	}
	for _, e := range s.endpoints() {
		s.mux.HandleFunc(e.pattern, func(w http.ResponseWriter, r *http.Request) { s.serveCall(w, r, e) })
	}
	s.mux.HandleFunc("GET /ws/v2", s.serveConnection)
	s.mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		defer s.edit()()
		http.Error(w, s.mistake("endpoint %s %s", r.Method, r.URL.Path).Msg, http.StatusNotFound)
	})
	return s
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Close ends all connections, stalls and redeliveries.
func (s *Server) Close() {
	defer s.edit()()
	s.closed = true
	for _, p := range s.pushes {
		s.forget(p)
	}
	for _, app := range s.apps {
		app.hangUp()
	}
}

// Configure changes the rules.
func (s *Server) Configure(change func(*Rules)) {
	defer s.edit()()
	change(&s.rules)
}

// Advance moves the platform's clock ahead: tokens, uuids, cards and rate
// windows age, and the redeliveries that fall due are pushed.
func (s *Server) Advance(d time.Duration) {
	defer s.edit()()
	s.skew += d
	for _, p := range s.pushes {
		if !p.due.IsZero() {
			s.retryAt(p, p.due)
		}
	}
}

// Changed returns a channel that is closed at the next change of any state.
func (s *Server) Changed() <-chan struct{} {
	defer s.view()()
	return s.changed
}

// Mistakes lists the endpoints, parameters and card tags that a client used
// and the simulator does not know.
func (s *Server) Mistakes() []string {
	defer s.view()()
	return slices.Clone(s.mistakes)
}

func (s *Server) mistake(format string, args ...any) *Error {
	text := "the simulator does not know the " + fmt.Sprintf(format, args...)
	s.mistakes = append(s.mistakes, text)
	return refuse(codeInvalidField, "%s", text)
}

// view locks the server and returns the unlock.
func (s *Server) view() func() {
	s.mu.Lock()
	return s.mu.Unlock
}

// edit is view for writers: its unlock wakes those who wait for a change.
func (s *Server) edit() func() {
	s.mu.Lock()
	return func() {
		close(s.changed)
		s.changed = make(chan struct{})
		s.mu.Unlock()
	}
}

func (s *Server) now() time.Time { return time.Now().Add(s.skew) }

// object is a JSON object.
type object = map[string]any

// encode is for values that are built here, which always marshal.
func encode(v any) string {
	data, err := json.Marshal(v)
	if err != nil {
		panic(err)
	}
	return string(data)
}

// field returns the value at a path of keys, or T's zero value.
func field[T any](v any, path ...string) T {
	for _, key := range path {
		parent, _ := v.(object)
		v = parent[key]
	}
	value, _ := v.(T)
	return value
}

// setIf leaves empty strings out of o, as the platform does.
func setIf(o object, key, value string) {
	if value != "" {
		o[key] = value
	}
}

// nextID repeats for tenants that are built in the same order, so that data stored against one fits another.
func (s *Server) nextID(prefix string) string {
	s.issued[prefix]++
	return fmt.Sprintf("%s%.8x", prefix, sha256.Sum256(fmt.Append(nil, prefix, s.issued[prefix])))
}

func newID(prefix string) string {
	var b [8]byte
	rand.Read(b[:])
	return prefix + hex.EncodeToString(b[:])
}
