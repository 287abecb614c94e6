package bridge

import (
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strings"
	"time"
	"unicode/utf8"
)

// NothingToSend is the final text by which an agent stays silent.
const NothingToSend = "BOTMUX_NOTHING_TO_SEND"

// What a turn keeps for display is bounded, so that a checkpoint costs the same however long the turn runs.
const (
	maxShown  = 8 << 10
	maxSteps  = 40
	maxDetail = 200
	maxPrompt = 500
)

// Turn is one stretch of the CLI's work, from a prompt to its end.
type Turn struct {
	ID      string    `json:"id"`
	Started time.Time `json:"started"`
	Local   bool      `json:"local,omitempty"`  // begun in the terminal
	Prompt  string    `json:"prompt,omitempty"` // what was typed there
	// Gathering holds while the CLI is still taking prompts from its queue into this turn.
	Gathering bool     `json:"gathering,omitempty"`
	Narration string   `json:"narration,omitempty"` // the text between tool calls
	Reply     []string `json:"reply,omitempty"`     // the blocks since the last tool call
	Steps     []Step   `json:"steps,omitempty"`
	Earlier   int      `json:"earlier,omitempty"` // steps dropped from the front
	Sent      []string `json:"sent,omitempty"`    // digests of what the agent has sent itself
	Dialog    string   `json:"dialog,omitempty"`  // what a slash command showed in a dialog that botmux has closed
	Retry     Retry    `json:"retry,omitzero"`
	// Final is the text that it ended with, also if the chat has had that already.
	Final string `json:"-"`
}

// Answer is the turn's final text, were it to end now.
func (t *Turn) Answer() string { return strings.Join(t.Reply, "\n\n") }

// Shown is the text that the transcript has given so far.
func (t *Turn) Shown() string { return tail(paragraphs(t.Narration, t.Answer()), maxShown) }

// demoteReply turns what looked like the answer into narration.
func (t *Turn) demoteReply() {
	t.Narration, t.Reply = t.Shown(), nil
}

func (t *Turn) call(e Event) {
	if e.ID != "" && t.step(e.ID) != nil {
		return
	}
	t.demoteReply()
	line, _, _ := strings.Cut(strings.TrimSpace(e.Text), "\n")
	t.Steps = append(t.Steps, Step{ID: e.ID, Tool: e.Tool, Detail: Shorten(line, maxDetail), State: StepRunning, Began: e.At})
	if len(t.Steps) > maxSteps {
		t.Steps = slices.Delete(t.Steps, 0, 1)
		t.Earlier++
	}
}

func (t *Turn) result(e Event) {
	if step := t.step(e.ID); step != nil {
		step.State, step.Ended = StepDone, e.At
		if e.Failed {
			step.State = StepFailed
		}
	}
}

func (t *Turn) step(id string) *Step {
	if i := slices.IndexFunc(t.Steps, func(s Step) bool { return s.ID == id }); i >= 0 {
		return &t.Steps[i]
	}
	return nil
}

// digest ignores white space, in which a CLI's accounts of one text differ.
func digest(text string) string {
	sum := sha256.Sum256([]byte(Squeeze(text)))
	return hex.EncodeToString(sum[:8])
}

// Squeeze removes all white space, for comparing text that has been wrapped or trimmed.
func Squeeze(text string) string { return strings.Join(strings.Fields(text), "") }

// Shorten cuts text to at most n characters, marking the cut.
func Shorten(text string, n int) string {
	count, cut := 0, 0
	for i := range text {
		if count == n-1 {
			cut = i
		}
		if count++; count > n {
			return text[:cut] + "…"
		}
	}
	return text
}

// tail keeps at most the last n bytes, from the start of a line if there is one.
func tail(text string, n int) string {
	if len(text) <= n {
		return text
	}
	text = text[len(text)-n:]
	if _, rest, found := strings.Cut(text, "\n"); found && rest != "" {
		return rest
	}
	for text != "" && !utf8.RuneStart(text[0]) {
		text = text[1:]
	}
	return text
}

func paragraphs(a, b string) string {
	if a == "" || b == "" {
		return a + b
	}
	return a + "\n\n" + b
}
