package adapters

import (
	"crypto/sha256"
	"encoding/hex"
	"strings"
	"unicode"

	"botmux/bridge"
	"botmux/terminal"
)

// Look is what a screen says about its CLI.
type Look struct {
	State State
	// Draft is the text in the input box, however it is wrapped. A placeholder is not a draft.
	Draft string
	// Folded means that the box shows a marker in place of a long paste, and nothing else.
	Folded bool
	// Dialog is set when State is Blocked.
	Dialog Dialog
	// Auto are keys that move a known start-up dialog towards the answer that
	// botmux gives. The screen is read again before any further key.
	Auto []terminal.Key
	// Background means that the CLI has work going on, whatever the screen shows.
	Background bool
	// Jobs means that the CLI is idle, but has shells or timers that would end with it.
	Jobs bool
	// Tasks are those shells, agents and timers. While a turn runs, none may also mean that the CLI does not tell.
	Tasks []Task
	// Joins means that a message submitted now would reach the model with the running turn's next call.
	// Unlike one in the queue of a CLI with Traits.TypeAhead, it cannot be taken back.
	Joins bool
	// Retry is what the screen says of a call that the CLI is making again.
	Retry bridge.Retry
	// Continues means that the CLI waits for a usage limit to reset, and will then go on by itself.
	Continues bool
	// Announces means that a Batch is Stirred whenever the State may have changed, so the screen need not be watched for that.
	Announces bool
	// Plain means that the screen's styles have no bearing on this Look, so the next may be tried without them.
	Plain bool
	// Output is what the CLI has shown since the last prompt, as Markdown. Leave
	// it empty if Delta events carry the text.
	Output string
}

// State is whether a CLI takes input.
type State int

// The states of a screen. Only Ready and Working are ever typed into.
const (
	Unrecognized State = iota // starting, or showing something with no input box
	Ready
	Working
	Blocked
)

// UnknownDialog presents screen lines as a dialog that only keys can answer.
func UnknownDialog(lines []string) Dialog {
	var shown []string
	for _, line := range lines {
		if strings.TrimSpace(line) != "" {
			shown = append(shown, shortenRules(line))
		}
	}
	detail := strings.Join(shown, "\n")
	return Dialog{ID: DialogID(steady(detail)), Kind: Unknown, Detail: detail}
}

// DialogID derives a Dialog's ID from everything that makes it the dialog it is.
func DialogID(parts ...string) string {
	sum := sha256.Sum256([]byte(strings.Join(parts, "\x00")))
	return hex.EncodeToString(sum[:8])
}

// steady leaves out the spinners and blinking marks, which change while a dialog does not.
func steady(text string) string {
	lines := strings.Split(text, "\n")
	for i, line := range lines {
		lines[i] = strings.TrimLeftFunc(line, func(r rune) bool {
			return unicode.IsSpace(r) || strings.ContainsRune("·✢✳✶✻✽*⏺", r) || r >= '⠀' && r <= '⣿'
		})
	}
	return strings.Join(lines, "\n")
}

// shortenRules keeps a line drawn across the terminal from wrapping on a phone.
func shortenRules(line string) string {
	const longest = 24
	var out strings.Builder
	var last rune
	run := 0
	for _, r := range line {
		if run++; r != last {
			last, run = r, 1
		}
		if run <= longest || r != ' ' && !terminal.IsDrawing(r) {
			out.WriteRune(r)
		}
	}
	return out.String()
}
