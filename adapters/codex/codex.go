// Package codex adapts OpenAI's Codex CLI. It works from the transcript, the
// pane's title and the screen. It sets no hooks, because Codex can be told to
// trust ours only together with the repository's.
package codex

import (
	"cmp"
	"encoding/json"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"botmux/adapters"
)

const (
	bypassFlag = "--dangerously-bypass-approvals-and-sandbox"
	// Without ownServerFlag a shared server runs the session: it outlives the pane, and has another pane's environment.
	ownServerFlag = "--no-daemon"
)

// Adapter is the adapters.Adapter of Codex.
type Adapter struct{}

// Traits has no TypeAhead: Codex keeps no record of its queue, and gives back no message that steers a turn.
func (Adapter) Traits() adapters.Traits {
	return adapters.Traits{
		ID: "codex", Name: "Codex", Binary: "codex",
		InjectsContext: true,
		KeepsContext:   true,
		ToolPolicy:     true,
		Effort:         true,
		Efforts:        []string{"low", "medium", "high", "xhigh", "max", "ultra"},
		Modes:          adapters.Modes(),
		Settle:         5 * time.Second,
		ResumeFailures: []string{"No saved session found"},
		PathVars:       []string{"CODEX_HOME"},
	}
}

// Launch changes nothing in the user's configuration: trust in the directory lasts for this process.
func (a Adapter) Launch(spec adapters.LaunchSpec) (adapters.Launch, error) {
	if err := a.CheckTools(spec.Tools); err != nil {
		return adapters.Launch{}, err
	}
	var args []string
	if spec.Conversation != "" {
		if locate(home(spec.Env), spec.Conversation) == "" {
			return adapters.Launch{}, adapters.ErrNoConversation
		}
		args = []string{"resume", spec.Conversation}
	}
	dir, saved := adapters.RealPath(spec.Dir), readConfig(spec.Env, spec.Dir, spec.Carried)
	args = append(args, ownServerFlag, "--no-alt-screen", "-C", dir,
		"-c", "check_for_update_on_startup=false",
		"-c", "tui.show_tooltips=false", // it counts those that it has shown in config.toml
		"-c", "allow_login_shell=false", // /etc/profile would reset PATH and lose botmux; the environment is a login shell's already
		"-c", "projects={"+quote(dir)+"={trust_level="+quote(saved.trust)+"}}")
	if spec.Effort != "" {
		args = append(args, "-c", "model_reasoning_effort="+quote(spec.Effort), "-c", "plan_mode_reasoning_effort="+quote(spec.Effort))
	}
	if spec.Reset { // once a flag names the provider, a resumed conversation takes its model and effort from the configuration
		args = append(args, "-c", "model_provider="+quote(cmp.Or(saved.Provider, "openai")))
	}
	if spec.Model != "" {
		args = append(args, "--model="+spec.Model)
	}
	switch {
	case spec.Bypass:
		args = append(args, bypassFlag)
	case spec.Mode != "":
		args = append(args, saved.modeArgs(spec.Mode)...)
		if spec.Mode == adapters.ModePlan {
			args = append(args, "-c", titleWithThread)
		}
	default:
		args = append(args, saved.approvalArgs(spec)...)
	}
	args = append(args, spec.CarriedBesides("-s", "--sandbox", "-a", "--ask-for-approval")...)
	if spec.Instructions != "" { // the setting replaces the user's, so it repeats them
		args = append(args, "-c", "developer_instructions="+quote(strings.TrimSpace(saved.Instructions+"\n\n"+spec.Instructions)))
	}
	args = append(append(args, saved.steerArgs()...), denialArgs(spec.Tools)...)
	return adapters.Launch{Args: args, Conversation: spec.Conversation}, errors.Join(notePlanning(spec), noteSteering(spec))
}

// ResumeCommand implements adapters.Adapter.
func (Adapter) ResumeCommand(conversation string) []string {
	return []string{"codex", "resume", conversation}
}

// Recognize leaves out the servers and batch modes, which have no TUI.
func (Adapter) Recognize(argv []string) bool {
	return adapters.Runs(argv, "codex") && len(adapters.Switches(argv, "app-server", "exec-server", "mcp-server", "exec")) == 0
}

// Open implements adapters.Adapter.
func (a Adapter) Open(instance adapters.Instance) (adapters.Conn, error) {
	files := &rollouts{home: home(instance.Env), instance: instance, headers: map[string]header{}}
	keys := readConfig(instance.Env, instance.Dir, nil).bindings()
	return &conn{files: files, keys: keys, steer: steering(instance), Reader: adapters.NewReader(instance, adapters.Transcripts{
		Parse:      parse,
		Locate:     func(conversation string) string { return locate(files.home, conversation) },
		Candidates: files.candidates,
		Process:    files.current,
		Alone:      func() bool { return adapters.Alone(a, instance) },
	}, joinSteers)}, nil
}

func home(env map[string]string) string {
	return cmp.Or(env["CODEX_HOME"], filepath.Join(env["HOME"], ".codex"))
}

// quote makes a TOML string, whose escapes include all of JSON's. JSON alone allows DEL unescaped.
func quote(text string) string {
	quoted, _ := json.Marshal(text)
	return strings.ReplaceAll(string(quoted), "\x7f", `\u007f`)
}
