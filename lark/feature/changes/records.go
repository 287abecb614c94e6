package changes

import (
	"errors"
	"slices"
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session/git"
	"botmux/store"
)

// All keys begin with the session. One that never worked in a repository has no record.
const (
	histories = store.Bucket[history]("changes-histories")
	turns     = store.Bucket[turn]("changes-turns") // by session and the turn's id
	ledger    = store.Bucket[edit]("changes-edits") // by session, in order
)

// history is where a session stands.
type history struct {
	Count    int       `json:"count"`              // of the turns that have ended
	Cleared  int       `json:"cleared,omitempty"`  // so many of them lost their snapshots when the session was closed
	Checkout string    `json:"checkout,omitempty"` // the site of the latest turn
	Ended    time.Time `json:"ended,omitzero"`     // when the latest turn did
	Open     []opening `json:"open,omitempty"`
	Untold   []news    `json:"untold,omitempty"`
}

// An opening is a turn that has begun, or whose prompt is about to be typed.
type opening struct {
	ID       string     `json:"id"`
	Dir      string     `json:"dir"` // the session's Where, at the time
	Started  time.Time  `json:"started"`
	Ahead    bool       `json:"ahead,omitempty"` // typed while another ran, so it begins where that one ends
	Missing  texts.Text `json:"missing,omitzero"`
	git.Turn `json:"snapshots"`
}

func (h *history) opening(id string) *opening {
	if i := slices.IndexFunc(h.Open, func(o opening) bool { return o.ID == id }); i >= 0 {
		return &h.Open[i]
	}
	return nil
}

// running returns the turn that has its first snapshot and lacks its second.
func (h *history) running() *opening {
	if i := slices.IndexFunc(h.Open, func(o opening) bool { return o.Before != "" && o.After == "" }); i >= 0 {
		return &h.Open[i]
	}
	return nil
}

// news is what the agent has yet to hear.
type news struct {
	Text string `json:"text"`
	With string `json:"with,omitempty"` // the turn whose prompt carries it
}

// A turn has ended, and either changed files or has no snapshots to tell.
type turn struct {
	ID       string        `json:"id"`
	Number   int           `json:"number"`
	Dir      string        `json:"dir"`
	Sender   bridge.Sender `json:"sender,omitzero"`
	Missing  texts.Text    `json:"missing,omitzero"` // why it has no snapshots
	Figures  texts.Text    `json:"figures,omitzero"`
	Doubts   doubts        `json:"doubts,omitzero"`
	Undone   time.Time     `json:"undone,omitzero"`    // when /undo dealt with it
	Reverted []string      `json:"reverted,omitempty"` // the files that were restored then
	git.Turn `json:"snapshots"`
}

func (t turn) missing() bool { return t.Missing != texts.Text{} }

// An edit is one thing that the topic did to a checkout: a turn, an undo or a redo. Together they are its whole change.
type edit struct {
	Checkout  string   `json:"checkout"` // its site
	Number    int      `json:"number"`   // of the turn
	Strangers []string `json:"strangers,omitempty"`
	Committed bool     `json:"committed,omitempty"`
	git.Turn  `json:"snapshots"`
}

// in is also true of a turn that ran out of time before its checkout was found.
func (e edit) in(repo checkout) bool { return e.Checkout == repo.site() || e.Checkout == "" }

func appendEdit(tx *store.Tx, id string, e edit) error {
	sequence, err := ledger.Sequence(tx)
	return errors.Join(err, ledger.Put(tx, store.Key(id, sequence), e))
}

// amend changes a session's history.
func amend(tx *store.Tx, id string, change func(*history)) error {
	h, _, _ := histories.Get(tx, id) // after damage it begins anew
	change(&h)
	return histories.Put(tx, id, h)
}

// tell has the agent hear of something with its next message.
func tell(tx *store.Tx, id, text string) error {
	const most = 20
	return amend(tx, id, func(h *history) {
		h.Untold = append(h.Untold[max(0, len(h.Untold)-most+1):], news{Text: text})
	})
}

// turnsOf lists a session's turns, oldest first.
func (c *changes) turnsOf(id string) ([]turn, error) {
	all, err := store.Read(c.DB, func(tx *store.Tx) ([]turn, error) { return turns.Values(tx, store.Key(id, "")) })
	slices.SortFunc(all, func(a, b turn) int { return a.Number - b.Number })
	return all, err
}

func dropAll[T any](tx *store.Tx, bucket store.Bucket[T], id string) (err error) {
	for _, key := range bucket.Keys(tx, store.Key(id, "")) {
		err = errors.Join(err, bucket.Delete(tx, key))
	}
	return err
}
