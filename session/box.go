package session

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"

	"botmux/adapters"
	"botmux/bridge"
)

// pasted is text of ours that may be in the input box, or still on its way there:
// a CLI can take many seconds to draw a long paste, and shows nothing meanwhile.
type pasted struct {
	Token string `json:"token"`
	Text  string `json:"text"`
}

// A pasteNote keeps what was pasted for whichever daemon looks at the box next.
// It is set before the paste, and emptied once the text is known to have left the box.
type pasteNote interface {
	get() pasted
	set(pasted) error
}

// noteFile is a pasteNote in the run directory, so it ends with its CLI.
type noteFile string

func (path noteFile) get() (last pasted) {
	if content, err := os.ReadFile(string(path)); err == nil {
		_ = json.Unmarshal(content, &last) // half written, so the paste never began
	}
	return last
}

func (path noteFile) set(last pasted) error {
	if last.Token == "" {
		return os.RemoveAll(string(path))
	}
	content, err := json.Marshal(last)
	return errors.Join(err, os.MkdirAll(filepath.Dir(string(path)), 0o700), os.WriteFile(string(path), content, 0o600))
}

// notePrompts empties the note once the CLI has recorded its text.
func (d *driver) notePrompts(events []bridge.Event) {
	for _, e := range events {
		if e.Kind == bridge.Prompt || e.Kind == bridge.Joined || e.Kind == bridge.Enqueued {
			if last := d.note.get(); last.Token != "" && strings.Contains(e.Text, last.Token) {
				_ = d.note.set(pasted{}) // a stale note costs only a sweep of the box
			}
		}
	}
}

// personsDraft reports whether the input box has text that is not ours to clear.
func personsDraft(look adapters.Look, last pasted) bool {
	return look.Draft != "" && !ours(look.Draft) && (last.Token == "" || !adapters.ShowsPartOf(look, last.Text))
}

// ours reports whether a draft has a token of ours, and nothing of a person's before our envelope.
func ours(draft string) bool {
	draft = bridge.Squeeze(draft)
	for _, opening := range []string{envelopeOpening, sharedOpening} {
		if at := strings.Index(draft, bridge.Squeeze(opening)+bridge.TokenPrefix); at > 0 && !bridge.HasToken(draft[:at]) {
			return false
		}
	}
	return bridge.HasToken(draft)
}

// newMark returns a few characters that we can paste, and will know again. They do no harm at the end of an envelope.
func newMark() string { return "[" + bridge.NewToken() + "]" }

// unmarked leaves out the marks at the end of a draft, which a daemon may have pasted just before it was killed.
func unmarked(look adapters.Look) adapters.Look {
	for {
		at := strings.LastIndexByte(look.Draft, '[')
		if last := bridge.Squeeze(look.Draft[max(at, 0):]); len(last) != len(newMark()) || !bridge.HasToken(last) || !strings.HasSuffix(last, "]") {
			return look
		}
		look.Draft = strings.TrimSpace(look.Draft[:max(at, 0)])
		look.Folded = adapters.IsFold(look.Draft, "[Pasted ")
	}
}

// holds reports whether the input box shows the whole of text, and nothing else.
func holds(look adapters.Look, text string) bool {
	if look = unmarked(look); look.Folded {
		return true
	}
	const edge = 24
	draft, want := bridge.Squeeze(look.Draft), bridge.Squeeze(text)
	return strings.HasSuffix(draft, want[max(0, len(want)-edge):]) && strings.Index(draft, want[:min(len(want), edge)]) <= 0
}

// stillHolds is holds for a box that a person may have used since our paste.
func stillHolds(look adapters.Look, text string) bool {
	look = unmarked(look)
	return holds(look, text) && (!look.Folded || adapters.FoldFits(look.Draft, text))
}
