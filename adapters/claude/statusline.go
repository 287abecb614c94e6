package claude

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"botmux/adapters"
	"botmux/bridge"
)

// The CLI tells its cost and its quota only to a status line, and has room for one. Ours takes
// notes in the hook log, and passes its input on to the user's, whose output the CLI shows.
const (
	statusEvent = "StatusLine"
	lastFigures = "figures.json" // in the run directory
	// figuresWithin is how long the end of a turn waits for its cost, which the CLI tells 300 ms later.
	figuresWithin = time.Second
)

// figures are what we keep of a status line's input.
type figures struct {
	Model struct {
		ID string `json:"id"`
	} `json:"model"`
	Effort struct {
		Level string `json:"level"`
	} `json:"effort"`
	Context struct {
		Size int `json:"context_window_size"`
	} `json:"context_window"`
	Cost struct {
		USD float64 `json:"total_cost_usd"`
		// CallsMs grows with each call, also of a model that has no price.
		CallsMs int64 `json:"total_api_duration_ms"`
	} `json:"cost"`
	Limits struct {
		Hours quota `json:"five_hour,omitzero"`
		Week  quota `json:"seven_day,omitzero"`
	} `json:"rate_limits,omitzero"`
}

type quota struct {
	Percent float64 `json:"used_percentage"`
	Resets  int64   `json:"resets_at"`
}

func (q quota) over(minutes int) bridge.Quota {
	if q == (quota{}) {
		return bridge.Quota{}
	}
	told := bridge.Quota{Minutes: minutes, Percent: q.Percent}
	if q.Resets > 0 {
		told.Resets = time.Unix(q.Resets, 0)
	}
	return told
}

// statusLine is the setting that puts us in front of the user's own status line.
func (c choices) statusLine(spec adapters.LaunchSpec) map[string]any {
	line := maps.Clone(c.user.StatusLine)
	if line == nil {
		line = map[string]any{}
	}
	for _, s := range slices.Backward(c.project) {
		maps.Copy(line, s.StatusLine)
	}
	rest := " >/dev/null"
	if theirs, _ := line["command"].(string); theirs != "" {
		rest = " | " + adapters.ShellLine("eval", theirs)
	}
	line["type"], line["command"] = "command", adapters.ShellLine(spec.Self, HookCommand, spec.RunDir, statusEvent)+rest
	return line
}

// runStatusLine logs only news, since a user's status line may be refreshed every second.
func runStatusLine(runDir string, in io.Reader, out io.Writer) error {
	input, err := io.ReadAll(in)
	var f figures
	if err == nil && json.Unmarshal(input, &f) == nil {
		now, _ := json.Marshal(f)
		if last, _ := os.ReadFile(filepath.Join(runDir, lastFigures)); !bytes.Equal(last, now) {
			line, _ := json.Marshal(hook{At: time.Now(), Event: statusEvent, Figures: &f})
			err = errors.Join(appendLine(filepath.Join(runDir, hookLog), line), publish(filepath.Join(runDir, lastFigures), now))
		}
	}
	_, passErr := out.Write(input)
	return errors.Join(err, passErr)
}

// tally turns the status line's running total into what each stretch has cost.
type tally struct {
	Total float64 `json:"total,omitempty"`
	// Known: Total has been counted, or was not ours to count. A resumed conversation begins with its old total.
	Known bool `json:"known,omitempty"`
	Heard bool `json:"heard,omitempty"` // the status line runs; an administrator's may have replaced it
	// Due is when the turn ended whose figures are yet to come.
	Due time.Time `json:"due,omitzero"`
}

// read returns what a hook adds to the figures.
func (t *tally) read(h hook) (events []bridge.Event) {
	switch {
	case h.Event == "SessionStart" && h.Source == "startup":
		t.Known = true
	case h.Event == "SessionStart" && h.Source == "resume" && t.Heard:
		t.Known = false // /resume, typed in the terminal
	case h.Event == "Stop" && t.Heard:
		t.Due = cmp.Or(h.At, time.Now())
	case h.Event == "UserPromptSubmit":
		t.Due = time.Time{}
	case h.Figures != nil:
		f := h.Figures
		event := bridge.Event{
			Kind: bridge.Usage, At: h.At, Gauge: bridge.Gauge{Model: f.Model.ID, Effort: f.Effort.Level, Window: f.Context.Size},
			Quotas: bridge.Quotas{f.Limits.Hours.over(5 * 60), f.Limits.Week.over(7 * 24 * 60)},
		}
		if t.Known {
			event.Spent.Cost = max(0, f.Cost.USD-t.Total) // /clear begins again at nothing
		}
		*t = tally{Total: f.Cost.USD, Known: true, Heard: true}
		return []bridge.Event{event}
	}
	return nil
}

// awaitsFigures reports that the transcript should be left alone for a moment, so that the turn's last card has its cost.
// The answer does not wait, since the Stop hook has told it.
func (c *conn) awaitsFigures() bool {
	if c.figuresTimer != nil {
		c.figuresTimer.Stop()
	}
	left := figuresWithin - time.Since(c.hooks.Tally.Due)
	if left <= 0 || left > figuresWithin || c.lastStatus.Status == "" { // a CLI that has ended tells no more
		return false
	}
	c.figuresTimer = time.AfterFunc(left, c.instance.Wake)
	return true
}

// withFigures puts the status line's events into the turn that they belong to, and the other hooks' last, since those are ahead of the transcript.
func withFigures(recorded, hooked []bridge.Event) []bridge.Event {
	isFigures := func(e bridge.Event) bool { return e.Kind == bridge.Usage }
	at := len(recorded)
	for i, event := range recorded {
		if event.Kind == bridge.End {
			at = i
		}
	}
	told := slices.DeleteFunc(slices.Clone(hooked), func(e bridge.Event) bool { return !isFigures(e) })
	return slices.Concat(recorded[:at], told, recorded[at:], slices.DeleteFunc(hooked, isFigures))
}
