// Package gemini adapts Google's Gemini CLI. It works from the transcript, the
// pane's title and the screen, because Gemini has no hooks for a single launch.
package gemini

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/terminal"
)

// enterDelay keeps Gemini from taking Enter for a line break within the paste before it.
const enterDelay = 150 * time.Millisecond

// Adapter is the adapters.Adapter of Gemini CLI.
type Adapter struct{}

// Traits has no TypeAhead, since Gemini's queue only waits for the turn's end, as ours
// does. It has a short Settle, since Gemini keeps no record of that end.
func (Adapter) Traits() adapters.Traits {
	return adapters.Traits{
		ID: "gemini", Name: "Gemini CLI", Binary: "gemini",
		Modes: adapters.Modes(), Models: []string{"auto", "pro", "flash", "flash-lite"},
		ToolPolicy:     true,
		Settle:         300 * time.Millisecond,
		ResumeFailures: []string{"Error resuming session"},
		PathVars:       []string{"GEMINI_CLI_HOME", "GEMINI_SANDBOX"},
	}
}

// Launch never passes a prompt, which together with --resume destroys the conversation.
func (a Adapter) Launch(spec adapters.LaunchSpec) (adapters.Launch, error) {
	launch := adapters.Launch{
		Args:         []string{"--resume", spec.Conversation},
		Env:          map[string]string{"GEMINI_CLI_NO_RELAUNCH": "1"}, // one process instead of two
		Conversation: spec.Conversation,
	}
	add := func(args ...string) { launch.Args = append(launch.Args, args...) }
	if spec.Conversation == "" {
		launch.Conversation = uuid.NewString()
		launch.Args = []string{"--session-id", launch.Conversation}
	} else if chatsOf(spec.Env, spec.Dir).locate(spec.Conversation) == "" {
		return adapters.Launch{}, adapters.ErrNoConversation
	}
	policy, err := a.policyArgs(spec)
	if err != nil {
		return adapters.Launch{}, err
	}
	add(policy...)
	rules, err := readTrust(spec.Env)
	if err != nil {
		return adapters.Launch{}, texts.Of(err)
	}
	trusted := !rules.distrusts(spec.Dir) && spec.Env["GEMINI_CLI_TRUST_WORKSPACE"] != "false"
	if trusted {
		add("--skip-trust") // by flag: the variable would also run the repository's hooks
	}
	if spec.Attachments != "" {
		// Gemini asks about a further directory that its list of trusted ones lacks, so this launch has a list of its own.
		attachments := adapters.RealPath(spec.Attachments)
		add("--include-directories=" + attachments)
		launch.Env[trustVariable] = filepath.Join(spec.RunDir, "trustedFolders.json")
		err = rules.writeWith(attachments, launch.Env[trustVariable])
	}
	if spec.Model != "" {
		add("--model=" + spec.Model)
	}
	if spec.Bypass && trusted && !forbidsYolo(spec) {
		add("--yolo")
	} else if spec.Bypass {
		launch.Asks, launch.Caveat = true, texts.SettingsKeepApprovals.With(a.Traits().Name)
	}
	if spec.Mode != "" {
		modes := map[adapters.Mode]string{adapters.ModePlan: "plan", adapters.ModeAsk: "default", adapters.ModeEdits: "auto_edit"}
		add("--approval-mode=" + modes[spec.Mode])
	}
	if !trusted && spec.Mode != "" && spec.Mode != adapters.ModeAsk {
		launch.Warn(texts.ModeIgnored.With(a.Traits().Name))
	}
	if spec.Effort != "" {
		launch.Warn(texts.EffortIgnored.With(a.Traits().Name, spec.Effort))
	}
	add(spec.CarriedBesides("--approval-mode")...)
	return launch, err
}

// ResumeCommand implements adapters.Adapter.
func (Adapter) ResumeCommand(conversation string) []string {
	return []string{"gemini", "--resume", conversation}
}

// Recognize leaves out the modes that have no TUI.
func (Adapter) Recognize(argv []string) bool {
	return adapters.Runs(argv, "gemini") && len(adapters.Flags(argv, "-p", "--prompt"))+len(adapters.Switches(argv, "--acp")) == 0
}

// Open implements adapters.Adapter.
func (a Adapter) Open(instance adapters.Instance) (adapters.Conn, error) {
	chats := chatsOf(instance.Env, instance.Dir)
	c := &conn{instance: instance, chats: chats}
	c.Reader = adapters.NewReader(instance, adapters.Transcripts{
		Parse:      parse,
		Locate:     chats.locate,
		Candidates: chats.all,
		Alone:      func() bool { return adapters.Alone(a, instance) },
	}, c.refine)
	return c, nil
}

type conn struct {
	adapters.Keyboard
	*adapters.Reader
	instance adapters.Instance
	chats    *chats
	asked    time.Time // of the model, which has yet to reply; zero otherwise
	token    string    // of the last message submitted
	taken    bool      // a prompt has been recorded since, so a hook that blocks is not refusing one
	loaded   bool
	shells   shells
	source   source
	yolo     bool // as the input box last showed
}

// Put waits until Gemini has taken the paste in, which is when its delay for Enter begins.
func (c *conn) Put(ctx context.Context, pane terminal.Pane, text string) error {
	if err := c.showSource(ctx, pane); err != nil {
		return err
	}
	if err := c.Keyboard.Put(ctx, pane, text); err != nil {
		return err
	}
	err := adapters.AwaitScreen(ctx, pane, func(screen terminal.Screen) bool {
		box, found := inputBox(screen.Lines)
		return !found || box.draft != ""
	})
	if err == nil && strings.HasPrefix(text, "/") {
		err = closeSuggestions(ctx, pane)
	}
	if err != nil {
		return err
	}
	return adapters.Pause(ctx, enterDelay)
}

// Submit implements adapters.Conn.
func (c *conn) Submit(ctx context.Context, pane terminal.Pane, message adapters.Submission) error {
	c.token, c.taken = message.Token, false
	return c.press(ctx, pane, submitCommand, "enter")
}

// Clear implements adapters.Conn.
func (c *conn) Clear(ctx context.Context, pane terminal.Pane) error {
	return c.press(ctx, pane, "edit.clear", "ctrl+c")
}

// press gives one of Gemini's commands by the user's key for it.
func (c *conn) press(ctx context.Context, pane terminal.Pane, command, byDefault string) error {
	keys := readBindings(c.instance.Env, command, byDefault).For(command)
	return adapters.PressBound(ctx, pane, keys, texts.NoKeyFor.With(bindingsFile(c.instance.Env), command))
}

// closeSuggestions keeps Enter from adding a subcommand. The list comes late, and
// Esc does no harm without it, since a command is typed only while no turn runs.
func closeSuggestions(ctx context.Context, pane terminal.Pane) error {
	if err := adapters.Pause(ctx, 3*enterDelay); err != nil {
		return err
	}
	return pane.Press(ctx, terminal.Escape)
}

// Handover goes by the launch flags, and keeps YOLO mode only if it is still on.
func (c *conn) Handover(argv []string) (adapters.Handover, error) {
	mode := adapters.Flags(argv, "--approval-mode")
	yolo := slices.ContainsFunc(mode, func(arg string) bool { return strings.HasSuffix(arg, "yolo") })
	if yolo {
		mode = nil
	}
	return adapters.Handover{
		Bypass: c.yolo && (yolo || len(adapters.Switches(argv, "-y", "--yolo")) > 0),
		Carried: slices.Concat(mode, adapters.Switches(argv, "-s", "--sandbox"),
			adapters.Flags(argv, "--policy", "--admin-policy", "--allowed-mcp-server-names", "-e", "--extensions")),
	}, nil
}
