// Package claude drives Claude Code. It reads, best first: hooks that are set for
// one launch, the transcript, the CLI's file about its own process, and the screen.
package claude

import (
	"cmp"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"botmux/adapters"
	"botmux/assets/skills"
	"botmux/assets/texts"
)

// skipTrustVar has the CLI start in a folder without asking whether it is trusted. Approvals
// are as ever, and the permissions that the folder's own files grant do not count.
const skipTrustVar = "CLAUDE_CODE_SANDBOXED"

// Adapter drives Claude Code, or a program that behaves like it.
type Adapter struct {
	ID, Name string
	Command  []string // the binary, and any arguments that precede ours
	// ConfigVar names the variable that moves the CLI's files, and ConfigDir finds them.
	ConfigVar string
	ConfigDir func(env map[string]string) string
	// RootGuard: the CLI refuses to skip approvals as root.
	RootGuard bool
	// Needs, if set, replaces what Claude Code itself needs in a sandbox.
	Needs func(adapters.ConfineSpec) adapters.Confinement
}

// New returns the adapter for Claude Code itself.
func New() Adapter {
	const configVar = "CLAUDE_CONFIG_DIR"
	return Adapter{
		ID: "claude-code", Name: "Claude Code", Command: []string{"claude"}, RootGuard: true, ConfigVar: configVar,
		ConfigDir: func(env map[string]string) string {
			return cmp.Or(env[configVar], filepath.Join(env["HOME"], ".claude"))
		},
	}
}

// Traits implements adapters.Adapter.
func (a Adapter) Traits() adapters.Traits {
	return adapters.Traits{
		ID: a.ID, Name: a.Name, Binary: a.Command[0],
		TypeAhead: true, InjectsContext: true, KeepsContext: true, RenewsContext: true, ToolPolicy: true, Effort: true, Shells: true,
		Efforts: []string{"low", "medium", "high", "xhigh", "max"}, Modes: adapters.Modes(), Models: []string{"sonnet", "opus", "haiku"},
		Settle:         2 * time.Second,
		ResumeFailures: []string{"No conversation found"},
		PathVars:       []string{a.ConfigVar},
		Markers:        []string{"CLAUDECODE", "CLAUDE_CODE_CHILD_SESSION", "CLAUDE_CODE_ENTRYPOINT"},
		MarkerPrefix:   "CLAUDE_CODE_",
	}
}

// Launch implements adapters.Adapter.
func (a Adapter) Launch(spec adapters.LaunchSpec) (adapters.Launch, error) {
	launch := adapters.Launch{Conversation: spec.Conversation, Args: slices.Clone(a.Command[1:])}
	add := func(args ...string) { launch.Args = append(launch.Args, args...) }
	if spec.Conversation == "" {
		launch.Conversation = uuid.NewString()
		add("--session-id", launch.Conversation)
	} else if a.resumable(spec) {
		add("--resume", spec.Conversation)
	} else {
		return adapters.Launch{}, adapters.ErrNoConversation
	}
	if spec.Renew && spec.Conversation != "" {
		add("--system-prompt-snapshot", "off")
	}
	saved := a.choices(spec)
	if !saved.entry.Trusted {
		// An operator chose this directory. A yes to the CLI's question would be saved for the user's own terminal too.
		launch.Env = map[string]string{skipTrustVar: "1"}
	}
	serversOff := saved.undecidedServers()
	if len(serversOff) > 0 && !slices.Contains(spec.Carried, "--strict-mcp-config") {
		launch.Caveat = texts.ServersLeftOff.With(strings.Join(serversOff, ", "), a.Traits().Binary)
	}
	refused := spec.Bypass && a.RootGuard && os.Geteuid() == 0 && spec.Env["IS_SANDBOX"] != "1"
	if refused {
		launch.Asks, launch.Caveat = true, texts.NoBypassAsRoot.With(a.Name)
	}
	carried := spec.CarriedBesides("--permission-mode")
	if spec.Bypass && !refused {
		add("--dangerously-skip-permissions")
	} else if len(adapters.Flags(carried, "--permission-mode")) == 0 {
		modes := map[adapters.Mode]string{adapters.ModePlan: "plan", adapters.ModeAsk: manualMode, adapters.ModeEdits: editsMode}
		add("--permission-mode", cmp.Or(modes[spec.Mode], saved.mode()))
	}
	if spec.Model == "" && spec.Reset && spec.Conversation != "" {
		spec.Model = cmp.Or(spec.Env["ANTHROPIC_MODEL"], saved.model(), "default")
	}
	// Other CLIs have levels beyond ours, and this one would take any of them for its default.
	spec.Effort = cmp.Or(map[string]string{"minimal": "low", "ultra": "max"}[spec.Effort], spec.Effort)
	for _, option := range [][2]string{
		{"--model", spec.Model}, {"--effort", spec.Effort},
		{"--tools", strings.Join(toolNames(spec.Tools.Allow), ",")},
		{"--allowedTools", strings.Join(spec.Tools.Allow, ",")},
		{"--disallowedTools", strings.Join(spec.Tools.Deny, ",")},
	} {
		if option[1] != "" {
			add(option[0] + "=" + option[1])
		}
	}
	isMCP := func(rule string) bool { return strings.HasPrefix(rule, "mcp__") }
	if len(spec.Tools.Allow) > 0 && !slices.ContainsFunc(spec.Tools.Allow, isMCP) {
		add("--strict-mcp-config") // --tools limits only the built-in ones
	}
	add(carried...)
	added := launchSettings(spec, serversOff)
	added["statusLine"] = saved.statusLine(spec)
	injected, err := inject(spec, added)
	add(injected...)
	return launch, err
}

// toolNames turns permission rules such as Bash(git *) into the tools that they concern.
func toolNames(rules []string) (names []string) {
	for _, rule := range rules {
		name, _, _ := strings.Cut(rule, "(")
		names = append(names, name)
	}
	return names
}

// inject writes our hooks, instructions and skills, which so hold for this launch alone.
func inject(spec adapters.LaunchSpec, added map[string]any) (args []string, err error) {
	settings := filepath.Join(spec.RunDir, "settings.json")
	prompt := filepath.Join(spec.RunDir, "instructions.md")
	plugin := filepath.Join(spec.RunDir, "botmux")
	content, err := json.Marshal(added)
	if err != nil {
		return nil, err
	}
	if spec.Spare {
		err = os.WriteFile(filepath.Join(spec.RunDir, topicEnv), nil, 0o600)
	}
	return []string{"--settings", settings, "--append-system-prompt-file", prompt, "--plugin-dir", plugin}, errors.Join(
		err,
		os.WriteFile(settings, content, 0o600),
		os.WriteFile(prompt, []byte(spec.Instructions), 0o600),
		os.Mkdir(filepath.Join(spec.RunDir, requestsDir), 0o700),
		skills.Install(filepath.Join(plugin, "skills"), spec.Confined()),
		os.Mkdir(filepath.Join(plugin, ".claude-plugin"), 0o700),
		os.WriteFile(filepath.Join(plugin, ".claude-plugin", "plugin.json"), []byte(`{"name":"botmux"}`), 0o600),
	)
}

// ResumeCommand implements adapters.Adapter.
func (a Adapter) ResumeCommand(conversation string) []string {
	return append(slices.Clone(a.Command), "--resume", conversation)
}

// Recognize implements adapters.Adapter.
func (a Adapter) Recognize(argv []string) bool {
	if len(a.Command) > 1 {
		return len(argv) > 1 && argv[1] == a.Command[1]
	}
	packaged := func(arg string) bool { return strings.Contains(arg, "@anthropic-ai/claude-code") }
	return adapters.Runs(argv, "claude") || adapters.Runs(argv, "cli") && slices.ContainsFunc(argv, packaged)
}
