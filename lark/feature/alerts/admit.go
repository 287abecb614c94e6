package alerts

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"time"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/store"
)

// A job is all that it takes to investigate a delivery.
type job struct {
	ID       string    `json:"id"` // of the delivery
	Received time.Time `json:"received"`
	Webhook  string    `json:"webhook,omitempty"`
	Source   string    `json:"source"`
	// Place is the chat in which a topic is to open, or else a place that has one: a topic, or a session that it Joins.
	Place    outbox.Place `json:"place"`
	Joins    bool         `json:"joins,omitempty"`
	Incident string       `json:"incident,omitempty"`

	// These are the owner's.
	Dir      string   `json:"dir,omitempty"`
	Prompt   string   `json:"prompt,omitempty"`
	Workflow string   `json:"workflow,omitempty"`
	Mention  []string `json:"mention,omitempty"`
	Heading  string   `json:"heading,omitempty"` // replaces the Summary's title on the turn's card
	Guest    bool     `json:"guest,omitempty"`

	// These are the sender's. A trigger has no Kind, since its Prompt is all that it says.
	Summary summary       `json:"summary"`
	Kind    string        `json:"kind,omitempty"`
	Body    string        `json:"body,omitempty"`
	Headers []string      `json:"headers,omitempty"`
	Message *lark.Message `json:"message,omitempty"` // that a listener heard; it stands in for the card
}

// home is where a job's investigations are counted, and its storm's card goes.
func (j job) home() outbox.Place {
	if j.Message != nil {
		return outbox.Place{App: j.Place.App, Chat: j.Place.Chat}
	}
	return j.Place
}

func cardKey(id string) string { return store.Key("alerts", id) }

// An arrival is a job that may yet turn out to need no investigation.
type arrival struct {
	job
	Keys     map[string]time.Duration // by which a retry is known, and for how long
	Resolved bool
	Drop     State // set if it is not wanted
	Why      texts.Text
	Limit    int // of its source, in a storm; 0 is none
}

type seen struct {
	Delivery string    `json:"delivery"`
	Until    time.Time `json:"until"`
}

// An incident is an alert that has fired, and is not yet resolved.
type incident struct {
	Delivery string       `json:"delivery"` // the one that is investigated, which has the card
	Summed   bool         `json:"summed,omitempty"`
	Source   string       `json:"source"`
	Place    outbox.Place `json:"place"`
	Summary  summary      `json:"summary"`
	Count    int          `json:"count"`
	First    time.Time    `json:"first"`
	Last     time.Time    `json:"last"`
	Resolved time.Time    `json:"-"`
}

const (
	// incidentQuiet ends an incident whose sender never says "resolved". It is longer than any usual repeat_interval.
	incidentQuiet = 48 * time.Hour
	// incidentLife ends one before Feishu stops updating its card.
	incidentLife = 13 * 24 * time.Hour
)

func (i incident) open(now time.Time) bool {
	return now.Sub(i.Last) < incidentQuiet && now.Sub(i.First) < incidentLife
}

const (
	deliveries = store.Bucket[Delivery]("alerts-deliveries") // by id, which puts the newest first
	seenKeys   = store.Bucket[seen]("alerts-keys")           // by digest
	incidents  = store.Bucket[incident]("alerts-incidents")  // by digest
)

func newID(tx *store.Tx, now time.Time) string {
	for n := math.MaxInt64 - now.UnixNano(); ; n-- {
		if id := fmt.Sprintf("%016x", n); !deliveries.Has(tx, id) {
			return id
		}
	}
}

func (a *alerts) record(tx *store.Tx, d Delivery) error {
	tx.OnCommit(func() { a.Events.Publish(DeliveryChanged, d.ID) })
	return deliveries.Put(tx, d.ID, d)
}

// amend changes a delivery, unless it has been pruned or set aside.
func (a *alerts) amend(tx *store.Tx, id string, change func(*Delivery)) error {
	d, found, _ := deliveries.Get(tx, id)
	if !found {
		return nil
	}
	change(&d)
	return a.record(tx, d)
}

func (d *Delivery) become(state State, why texts.Text) {
	d.State, d.Note, d.NoteZh = state, why.En, why.Zh
}

// admit decides what comes of an arrival, and stores that with it. So whatever was acknowledged runs, and runs once.
func (a *alerts) admit(tx *store.Tx, in arrival, now time.Time) (d Delivery, err error) {
	if first, repeats := earlier(tx, in.Keys, now); repeats {
		err = a.amend(tx, first.ID, func(d *Delivery) { d.Retries++ })
		first.Duplicate = true
		return first, err
	}
	in.ID, in.Received = newID(tx, now), now
	d = Delivery{
		ID: in.ID, Webhook: in.Webhook, Source: in.Source, Received: now, Title: in.Summary.Title,
		App: in.Place.App, Chat: in.Place.Chat, Root: in.Place.Root,
	}
	for key, life := range in.Keys {
		err = errors.Join(err, seenKeys.Put(tx, key, seen{d.ID, now.Add(life)}))
	}
	known, _, _ := incidents.Get(tx, in.Incident) // after damage, the alert is news again
	if !known.open(now) {
		known = incident{}
	} else if first, _, _ := deliveries.Get(tx, known.Delivery); !known.Summed {
		d.Root, d.Session, d.Run = first.Root, first.Session, first.Run
	}
	var decided error
	switch unreachable := contacts.Reachable(tx, d.App, d.Chat); {
	case in.Resolved && known.Count > 0: // whatever the filters say, or a filter for "firing" would leave every incident open
		d.become(Resolved, texts.Text{})
		decided = a.resolve(tx, in.job, known)
	case in.Drop != "":
		d.become(in.Drop, in.Why)
	case in.Resolved:
		d.become(Ignored, whyNothingOpen)
	case known.Count > 0 && !known.Summed:
		known.Count, known.Last, known.Summary = known.Count+1, now, in.Summary
		d.become(Repeated, whyRepeat.With(known.Count))
		decided = errors.Join(incidents.Put(tx, in.Incident, known), a.Outbox.SetCard(tx, cardKey(known.Delivery), known.Place, a.draw(known)))
	case unreachable != nil:
		d.become(Failed, texts.Of(unreachable))
	default:
		decided = a.start(tx, in, known, &d)
	}
	return d, errors.Join(err, decided, a.record(tx, d))
}

// earlier returns the delivery that has one of the keys. One that failed before any agent saw it may be sent again.
func earlier(tx *store.Tx, keys map[string]time.Duration, now time.Time) (Delivery, bool) {
	for key := range keys {
		if s, found, _ := seenKeys.Get(tx, key); found && now.Before(s.Until) {
			if d, _, _ := deliveries.Get(tx, s.Delivery); d.State != Failed || d.Session != "" {
				d.ID = s.Delivery
				return d, true
			}
		}
	}
	return Delivery{}, false
}

// start begins an investigation or, in a storm, sums the arrival up. known is set for an incident that was summed up before.
func (a *alerts) start(tx *store.Tx, in arrival, known incident, d *Delivery) error {
	allowed, err := spend(tx, in)
	now := incidentOf(in.job)
	now.Count, now.First, now.Summed = known.Count+1, cmp.Or(known.First, now.First), !allowed
	if in.Incident != "" {
		err = errors.Join(err, incidents.Put(tx, in.Incident, now))
	}
	if !allowed {
		d.become(Summed, whySummed)
		return errors.Join(err, a.sum(tx, in.job))
	}
	d.become(Accepted, in.Why)
	return errors.Join(err, a.begin(tx, in.job, now))
}

func incidentOf(j job) incident {
	return incident{Delivery: j.ID, Source: j.Source, Place: j.Place, Summary: j.Summary, Count: 1, First: j.Received, Last: j.Received}
}

// begin posts a job's card, and queues the rest, which must wait for that card's message.
func (a *alerts) begin(tx *store.Tx, j job, shown incident) (err error) {
	if j.Message == nil {
		err = a.Outbox.SetCard(tx, cardKey(j.ID), j.Place, a.draw(shown))
	}
	return errors.Join(err, a.openings.Add(tx, j.ID, j))
}

func (a *alerts) resolve(tx *store.Tx, j job, known incident) error {
	if err := incidents.Delete(tx, j.Incident); err != nil || known.Summed {
		return errors.Join(err, a.amendStorm(tx, known.Place, func(s *storm) { s.resolve(known) }))
	}
	known.Resolved = j.Received
	err := a.Outbox.FinishCard(tx, cardKey(known.Delivery), known.Place, a.draw(known))
	if first, _, _ := deliveries.Get(tx, known.Delivery); first.Root != "" || first.Session != "" { // a card that changes notifies nobody
		topic := outbox.Place{App: first.App, Chat: first.Chat, Root: first.Root}
		err = errors.Join(err, a.Outbox.Say(tx, topic, noticeResolved.With(known.Summary.Title, lasted(known))))
	}
	return err
}
