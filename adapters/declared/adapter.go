package declared

import (
	"context"
	"maps"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/terminal"
)

type adapter struct {
	id string
	declaration
}

func (a *adapter) Traits() adapters.Traits {
	return adapters.Traits{
		ID: a.id, Name: a.Name, Binary: a.Command,
		InjectsContext: len(a.InstructionsArgs) > 0 || mentions(slices.Concat(slices.Collect(maps.Values(a.Files))...), instructionsMark),
		NoTranscript:   a.Transcript == nil,
		Unproven:       true,
		Effort:         len(a.Efforts) > 0,
		Efforts:        a.Efforts,
		Modes:          a.modes(),
		FixedModel:     len(a.ModelArgs) == 0,
		Settle:         time.Second,
		ResumeFailures: a.ResumeFailures,
		PathVars:       slices.Sorted(maps.Keys(a.HomeVars)),
	}
}

// modes has ModeAsk also where that only takes leaving out the arguments that skip approvals.
func (a *adapter) modes() []adapters.Mode {
	return slices.DeleteFunc(adapters.Modes(), func(mode adapters.Mode) bool {
		_, declared := a.ModeArgs[mode]
		return !declared && (mode != adapters.ModeAsk || len(a.BypassArgs) == 0)
	})
}

func (a *adapter) ResumeCommand(conversation string) []string {
	if len(a.ResumeArgs) == 0 {
		return nil
	}
	return append([]string{a.Command}, fill(a.ResumeArgs, conversationMark, conversation)...)
}

// Recognize follows links, with which an installer may add a name that other programs bear too.
func (a *adapter) Recognize(argv []string) bool {
	name, program := filepath.Base(a.Command), adapters.Program(argv)
	return adapters.Runs(argv, name) || filepath.IsAbs(program) && filepath.Base(adapters.RealPath(program)) == name
}

func (a *adapter) Open(instance adapters.Instance) (adapters.Conn, error) {
	c := &conn{adapter: a, idle: a.idleDetector()}
	if !a.Screen.declaresBox() {
		c.typed = instance.Typed
	}
	c.standIn = standIn{shown: a.ownCommand(instance.Typed), text: instance.Typed}
	if a.Transcript != nil {
		c.reader = a.Transcript.open(instance)
	}
	return c, nil
}

func (a *adapter) idleDetector() terminal.IdleDetector {
	return terminal.IdleDetector{Completion: a.Screen.Done.Regexp}
}

type conn struct {
	*adapter
	reader    *reader // nil without a transcript
	idle      terminal.IdleDetector
	typed     string // put in the input box, and not yet submitted
	standIn   standIn
	token     string    // of the last message
	commanded time.Time // when the last slash command was submitted, until it has prompted the model
	started   bool      // it has been ready
}

func (c *conn) Read(_ context.Context, want adapters.Want) (adapters.Batch, error) {
	if c.reader == nil {
		return adapters.Batch{}, nil
	}
	batch, err := c.reader.read(want)
	c.nameCommand(batch.Events)
	opening, _, _ := strings.Cut(c.typed, "\n")
	if slices.ContainsFunc(batch.Events, func(e bridge.Event) bool { return e.Kind == bridge.Prompt && strings.Contains(e.Text, opening) }) {
		c.typed = "" // what the screen still shows of it is an echo
	}
	return batch, err
}

// nameCommand gives a prompt that follows right on a slash command that command's name: the CLI has put it in its own words.
func (c *conn) nameCommand(events []bridge.Event) {
	const follows = 10 * time.Second
	i := slices.IndexFunc(events, func(e bridge.Event) bool { return e.Kind == bridge.Prompt })
	if i >= 0 && time.Since(c.commanded) < follows && strings.HasPrefix(c.standIn.text, "/") && !bridge.HasToken(events[i].Text) {
		events[i].Text, c.commanded = c.standIn.text, time.Time{}
	}
}

func (c *conn) Close() {
	if c.reader != nil {
		c.reader.Close()
	}
}

func (c *conn) Submit(ctx context.Context, pane terminal.Pane, message adapters.Submission) error {
	c.typed, c.token, c.idle = "", message.Token, c.idleDetector()
	if message.Token == "" {
		c.commanded = time.Now()
	}
	return pane.Press(ctx, terminal.Enter)
}

func (c *conn) Clear(ctx context.Context, pane terminal.Pane) error {
	c.typed = ""
	return pane.Press(ctx, c.Typing.Clear)
}

func (c *conn) Interrupt(ctx context.Context, pane terminal.Pane) error {
	if c.reader != nil {
		c.reader.Error = "" // the turn ends as stopped
	}
	return pane.Press(ctx, c.Typing.Interrupt)
}

func (c *conn) Decide(ctx context.Context, pane terminal.Pane, dialog adapters.Dialog, decision adapters.Decision) error {
	if decision.Allow {
		return adapters.Steps(ctx, pane, press(dialog.KeyFor(decision, string(c.Screen.Permission.Allow))).step())
	}
	return adapters.Steps(ctx, pane, c.Screen.Permission.Deny.step())
}

func (c *conn) Handover(argv []string) (adapters.Handover, error) {
	if c.reader == nil || c.reader.Conversation == "" || len(c.ResumeArgs) == 0 {
		return adapters.Handover{}, texts.CannotResume.With(c.Name)
	}
	joined := func(args []string) string { return "\x00" + strings.Join(args, "\x00") + "\x00" }
	bypass := len(c.BypassArgs) > 0 && strings.Contains(joined(argv), joined(c.BypassArgs))
	known := slices.Concat(c.Args, c.NewArgs, c.ResumeArgs, c.ModelArgs, c.EffortArgs, c.InstructionsArgs, c.AttachmentsArgs)
	if bypass {
		known = append(known, c.BypassArgs...)
	}
	// A declaration does not say which flags restrict the CLI, so any that it does not name may.
	program := slices.IndexFunc(argv, func(arg string) bool { return c.Recognize([]string{arg}) })
	// A launcher may give the interpreter the program's name, and flags of its own before the script.
	script := slices.IndexFunc(argv, func(arg string) bool { return filepath.IsAbs(arg) && filepath.Base(arg) == "index.js" })
	for _, arg := range argv[max(program, script)+1:] {
		flag := flagName(arg)
		if strings.HasPrefix(flag, "-") && !slices.ContainsFunc(known, func(own string) bool { return flagName(own) == flag }) {
			return adapters.Handover{}, texts.CannotCarry.With(flag)
		}
	}
	return adapters.Handover{Bypass: bypass}, nil
}

func flagName(arg string) string {
	name, _, _ := strings.Cut(arg, "=")
	return name
}
