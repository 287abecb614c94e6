package scripted

import (
	"context"
	"encoding/json"
	"fmt"
	"os/exec"
	"strings"
	"time"

	"github.com/google/uuid"

	"botmux/adapters/mockmodel"
)

// begin starts one turn for all the prompts.
func (c *cli) begin(prompts []string, source string) {
	ctx, cancel := context.WithCancel(context.Background())
	c.cancel, c.promptID = cancel, uuid.NewString()
	c.callOff()
	go func() {
		c.Lock()
		defer c.Unlock()
		c.turn(ctx, prompts, source)
		cancel()
		c.cancel, c.streaming = nil, ""
		if queued := c.queue; len(queued) > 0 {
			c.queue = nil
			c.begin(queued, "queued")
		}
		c.report()
	}()
}

// report begins a turn about a background command that has ended, once no other runs.
func (c *cli) report() {
	if ended := c.shells.ended; c.cancel == nil && len(ended) > 0 {
		c.shells.ended = ended[1:]
		c.begin(ended[:1], "system")
	}
	c.draw()
}

func (c *cli) turn(ctx context.Context, prompts []string, source string) {
	c.pause("late")
	for _, prompt := range prompts {
		c.print(promptMark + prompt)
		if source == "typed" {
			c.hook(ctx, "UserPromptSubmit", object{"prompt": prompt})
		}
		if command, ok := strings.CutPrefix(prompt, "!"); ok {
			c.shell(ctx, command) // as the real one does, without asking
		}
		kind := "human"
		if source == "system" && strings.HasPrefix(prompt, "<task-notification>") {
			kind = "task-notification"
		}
		c.say("user", block{Type: "text", Text: prompt}, object{"origin": object{"kind": kind}, "promptSource": source})
	}
	for first := true; ; first = false {
		text, call, err := c.askPatiently(ctx)
		c.streaming = ""
		switch {
		case ctx.Err() != nil && first && text == "" && len(prompts) > 0:
			c.draft = prompts[len(prompts)-1] + c.draft // stopped before the first token: no marker
			return
		case err != nil && ctx.Err() == nil:
			c.fail(err)
			return
		case text != "":
			c.print(answerMark + text)
			c.say("assistant", block{Type: "text", Text: text}, object{})
		}
		if call != nil {
			c.use(ctx, *call)
		}
		if ctx.Err() != nil {
			c.say("user", block{Type: "text", Text: "[Request interrupted by user]"}, object{"rowSource": "harness"})
			return
		}
		if call == nil {
			c.hook(ctx, "Stop", object{"last_assistant_message": text, "background_tasks": c.shells.running})
			c.tellFigures(ctx)
			c.record(object{"type": "system", "subtype": "turn_duration"})
			return
		}
		for _, joined := range c.queue {
			c.history = append(c.history, message{"user", []block{{Type: "text", Text: joined}}})
			c.record(object{"type": "attachment", "attachment": object{"type": "queued_command", "prompt": joined}})
		}
		c.queue = nil
	}
}

// say adds a message to the conversation and to the transcript.
func (c *cli) say(role string, content block, record object) {
	c.history = append(c.history, message{role, []block{content}})
	record["type"] = role
	said := object{"role": role, "content": []block{content}}
	if record["message"] = said; role == "assistant" {
		said["id"], said["model"], said["usage"] = c.call, c.modelName, object{"input_tokens": mockmodel.InputTokens, "output_tokens": mockmodel.OutputTokens}
	}
	c.record(record)
	c.guise.record(c.conversation, role, content)
}

// toolInput covers the two tools that the scripted CLI has.
type toolInput struct {
	Command, Description string
	Background           bool `json:"run_in_background"`
	Questions            []struct {
		Question string
		Options  []struct{ Label string }
	}
	Answers map[string]string
}

func (c *cli) use(ctx context.Context, call block) {
	c.say("assistant", call, object{})
	var input toolInput
	_ = json.Unmarshal(call.Input, &input)
	c.print(fmt.Sprintf("%s%s(%s)", answerMark, call.Name, input.Command))
	result := block{Type: "tool_result", ToolUseID: call.ID}
	refusal := ""
	if !c.bypass || len(input.Questions) > 0 || call.Name == "ExitPlanMode" {
		refusal = c.permit(ctx, call, &input)
	}
	switch {
	case refusal != "":
		result.Content, result.IsError = refusal, true
	case len(input.Questions) > 0:
		result.Content = fmt.Sprintf("Your questions have been answered: %q", input.Answers)
	case call.Name == "Bash" && input.Background:
		result.Content = c.shells.start(input.Command, input.Description, func(ending func()) {
			c.Lock()
			defer c.Unlock()
			ending()
			c.report()
		})
	case call.Name == "Bash":
		result.Content, result.IsError = c.shell(ctx, input.Command)
	default:
		result.Content = "Done."
	}
	c.say("user", result, object{})
}

func (c *cli) shell(ctx context.Context, command string) (output string, failed bool) {
	command = c.withEnvFile(command)
	c.unlocked(func() {
		cmd := exec.CommandContext(ctx, "/bin/sh", "-c", command)
		cmd.WaitDelay = 100 * time.Millisecond
		out, err := cmd.CombinedOutput()
		if output, failed = strings.TrimSpace(string(out)), err != nil; failed {
			output = strings.TrimSpace(err.Error() + "\n" + output)
		}
	})
	return output, failed
}

// permit shows the dialog while the hook waits, and takes the first answer. It returns why not, or "".
func (c *cli) permit(ctx context.Context, call block, input *toolInput) (refusal string) {
	rows := []string{call.Name + " command", input.Command, "Do you want to proceed?", promptMark + "1. Yes", "  2. No"}
	if len(input.Questions) > 0 {
		rows = []string{input.Questions[0].Question}
		for i, option := range input.Questions[0].Options {
			rows = append(rows, fmt.Sprintf("  %d. %s", i+1, option.Label))
		}
		rows[1] = promptMark + strings.TrimSpace(rows[1])
	}
	type decision struct {
		Behavior, Message string
		UpdatedInput      toolInput
	}
	hooked := make(chan decision, 1)
	// Like the real CLI, it leaves the hook running when the terminal answers first.
	if cmd := c.hookCommand(context.WithoutCancel(ctx), "PermissionRequest", object{"tool_name": call.Name, "tool_input": call.Input}); cmd != nil {
		go func() {
			var answer struct{ HookSpecificOutput struct{ Decision decision } }
			if out, _ := cmd.Output(); json.Unmarshal(out, &answer) == nil {
				hooked <- answer.HookSpecificOutput.Decision
			}
		}()
	}
	picked := c.open(rows...)
	c.unlocked(func() {
		select {
		case d := <-hooked:
			if input.Answers = d.UpdatedInput.Answers; d.Behavior != "allow" {
				refusal = d.Message
			}
		case choice := <-picked:
			if choice > 0 && len(input.Questions) > 0 {
				input.Answers = map[string]string{input.Questions[0].Question: input.Questions[0].Options[choice-1].Label}
			} else if choice != 1 {
				refusal = rejected
			}
		}
	})
	if refusal == rejected {
		c.cancel()
	}
	c.dialog = nil
	c.draw()
	return refusal
}

const rejected = "The user doesn't want to proceed with this tool use."
