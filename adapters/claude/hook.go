package claude

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/bridge"
)

// HookCommand is the botmux subcommand that the CLI runs for each hook.
const HookCommand = "hook"

// Hooks talk to the daemon through files in the run directory. So they cost the
// CLI no round trip, never wait for a daemon that is away, and are not lost meanwhile.
const (
	hookLog     = "hooks.jsonl"
	requestsDir = "requests"
	requestExt  = ".json"
	answerExt   = ".answer"
	// hookLogSize is the size past which the log is begun again, at the end of a turn.
	hookLogSize = 256 << 10
	// shortPayload is what a shell writes in one piece, so that two hooks cannot mix their lines. macOS's has a smaller buffer.
	shortPayload      = 4000
	shortPayloadOnMac = 1000
	answerPoll        = 100 * time.Millisecond
	answerWithin      = 7 * 24 * time.Hour
)

// hook is what we keep of a hook's payload.
type hook struct {
	At           time.Time       `json:"at,omitzero"` // unless the shell has logged it
	Event        string          `json:"hook_event_name"`
	Conversation string          `json:"session_id,omitempty"`
	Transcript   string          `json:"transcript_path,omitempty"`
	Agent        string          `json:"agent_id,omitempty"`
	PromptID     string          `json:"prompt_id,omitempty"`
	Prompt       string          `json:"prompt,omitempty"`
	Index        int             `json:"index,omitempty"`
	Delta        string          `json:"delta,omitempty"`
	Answer       string          `json:"last_assistant_message,omitempty"`
	Timers       []hookTask      `json:"session_crons,omitempty"`
	Tasks        []hookTask      `json:"background_tasks,omitempty"`
	Tool         string          `json:"tool_name,omitempty"`
	Input        json.RawMessage `json:"tool_input,omitempty"`
	Suggestions  []grant         `json:"permission_suggestions,omitempty"`
	Source       string          `json:"source,omitempty"`  // of a SessionStart
	Figures      *figures        `json:"figures,omitempty"` // of a statusEvent
}

func hookSettings(spec adapters.LaunchSpec) map[string]any {
	settings := map[string]any{}
	for event, timeout := range map[string]time.Duration{
		"SessionStart": time.Minute, "UserPromptSubmit": time.Minute, "MessageDisplay": time.Minute, "Stop": time.Minute,
		"PermissionRequest": answerWithin,
	} {
		entry := map[string]any{"type": "command", "command": hookScript(spec, event), "timeout": timeout.Seconds()}
		settings[event] = []any{map[string]any{"hooks": []any{entry}}}
	}
	return settings
}

// hookScript is for the shell that the CLI starts anyway. For the events of every turn, that logs a short payload
// by itself, which saves a start of our binary. It always succeeds, as HookMain does.
func hookScript(spec adapters.LaunchSpec, event string) string {
	ours, log := adapters.ShellLine(spec.Self, HookCommand, spec.RunDir), adapters.ShellLine(filepath.Join(spec.RunDir, hookLog))
	short := shortPayload
	if runtime.GOOS == "darwin" {
		short = shortPayloadOnMac
	}
	simple := fmt.Sprintf("[ ${#p} -lt %d ]", short)
	switch event {
	case "SessionStart", "PermissionRequest":
		return "exec " + ours
	case "Stop":
		simple += fmt.Sprintf(" && [ $(wc -c <%s) -le %d ]", log, hookLogSize-shortPayload)
	}
	return fmt.Sprintf(`exec 2>/dev/null; LC_ALL=C; IFS= read -r p; if %s; then printf '%%s\n' "$p" >>%s; else printf %%s "$p" | %s; fi; exit 0`, simple, log, ours)
}

// HookMain is the HookCommand. It always succeeds, since a hook that fails disturbs the CLI.
func HookMain(args []string) int {
	if len(args) == 1 && filepath.IsAbs(args[0]) {
		_ = runHook(args[0], os.Stdin, os.Stdout)
	} else if len(args) == 2 && filepath.IsAbs(args[0]) && args[1] == statusEvent {
		_ = runStatusLine(args[0], os.Stdin, os.Stdout)
	}
	return 0
}

func runHook(runDir string, in io.Reader, out io.Writer) error {
	var h hook
	if err := json.NewDecoder(in).Decode(&h); err != nil {
		return err
	}
	h.At = time.Now()
	if h.trim(); h.Event == "SessionStart" {
		_ = followTopicEnv(runDir) // the log matters more
	}
	line, err := json.Marshal(h)
	if err != nil {
		return err
	}
	if h.Event == "PermissionRequest" {
		if h.Agent != "" {
			return nil // a background agent's dialog is drawn only once its hook has ended
		}
		return awaitAnswer(filepath.Join(runDir, requestsDir, fmt.Sprintf("%020d", h.At.UnixNano())), line, out)
	}
	path := filepath.Join(runDir, hookLog)
	if info, err := os.Stat(path); err == nil && info.Size()+int64(len(line)) > hookLogSize-shortPayload && h.Event == "Stop" {
		// What is dropped is of turns that are over. The first line tells the reader that this is another log.
		header, _ := json.Marshal(hook{At: h.At})
		return publish(path, fmt.Appendf(nil, "%s\n%s\n", header, line))
	}
	return appendLine(path, line)
}

func appendLine(path string, line []byte) error {
	log, err := os.OpenFile(path, os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	_, err = log.Write(append(line, '\n'))
	return errors.Join(err, log.Close())
}

// trim leaves the prompt's first line, where our token is, and the transcript only where it may be news.
func (h *hook) trim() {
	h.Prompt = firstLine(h.Prompt)
	if h.Event != "SessionStart" && h.Event != "UserPromptSubmit" {
		h.Transcript = ""
	}
}

func firstLine(text string) string {
	line, _, _ := strings.Cut(text, "\n")
	return bridge.Shorten(line, 200)
}

// awaitAnswer holds nothing up: the dialog is on screen meanwhile, and the first answer wins.
func awaitAnswer(name string, request []byte, out io.Writer) error {
	if err := publish(name+requestExt, request); err != nil {
		return err
	}
	defer func() { _ = errors.Join(os.Remove(name+requestExt), os.Remove(name+answerExt)) }()
	for parent := os.Getppid(); exists(name+requestExt) && os.Getppid() == parent; time.Sleep(answerPoll) {
		if answer, err := os.ReadFile(name + answerExt); err == nil {
			_, err = out.Write(answer)
			return err
		}
	}
	return nil
}

// publish makes a file appear whole.
func publish(path string, content []byte) error {
	if err := os.WriteFile(path+".part", content, 0o600); err != nil {
		return err
	}
	return os.Rename(path+".part", path)
}
