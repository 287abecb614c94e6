package adapters

import (
	"bytes"
	"encoding/json"
	"os"
	"slices"
	"time"

	"botmux/bridge"
	"botmux/bridge/tail"
)

// Transcripts describes the line-by-line transcripts of one Instance.
type Transcripts struct {
	// Parse returns the events in one line. It keeps no state, and ignores what it does not know.
	Parse func(line []byte) []bridge.Event
	// Locate returns a conversation's file, or "" if it cannot be named yet.
	Locate func(conversation string) string
	// Candidates maps the files into which this process could have moved to their conversations.
	Candidates func() map[string]string
	// Process, if set, returns the conversation that the process itself names or
	// holds open, and since when if that is known.
	Process func() (conversation string, since time.Time)
	// Alone, if set, reports that no other process could write a candidate.
	Alone func() bool
	// Unterminated means that the last record may have no line end yet.
	Unterminated bool
}

// Position is how far a Follower has come. It belongs in the Conn's cursor.
type Position struct {
	bridge.Binding
	Path   string `json:"path,omitempty"`
	Offset int64  `json:"offset,omitempty"`
	// Since separates history from news in a file that has yet to be found.
	Since time.Time `json:"since,omitzero"`
	// Seen is the time of the newest event so far.
	Seen time.Time `json:"seen,omitzero"`
	// Stated are the moves that the CLI has announced and the Follower has yet to make.
	Stated []Statement `json:"stated,omitempty"`
}

// Statement is the CLI's own word that it has been in a conversation since At.
type Statement struct {
	Conversation string    `json:"conversation"`
	At           time.Time `json:"at"`
}

// searchAfter is how long a typed message may stay unseen before other transcripts are searched for it.
const searchAfter = time.Second

// A Follower reads a conversation's transcript, and moves on when the CLI does:
// it drains the old file first, and never replays the new one's history.
type Follower struct {
	Position
	source   Transcripts
	instance Instance
	recap    bool   // start at the last prompt, to show what an adopted CLI was doing
	unborn   string // a conversation that was found to have no file yet
	watched  string
	unwatch  func()
}

// Follow returns a Follower that goes on from a stored position, which may be empty.
func Follow(instance Instance, source Transcripts, from Position) *Follower {
	f := &Follower{Position: from, source: source, instance: instance, unwatch: func() {}}
	if instance.Cursor == nil || from.Conversation != instance.Conversation {
		f.Position = Position{Binding: bridge.Binding{Conversation: instance.Conversation}, Since: instance.Started, Seen: instance.Started}
	}
	if f.Seen.Before(instance.Started) {
		// Whatever was added between two of our processes was somebody else's conversation.
		f.Path, f.Since, f.Seen = "", instance.Started, instance.Started
	}
	f.recap = instance.Adopted && f.Path == "" && f.Since.Equal(instance.Started)
	return f
}

// Read returns the next events, and whether there are more already.
func (f *Follower) Read(want Want) (events []bridge.Event, more bool, err error) {
	// The evidence is taken first: if it shows a move, the old file was complete by then.
	evidence, since := f.processEvidence()
	if events, more, err = f.drain(); more || err != nil {
		return events, more, err
	}
	offset := int64(-1)
	lost := f.Offset == 0 && (evidence.Process == "" || evidence.Process != f.Conversation)
	switch {
	case len(f.Stated) > 0:
		evidence.Stated, since = f.Stated[0].Conversation, f.Stated[0].At
		f.Stated = f.Stated[1:]
	case len(events) > 0:
	case len(want.Tokens) > 0 && (lost || time.Since(want.Since) > searchAfter):
		evidence.Token, offset = f.search(want)
	case f.source.Alone != nil && (want.Unexplained || f.recap && f.Conversation == ""):
		evidence.Newest, evidence.Alone = f.newest(), f.source.Alone()
	}
	before := f.Conversation
	if f.Binding = f.Next(evidence); f.Conversation == before {
		return events, len(f.Stated) > 0, nil
	}
	f.Path, f.Offset, f.Since = "", 0, f.Seen
	if since.After(f.Seen) && !f.recap {
		f.Since = since
	}
	if evidence.Token != "" {
		f.Path, f.Offset, f.recap = f.source.Locate(f.Conversation), offset, false
	}
	return append(events, bridge.Event{Kind: bridge.Rotated, ID: f.Conversation}), true, nil
}

// Close stops watching the transcript.
func (f *Follower) Close() { f.unwatch() }

func (f *Follower) processEvidence() (evidence bridge.Evidence, since time.Time) {
	if f.source.Process != nil {
		evidence.Process, since = f.source.Process()
	}
	return evidence, since
}

func (f *Follower) drain() (events []bridge.Event, more bool, err error) {
	if f.Path == "" {
		if err := f.enter(); err != nil || f.Path == "" {
			return nil, false, err
		}
	}
	if f.watched == f.Path && tail.EndsAt(f.Path, f.Offset) {
		return nil, false, nil
	}
	f.relocate()
	f.watch(f.Path)
	parse := func(line []byte) { events = append(events, f.source.Parse(line)...) }
	f.Offset, more, err = tail.Read(f.Path, f.Offset, parse)
	if rest := f.unterminated(f.Path, f.Offset); rest != nil && !more {
		f.Offset += int64(len(rest))
		parse(rest)
	}
	for _, e := range events {
		if e.At.After(f.Seen) {
			f.Seen = e.At
		}
	}
	if len(events) > 0 {
		return events, more || err != nil, nil // the offset has moved, so these must not be dropped
	}
	return nil, more, err
}

// relocate follows a file that the CLI has moved, as it may when the agent enters a worktree.
func (f *Follower) relocate() {
	if _, err := os.Stat(f.Path); err == nil {
		return
	}
	path := f.source.Locate(f.Conversation)
	// A copy that is still being made does not reach our offset yet.
	if info, err := os.Stat(path); err == nil && info.Size() >= f.Offset {
		f.Path = path
	}
}

// unterminated returns the rest of a file if that is one whole record: no part of a JSON object is itself valid.
func (f *Follower) unterminated(path string, offset int64) []byte {
	if !f.source.Unterminated {
		return nil
	}
	if rest := tail.Rest(path, offset); bytes.HasSuffix(rest, []byte("}")) && json.Valid(rest) {
		return rest
	}
	return nil
}

// enter finds the conversation's file, and where the news in it begins.
func (f *Follower) enter() error {
	if f.Conversation == "" {
		return nil
	}
	path := f.source.Locate(f.Conversation)
	if path != "" {
		f.watch(path)
	}
	if _, err := os.Stat(path); err != nil {
		f.unborn = f.Conversation
		return nil // many CLIs create the file only with the first prompt
	}
	span, _, err := tail.Rewind(path, f.isHistory)
	if err != nil {
		return err
	}
	f.Path, f.Offset = path, span.End
	if f.recap {
		f.Offset, f.recap = span.Start, false
	} else if f.source.Unterminated {
		whole, _, _ := tail.Rewind(path, func([]byte) bool { return true })
		if rest := f.unterminated(path, whole.End); f.isHistory(rest) {
			f.Offset = whole.End + int64(len(rest))
		}
	}
	return nil
}

// isHistory takes an event with no time for history, unless we saw its file appear. If it was ours, search finds it.
func (f *Follower) isHistory(line []byte) bool {
	since := f.Since.Truncate(time.Millisecond)
	return slices.ContainsFunc(f.source.Parse(line), func(e bridge.Event) bool {
		old := e.At.Before(since) && (!e.At.IsZero() || f.unborn != f.Conversation)
		return old && (!f.recap || e.Kind == bridge.Prompt)
	})
}

func (f *Follower) watch(path string) {
	if path != f.watched {
		f.unwatch()
		f.watched, f.unwatch = path, f.instance.Files.Watch(path, f.instance.Wake)
	}
}

// search looks for the prompt that holds the oldest awaited token.
func (f *Follower) search(want Want) (conversation string, offset int64) {
	// File times are coarse, and a message is pasted a little before it counts as typed.
	since := want.Since.Add(-time.Minute)
	for path, candidate := range f.source.Candidates() {
		if info, err := os.Stat(path); err != nil || info.ModTime().Before(since) {
			continue
		}
		ours := false
		span, _, _ := tail.Rewind(path, func(line []byte) bool {
			events := f.source.Parse(line)
			ours = slices.ContainsFunc(events, func(e bridge.Event) bool {
				return e.Receives(want.Tokens[0])
			})
			return ours || len(events) > 0 && !events[0].At.IsZero() && events[0].At.Before(since)
		})
		if !ours {
			continue
		}
		if candidate == f.Conversation && (f.Path != path || span.Start < f.Offset) {
			f.Path, f.Offset = path, span.Start
			f.instance.Wake()
		}
		return candidate, span.Start
	}
	return "", 0
}

func (f *Follower) newest() (conversation string) {
	var latest time.Time
	if !f.recap {
		latest = f.Seen
	}
	for path, candidate := range f.source.Candidates() {
		if info, err := os.Stat(path); err == nil && info.ModTime().After(latest) {
			conversation, latest = candidate, info.ModTime()
		}
	}
	return conversation
}
