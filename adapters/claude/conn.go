package claude

import (
	"cmp"
	"context"
	"encoding/json"
	"hash/crc32"
	"path/filepath"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/bridge/tail"
	"botmux/store/agentfile"
)

// cursor is how far the transcript and the hook log have been read.
type cursor struct {
	Transcript json.RawMessage     `json:"transcript"` // the Reader's
	Hooks      hookCursor          `json:"hooks,omitzero"`
	Subagents  map[string]subagent `json:"subagents,omitempty"` // by file
}

type hookCursor struct {
	Path   string    `json:"path"`
	Offset int64     `json:"offset"`
	Begun  time.Time `json:"begun,omitzero"`   // when the log was last begun again
	Config string    `json:"config,omitempty"` // where the CLI has said that it keeps its files
	// The turn that the hooks announced last, and the first line of the prompt that began it.
	PromptID string `json:"promptId,omitempty"`
	Prompt   string `json:"prompt,omitempty"`
	Stopped  string `json:"stopped,omitempty"` // the last PromptID to end
	Timers   bool   `json:"timers,omitempty"`  // that turn left prompts scheduled, which end with the process

	Tasks []adapters.Task `json:"tasks,omitempty"` // all that it left running
	Tally tally           `json:"tally,omitzero"`
}

type conn struct {
	adapters.Keyboard
	instance   adapters.Instance
	files      files
	reader     *adapters.Reader
	hooks      hookCursor
	subagents  map[string]subagent
	statusPath string
	lastStatus status
	statusSum  uint32 // of the file that had lastStatus

	unwatchHooks, unwatchStatus func() // nil while that file is not watched

	read         json.RawMessage // the Reader's last cursor
	figuresTimer *time.Timer

	footer   []string // of a CLI that we did not start, when it was last seen
	lookedIn string   // the status at that time

	drawn       string // the path of the last request whose dialog was on screen
	drawnByName bool   // the screen showed its command or file
	byKeys      string // the ID of the last dialog that was read from the screen alone
	drafting    bool   // the input box held text under the last dialog, and would take any key
}

// Open implements adapters.Adapter.
func (a Adapter) Open(instance adapters.Instance) (adapters.Conn, error) {
	var from cursor
	_ = json.Unmarshal(instance.Cursor, &from) // none yet
	c := &conn{instance: instance, files: files{a.ConfigDir(instance.Env), instance.Dir}, hooks: from.Hooks, subagents: from.Subagents}
	c.instance.Cursor = nil // it is out of date after the first Read
	instance.Cursor, c.read = from.Transcript, from.Transcript
	c.reader = adapters.NewReader(instance, adapters.Transcripts{
		Parse: parse,
		Locate: func(conversation string) string {
			path, _ := c.files.transcript(conversation)
			return path
		},
		Candidates: func() map[string]string { return c.files.candidates() },
		Process:    func() (string, time.Time) { return c.lastStatus.Conversation, time.UnixMilli(c.lastStatus.Since) },
		// A guess is needed only where the status file is never refreshed.
		Alone: func() bool { return c.lastStatus.Status == "" && adapters.Alone(a, instance) },
	}, nil)
	if instance.RunDir == "" {
		c.hooks = hookCursor{}
		return c, nil
	}
	if log := filepath.Join(instance.RunDir, hookLog); c.hooks.Path != log {
		c.hooks = hookCursor{Path: log}
	}
	c.files.config = cmp.Or(c.hooks.Config, c.files.config)
	c.unwatchHooks = instance.Files.Watch(c.hooks.Path, instance.Wake)
	return c, nil
}

func (c *conn) watchStatus(wanted bool) {
	if wanted && c.unwatchStatus == nil {
		c.unwatchStatus = c.instance.Files.Watch(c.statusPath, c.instance.Wake)
	} else if !wanted && c.unwatchStatus != nil {
		c.unwatchStatus()
		c.unwatchStatus = nil
	}
}

// noteLook takes in the status at a look, and reports whether a change of it will wake us. Where hooks
// mark a turn's start and end, its file is worth watching only in a turn that has outlasted a look.
func (c *conn) noteLook(state string) (watched bool) {
	lasts := c.hooks.Path != "" && state == "busy" && c.lookedIn == "busy"
	if c.lookedIn = state; c.hooks.Path != "" {
		c.watchStatus(lasts)
	}
	return lasts
}

// Close implements adapters.Conn.
func (c *conn) Close() {
	c.reader.Close()
	if c.figuresTimer != nil {
		c.figuresTimer.Stop()
	}
	if c.watchStatus(false); c.unwatchHooks != nil {
		c.unwatchHooks()
	}
}

func (c *conn) status() status {
	if c.statusPath == "" {
		if c.statusPath = c.files.findStatus(c.instance); c.statusPath == "" {
			return status{}
		}
		c.watchStatus(c.hooks.Path == "")
	}
	// It seldom changes, and costs more to parse than to read.
	content, _ := agentfile.ReadFile(c.statusPath) // a CLI that has ended has none
	if sum := crc32.ChecksumIEEE(content); sum != c.statusSum {
		c.lastStatus, c.statusSum = parseStatus(content), sum
	}
	return c.lastStatus
}

// Read implements adapters.Conn.
func (c *conn) Read(ctx context.Context, want adapters.Want) (batch adapters.Batch, err error) {
	hooked, moreHooks, err := c.readHooks()
	if err != nil {
		return batch, err
	}
	c.status() // once, for all of this Read that goes by lastStatus
	if !c.awaitsFigures() || c.read == nil {
		if batch, err = c.reader.Read(ctx, want); err != nil {
			return batch, err
		}
		c.read = batch.Cursor
	}
	batch.Events, batch.More = withFigures(c.withSubagents(batch.Events), hooked), batch.More || moreHooks
	batch.Stirred = c.lookedIn == "busy" && c.lastStatus.Status != "busy"
	batch.Cursor, err = json.Marshal(cursor{c.read, c.hooks, c.subagents})
	return batch, err
}

func (c *conn) readHooks() (events []bridge.Event, more bool, err error) {
	if c.hooks.Path == "" || tail.EndsAt(c.hooks.Path, c.hooks.Offset) {
		return nil, false, nil
	}
	if first := adapters.FirstRecord[hook](c.hooks.Path); first.Event == "" && first.At.After(c.hooks.Begun) {
		c.hooks.Begun, c.hooks.Offset = first.At, 0
	}
	var deltas strings.Builder
	c.hooks.Offset, more, err = tail.Read(c.hooks.Path, c.hooks.Offset, func(line []byte) {
		var h hook
		if json.Unmarshal(line, &h) != nil || h.Agent != "" {
			return
		}
		h.trim()
		if projects := filepath.Dir(filepath.Dir(h.Transcript)); filepath.IsAbs(projects) && filepath.Base(projects) == "projects" && !c.instance.Confined() {
			c.hooks.Config, c.files.config = filepath.Dir(projects), filepath.Dir(projects)
		}
		events = append(events, c.hooks.Tally.read(h)...)
		switch h.Event {
		case "SessionStart":
			c.reader.Stated = append(c.reader.Stated, adapters.Statement{Conversation: h.Conversation, At: h.At})
		case "UserPromptSubmit":
			// A message that is typed ahead carries the id of the turn that is running.
			if h.PromptID != c.hooks.PromptID {
				c.hooks.PromptID, c.hooks.Prompt = h.PromptID, h.Prompt
			}
		case "MessageDisplay":
			if h.PromptID != c.hooks.Stopped { // the last piece can arrive after the end
				if h.Index == 0 {
					deltas.WriteString("\n\n")
				}
				deltas.WriteString(h.Delta)
			}
		case "Stop":
			deltas.Reset()
			c.hooks.Timers, c.hooks.Tasks = len(h.Timers) > 0, leftRunning(h.Tasks, h.Timers)
			if c.hooks.Stopped = h.PromptID; h.PromptID != "" && h.PromptID == c.hooks.PromptID {
				events = append(events, bridge.Event{Kind: bridge.Early, ID: c.hooks.Prompt, Text: h.Answer})
			}
		}
	})
	if deltas.Len() > 0 {
		events = append(events, bridge.Event{Kind: bridge.Delta, Text: deltas.String()})
	}
	return events, more, err
}

// resumable reports whether the conversation's transcript is where it is expected, or where it was last read.
func (a Adapter) resumable(spec adapters.LaunchSpec) bool {
	var last struct{ Transcript adapters.Position }
	_ = json.Unmarshal(spec.Cursor, &last) // none yet
	_, found := files{a.ConfigDir(spec.Env), spec.Dir}.transcript(spec.Conversation)
	return found || last.Transcript.Conversation == spec.Conversation && exists(last.Transcript.Path)
}
