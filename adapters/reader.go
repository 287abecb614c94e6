package adapters

import (
	"context"
	"encoding/json"

	"botmux/bridge"
)

// A Reader is the Read and Close of a Conn whose events all come from a transcript.
type Reader struct {
	*Follower
	refine Refine
	mark   string
}

// Refine amends an event, or drops it, in the light of a mark that an earlier
// event left. The mark is part of the cursor.
type Refine func(e *bridge.Event, mark *string) (keep bool)

type readerCursor struct {
	Position
	Mark string `json:"mark,omitempty"`
}

// NewReader goes on from the instance's cursor. refine may be nil.
func NewReader(instance Instance, source Transcripts, refine Refine) *Reader {
	var from readerCursor
	_ = json.Unmarshal(instance.Cursor, &from) // without one, it starts from instance.Started
	return &Reader{Follower: Follow(instance, source, from.Position), refine: refine, mark: from.Mark}
}

// Read returns the transcript's next events.
func (r *Reader) Read(_ context.Context, want Want) (Batch, error) {
	events, more, err := r.Follower.Read(want)
	if err != nil {
		return Batch{}, err
	}
	batch := Batch{More: more}
	for _, e := range events {
		if r.refine == nil || r.refine(&e, &r.mark) {
			batch.Events = append(batch.Events, e)
		}
	}
	batch.Cursor, err = json.Marshal(readerCursor{r.Position, r.mark})
	return batch, err
}
