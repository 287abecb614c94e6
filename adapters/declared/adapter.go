package declared

import (
	"context"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"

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
		InjectsContext: len(a.InstructionsArgs) > 0,
		NoTranscript:   a.Transcript == nil,
		Unproven:       true,
		Effort:         len(a.Efforts) > 0,
		Efforts:        a.Efforts,
		Modes:          a.modes(),
		FixedModel:     len(a.ModelArgs) == 0,
		Settle:         time.Second,
		ResumeFailures: a.ResumeFailures,
	}
}

// modes has ModeAsk also where that only takes leaving out the arguments that skip approvals.
func (a *adapter) modes() []adapters.Mode {
	return slices.DeleteFunc(adapters.Modes(), func(mode adapters.Mode) bool {
		_, declared := a.ModeArgs[mode]
		return !declared && (mode != adapters.ModeAsk || len(a.BypassArgs) == 0)
	})
}

// fill returns args with the mark replaced, or nothing if there is no value.
func fill(args []string, mark, value string) (filled []string) {
	for _, arg := range args {
		if value != "" {
			filled = append(filled, strings.ReplaceAll(arg, mark, value))
		}
	}
	return filled
}

func (a *adapter) Launch(spec adapters.LaunchSpec) (adapters.Launch, error) {
	launch, choose := adapters.Launch{Env: a.Env, Conversation: spec.Conversation}, a.ResumeArgs
	switch {
	case spec.Conversation != "" && len(a.ResumeArgs) == 0:
		return adapters.Launch{}, adapters.ErrNoConversation
	case spec.Conversation == "" && len(a.NewArgs) > 0:
		launch.Conversation, choose = uuid.NewString(), a.NewArgs
	}
	if spec.Effort != "" && !slices.Contains(a.Efforts, spec.Effort) {
		launch.Warn(texts.EffortIgnored.With(a.Name, spec.Effort))
		spec.Effort = ""
	}
	launch.Args = slices.Concat(a.Args,
		fill(choose, conversationMark, launch.Conversation),
		spec.Carried, // from Fork
		fill(a.ModelArgs, modelMark, spec.Model),
		fill(a.EffortArgs, effortMark, spec.Effort),
		a.ModeArgs[spec.Mode],
		fill(a.AttachmentsArgs, attachmentsMark, spec.Attachments),
		fill(a.InstructionsArgs, instructionsMark, spec.Instructions))
	if spec.Bypass {
		launch.Args = append(launch.Args, a.BypassArgs...)
	}
	if spec.Model != "" && len(a.ModelArgs) == 0 {
		launch.Warn(texts.ModelIgnored.With(a.Name, spec.Model))
	}
	return launch, nil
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
	if a.Screen.Prompt.Regexp == nil {
		c.typed = instance.Typed
	}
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
	reader  *adapters.Reader // nil without a transcript
	idle    terminal.IdleDetector
	typed   string // put in the input box, and not yet submitted
	token   string // of the last message
	started bool   // it has been ready
}

func (c *conn) Read(ctx context.Context, want adapters.Want) (adapters.Batch, error) {
	if c.reader == nil {
		return adapters.Batch{}, nil
	}
	batch, err := c.reader.Read(ctx, want)
	opening, _, _ := strings.Cut(c.typed, "\n")
	if slices.ContainsFunc(batch.Events, func(e bridge.Event) bool { return e.Kind == bridge.Prompt && strings.Contains(e.Text, opening) }) {
		c.typed = "" // what the screen still shows of it is an echo
	}
	return batch, err
}

func (c *conn) Close() {
	if c.reader != nil {
		c.reader.Close()
	}
}

func (c *conn) Put(ctx context.Context, pane terminal.Pane, text string) error {
	c.typed = text
	var err error
	if c.Typing.Newline == "" {
		err = adapters.Keyboard{}.Put(ctx, pane, text)
	} else {
		err = c.typeLines(ctx, pane, adapters.Padded(text))
	}
	if err != nil {
		return err
	}
	return adapters.Pause(ctx, time.Duration(c.Typing.EnterDelayMs)*time.Millisecond)
}

func (c *conn) typeLines(ctx context.Context, pane terminal.Pane, text string) error {
	for i, line := range strings.Split(strings.ReplaceAll(text, "\t", "    "), "\n") {
		var steps []adapters.Step
		if i > 0 {
			steps = append(steps, adapters.Step{Keys: []terminal.Key{c.Typing.Newline}})
		}
		if err := adapters.Steps(ctx, pane, append(steps, adapters.Step{Type: line})...); err != nil {
			return err
		}
		if err := adapters.Pause(ctx, time.Duration(c.Typing.LineDelayMs)*time.Millisecond); err != nil {
			return err
		}
	}
	return nil
}

func (c *conn) Submit(ctx context.Context, pane terminal.Pane, message adapters.Submission) error {
	c.typed, c.token, c.idle = "", message.Token, c.idleDetector()
	return pane.Press(ctx, terminal.Enter)
}

func (c *conn) Clear(ctx context.Context, pane terminal.Pane) error {
	c.typed = ""
	return pane.Press(ctx, c.Typing.Clear)
}

func (c *conn) Interrupt(ctx context.Context, pane terminal.Pane) error {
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
