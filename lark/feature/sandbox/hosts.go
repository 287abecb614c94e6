package sandbox

import (
	"cmp"
	"context"
	"errors"
	"net"
	"slices"
	"sync"
	"time"

	"botmux/assets/texts"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/rights"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
)

// Hosts asks operators about each host that a confined session wants to reach. It is for the list in main.go.
var Hosts = command.Feature{New: newHosts}

const (
	hostQuestions = store.Bucket[hostQuestion]("sandbox-host-questions") // by session and host
	hostsAllowed  = store.Bucket[time.Time]("sandbox-hosts-allowed")     // for all sessions, by app and host: since when

	// mostOpenHosts is how many of a session's cards may wait at once, so that an agent cannot flood the chat.
	mostOpenHosts = 8
	// hostCardLife is as long as a card's buttons work.
	hostCardLife = 14 * 24 * time.Hour
)

// hostVerdict is an operator's answer. It is empty until there is one.
type hostVerdict string

const (
	hostForSession hostVerdict = "session"
	hostAlways     hostVerdict = "always"
	hostDenied     hostVerdict = "deny"
)

// hostQuestion is whether one session may reach one host, on any port.
type hostQuestion struct {
	Session string       `json:"session"`
	Title   string       `json:"title,omitempty"` // of a session that has no topic
	Host    string       `json:"host"`
	Port    string       `json:"port"` // of the first request
	Place   outbox.Place `json:"place"`
	Owner   string       `json:"owner,omitempty"` // who is mentioned
	Asked   time.Time    `json:"asked"`
	Verdict hostVerdict  `json:"verdict,omitempty"`
	By      string       `json:"by,omitempty"`
}

func (q hostQuestion) key() string { return store.Key(q.Session, q.Host) }

func (q hostQuestion) cardKey() string {
	return "sandbox-host/" + q.Session + "/" + q.Host + "/" + q.Asked.UTC().Format(time.RFC3339Nano)
}

// gatekeeper implements session.Gatekeeper.
type gatekeeper struct {
	command.Env

	mu      sync.Mutex
	changed chan struct{} // closed and replaced at each decision
}

func newHosts(env command.Env) command.Parts {
	g := &gatekeeper{Env: env, changed: make(chan struct{})}
	return command.Parts{
		Commands: []command.Command{
			{Name: "/sandbox hosts", Help: hostsHelp, Right: route.Operate, Run: g.list},
			{Name: "/sandbox forget", Usage: hostUsage, Help: hostForgetHelp, Right: route.Operate, Run: g.forget},
		},
		Buttons:    []command.Button{{Name: hostButton, Right: route.Operate, Run: g.decide}},
		Gatekeeper: g,
		Prune:      env.InTransaction(g.prune),
	}
}

func (g *gatekeeper) next() <-chan struct{} {
	g.mu.Lock()
	defer g.mu.Unlock()
	return g.changed
}

func (g *gatekeeper) announce() {
	g.mu.Lock()
	defer g.mu.Unlock()
	close(g.changed)
	g.changed = make(chan struct{})
}

// AllowHost answers from what is stored, and otherwise waits for an operator.
func (g *gatekeeper) AllowHost(ctx context.Context, info session.Info, target string) bool {
	host, port, err := net.SplitHostPort(target)
	for err == nil {
		changed := g.next()
		var verdict hostVerdict
		err = g.DB.Update(func(tx *store.Tx) (err error) {
			verdict, err = g.consult(tx, info, host, port)
			return err
		})
		if err == nil && verdict != "" {
			return verdict != hostDenied
		}
		if err == nil {
			select {
			case <-changed:
			case <-ctx.Done():
				return false
			}
		}
	}
	g.Log.Error("cannot ask about a host", "session", info.ID, "error", err)
	return false
}

// consult returns the verdict on a host. Unless there is one or a card waits for it, it posts that card.
func (g *gatekeeper) consult(tx *store.Tx, info session.Info, host, port string) (hostVerdict, error) {
	q, found, err := hostQuestions.Get(tx, store.Key(info.ID, host))
	switch {
	case err != nil || q.Verdict != "":
		return q.Verdict, err
	case hostsAllowed.Has(tx, store.Key(info.Bot, host)):
		return hostAlways, nil
	case found:
		return "", nil
	}
	earlier, err := hostQuestions.Values(tx, store.Key(info.ID, ""))
	if open := slices.DeleteFunc(earlier, func(q hostQuestion) bool { return q.Verdict != "" }); err != nil || len(open) >= mostOpenHosts {
		return "", err // it gets its card once another is decided
	}
	bot, _ := g.Bots.Bot(info.Bot)
	place, placed, placeErr := topic.PlaceOf(tx, info.ID)
	access, err := rights.Access(tx, bot, place.Chat)
	if err = cmp.Or(placeErr, err); err != nil || len(access.Operators) == 0 {
		return hostDenied, err
	}
	q = hostQuestion{Session: info.ID, Host: host, Port: port, Place: place, Owner: cmp.Or(access.Owner, access.Operators[0]), Asked: time.Now()}
	if !placed { // a workflow's step
		q.Place, q.Title = outbox.Place{App: info.Bot, User: q.Owner}, info.Title
	}
	return "", g.save(tx, q)
}

func (g *gatekeeper) save(tx *store.Tx, q hostQuestion) error {
	bot, _ := g.Bots.Bot(q.Place.App)
	return errors.Join(hostQuestions.Put(tx, q.key(), q), g.Outbox.SetCard(tx, q.cardKey(), q.Place, q.card(bot.Lang)))
}

// drop forgets a question, so that the next request for its host raises a new card.
func (g *gatekeeper) drop(tx *store.Tx, q hostQuestion, why texts.Text) error {
	tx.OnCommit(g.announce)
	return errors.Join(hostQuestions.Delete(tx, q.key()), g.Outbox.RetireCard(tx, q.cardKey(), why))
}

// decide takes a click. The card names its session in an argument, so it still works after the session has moved.
func (g *gatekeeper) decide(_ context.Context, call *command.Call) (texts.Text, error) {
	verdict, host := hostVerdict(call.Action.Args[argVerdict]), call.Action.Args[argHost]
	deed, known := map[hostVerdict]string{hostForSession: "allow host", hostAlways: "allow host always", hostDenied: "deny host"}[verdict]
	return hostOutcome(verdict), call.Commit(func(tx *store.Tx) error {
		q, found, err := hostQuestions.Get(tx, store.Key(call.Action.Args[argHostSession], host))
		if !known || !found || q.Place.App != call.Bot.AppID {
			return cmp.Or(err, error(texts.CardOutOfDate))
		}
		if q.Verdict != "" && q.Verdict != hostDenied {
			return texts.RequestOver
		}
		if call.Session, err = session.Get(tx, q.Session); err != nil || call.Session.Status == session.Closed {
			return texts.CardOutOfDate
		}
		call.Place, call.Deed.Action, call.Deed.Subject = q.Place, deed, host
		settled := []hostQuestion{q}
		if verdict == hostAlways {
			waiting, listErr := questionsAbout(tx, call.Bot.AppID, host)
			settled = append(settled, slices.DeleteFunc(waiting, func(other hostQuestion) bool { return other.Verdict != "" })...)
			err = errors.Join(listErr, hostsAllowed.Put(tx, store.Key(call.Bot.AppID, host), time.Now()))
		}
		for _, q := range settled {
			q.Verdict, q.By = verdict, call.Sender.ID
			err = errors.Join(err, g.save(tx, q))
		}
		tx.OnCommit(g.announce)
		return err
	})
}

// questionsAbout returns what the sessions of a bot have asked about a host.
func questionsAbout(tx *store.Tx, app, host string) ([]hostQuestion, error) {
	all, err := hostQuestions.Values(tx, "")
	return slices.DeleteFunc(all, func(q hostQuestion) bool { return q.Place.App != app || q.Host != host }), err
}

// prune forgets the questions of sessions that are gone, and those that nobody can answer any more.
func (g *gatekeeper) prune(tx *store.Tx, now time.Time) error {
	all, err := hostQuestions.Values(tx, "")
	for _, q := range all {
		info, missing := session.Get(tx, q.Session)
		switch {
		case q.Verdict == "" && (missing != nil || info.Status == session.Closed || now.Sub(q.Asked) > hostCardLife):
			err = errors.Join(err, g.drop(tx, q, texts.CardOutOfDate))
		case errors.Is(missing, session.ErrNotFound):
			err = errors.Join(err, hostQuestions.Delete(tx, q.key()))
		}
	}
	return err
}
