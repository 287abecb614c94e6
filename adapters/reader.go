package adapters

import (
	"bufio"
	"cmp"
	"context"
	"encoding/json"
	"io"
	"os"
	"strings"

	"botmux/bridge"
	"botmux/bridge/tail"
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

// LastRecord returns the transcript's last line that decodes into a T that matches.
func LastRecord[T any](path string, match func(T) bool) (record T, found bool) {
	_, found, _ = tail.Rewind(path, func(line []byte) bool {
		var candidate T
		if json.Unmarshal(line, &candidate) != nil || !match(candidate) {
			return false
		}
		record = candidate
		return true
	})
	return record, found
}

// FirstRecord decodes a transcript's first line. It is the zero T if there is none yet.
func FirstRecord[T any](path string) (record T) {
	if file, err := os.Open(path); err == nil {
		defer file.Close()
		_ = json.NewDecoder(bufio.NewReader(io.LimitReader(file, tail.MaxLine))).Decode(&record)
	}
	return record
}

// Reason returns the message inside a provider's error, which CLIs often record as JSON within text.
func Reason(text string) string {
	var body struct{ Error struct{ Message string } }
	if start := strings.IndexByte(text, '{'); start >= 0 {
		_ = json.NewDecoder(strings.NewReader(text[start:])).Decode(&body) // or else it is no JSON
	}
	return cmp.Or(body.Error.Message, text)
}
