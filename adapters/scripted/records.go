package scripted

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"botmux/adapters/claude"
)

type object = map[string]any

// records is what the CLI tells the outside: its transcript, its status file and its hooks.
type records struct {
	conversation, promptID string
	modelName, effort      string
	started, since         time.Time
	status                 string // as last written
}

func config() string {
	return configDir(map[string]string{homeVar: os.Getenv(homeVar), "HOME": os.Getenv("HOME")})
}

func transcript(conversation string) (path string, found bool) {
	dir, _ := os.Getwd()
	return claude.Transcript(config(), dir, conversation)
}

func (c *cli) switchTo(conversation string, resume bool) error {
	c.history, c.kept = nil, nil
	source := "startup"
	if resume {
		source = "resume"
		path, _ := transcript(conversation)
		content, err := os.ReadFile(path)
		if err != nil {
			return errors.New("No conversation found with session ID: " + conversation)
		}
		for line := range bytes.Lines(content) {
			var r struct {
				Message      *message
				SystemPrompt *string
			}
			if json.Unmarshal(line, &r) == nil && r.Message != nil {
				c.history = append(c.history, *r.Message)
			} else if r.SystemPrompt != nil {
				c.kept = r.SystemPrompt
			}
		}
	}
	c.conversation, c.since = conversation, time.Now()
	c.writeStatus()
	c.hook(context.Background(), "SessionStart", object{"source": source})
	c.tellFigures(context.Background())
	return nil
}

// systemPrompt records the instructions at a conversation's first request, and keeps to them from then on.
func (c *cli) systemPrompt() string {
	if c.renews || c.guise != nil {
		return c.instructions
	}
	if c.kept == nil {
		c.kept = &c.instructions
		c.record(object{"type": "snapshot", "systemPrompt": c.instructions})
	}
	return *c.kept
}

func (c *cli) record(r object) {
	if c.faults["no-transcript"] != "" {
		return
	}
	r["timestamp"] = time.Now().UTC().Format("2006-01-02T15:04:05.000Z")
	r["cwd"], _ = os.Getwd()
	line, _ := json.Marshal(r)
	path, _ := transcript(c.conversation)
	appendTo(path, append(line, '\n'))
}

func appendTo(path string, data []byte) {
	_ = os.MkdirAll(filepath.Dir(path), 0o700)
	if file, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600); err == nil {
		_, _ = file.Write(data)
		_ = file.Close()
	}
}

func statusPath() string {
	return filepath.Join(config(), "sessions", strconv.Itoa(os.Getpid())+".json")
}

func (c *cli) writeStatus() {
	status := object{"sessionId": c.conversation, "status": "idle", "sessionSince": c.since.UnixMilli()}
	switch {
	case c.faults["stale-status"] != "" && c.status != "":
		return
	case c.faults["stale-status"] != "":
		status = object{"sessionId": c.conversation}
	case c.dialog != nil:
		status["status"] = "waiting"
	case c.cancel != nil:
		status["status"] = "busy"
	case len(c.shells.running) > 0:
		status["status"] = "shell"
	}
	if c.started.IsZero() {
		c.started = time.Now()
	}
	status["startedAt"] = c.started.UnixMilli()
	if content, _ := json.Marshal(status); string(content) != c.status {
		c.status = string(content)
		_ = os.MkdirAll(filepath.Dir(statusPath()), 0o700)
		_ = os.WriteFile(statusPath(), content, 0o600)
	}
}

func (c *cli) removeStatus() { _ = os.Remove(statusPath()) }

func (c *cli) envFile() string { return filepath.Join(config(), "session-env-"+c.conversation+".sh") }

// withEnvFile puts what the SessionStart hook has asked for before one of the agent's commands.
func (c *cli) withEnvFile(command string) string {
	script, _ := os.ReadFile(c.envFile()) // most hooks ask for nothing
	return string(script) + command
}

// hookCommand returns the event's hook, ready to run, or nil if it has none.
func (c *cli) hookCommand(ctx context.Context, event string, payload object) *exec.Cmd {
	if c.hooks[event] == "" {
		return nil
	}
	payload["hook_event_name"], payload["session_id"], payload["prompt_id"] = event, c.conversation, c.promptID
	payload["transcript_path"], _ = transcript(c.conversation)
	input, _ := json.Marshal(payload)
	cmd := exec.CommandContext(ctx, "/bin/sh", "-c", c.hooks[event])
	if cmd.Stdin = strings.NewReader(string(input)); event == "SessionStart" {
		cmd.Env = append(os.Environ(), claude.EnvFileVar+"="+c.envFile())
	}
	return cmd
}

func (c *cli) hook(ctx context.Context, event string, payload object) {
	if cmd := c.hookCommand(ctx, event, payload); cmd != nil {
		_ = cmd.Run()
	}
}
