package declared

import (
	"cmp"
	"encoding/json"
	"time"

	"botmux/adapters"
	"botmux/bridge"
)

// givenUpAfter is how long a CLI must look ready after a failed call, before it is taken to try no more.
const givenUpAfter = 700 * time.Millisecond

// A reader follows a transcript. It holds back a failed call until the screen tells whether that has ended the turn.
type reader struct {
	*adapters.Follower
	Error string
	wake  func()

	readySince time.Time
	givenUp    bool
}

type cursor struct {
	adapters.Position
	Error string `json:"error,omitempty"`
}

func (t *transcript) open(instance adapters.Instance) *reader {
	var from cursor
	_ = json.Unmarshal(instance.Cursor, &from) // without one, it starts from instance.Started
	if from.Seen.Before(instance.Started) {
		from.Error = "" // of an earlier process
	}
	return &reader{Error: from.Error, wake: instance.Wake, Follower: adapters.Follow(instance, adapters.Transcripts{
		Parse:        t.parse,
		Unterminated: true,
		Candidates:   func() map[string]string { return t.candidates(instance.Env) },
		Locate: func(conversation string) string {
			for _, file := range t.find(instance.Env, conversation) {
				return file.path
			}
			return ""
		},
	}, from.Position)}
}

func (r *reader) see(state adapters.State, now time.Time) {
	if r.Error == "" || state != adapters.Ready {
		r.readySince, r.givenUp = time.Time{}, false
		return
	}
	if r.readySince = cmp.Or(r.readySince, now); now.Sub(r.readySince) >= givenUpAfter {
		r.givenUp = true
		r.wake()
	}
}

func (r *reader) read(want adapters.Want) (batch adapters.Batch, err error) {
	events, more, err := r.Read(want)
	if err != nil {
		return batch, err
	}
	fail := func() {
		if r.Error != "" {
			batch.Events, r.Error = append(batch.Events, bridge.Event{Kind: bridge.Failure, Text: r.Error}), ""
		}
	}
	for _, e := range events {
		switch e.Kind {
		case callError:
			r.Error, r.readySince, r.givenUp = cmp.Or(e.Text, "…"), time.Time{}, false
			continue
		case bridge.Prompt:
			fail()
		case bridge.Said, bridge.ToolCall, bridge.End, bridge.Interrupted, bridge.Failure:
			r.Error = ""
		default:
		}
		batch.Events = append(batch.Events, e)
	}
	if r.givenUp && !more {
		fail()
	}
	batch.More = more
	batch.Cursor, err = json.Marshal(cursor{r.Position, r.Error})
	return batch, err
}
