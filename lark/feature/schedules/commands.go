package schedules

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"
	"unicode"

	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/lark/topic"
	"botmux/store"
	"botmux/store/audit"
	"botmux/workflow/schedule"
	"botmux/workflow/schedule/when"
)

func (r *runner) command(ctx context.Context, call *command.Call) (texts.Text, error) {
	c := invocation{Call: call, runner: r, tasks: r.Tasks, out: r.Outbox}
	if adds(call.Args, r.Tasks.Now()) { // the other verbs must not wait for a host
		c.dir, c.noDir = r.dirFor(ctx, topic.TargetAt(call.Place), reach{})
	}
	return texts.Text{}, call.Commit(func(tx *store.Tx) error {
		c.tx = tx
		return c.run()
	})
}

// adds reports whether args hold a new task, with or without a verb before it.
func adds(args string, now time.Time) bool {
	_, rest := cutWord(args)
	_, _, whole := when.Parse(args, now)
	_, _, afterVerb := when.Parse(rest, now)
	return whole == nil || afterVerb == nil
}

// invocation is one /schedule command. Its change and its reply are one transaction.
type invocation struct {
	*command.Call
	tx     *store.Tx
	runner *runner
	tasks  *schedule.Scheduler
	out    *outbox.Outbox
	dir    string // for a new task
	noDir  error  // why there is none
}

func (c invocation) run() error {
	verb, rest := cutWord(c.Args)
	c.Deed = audit.Deed{} // until something has changed
	switch strings.ToLower(verb) {
	case "", "list", "ls", "列表":
		return c.list()
	case "help", "帮助":
		return c.say(taskManual)
	case "add", "添加":
		return c.add(rest)
	case "edit", "修改":
		return c.edit(rest)
	case "remove", "rm", "delete", "del", "删除":
		return c.apply("remove", rest, c.tasks.Remove, c.briefly(taskRemoved))
	case "pause", "disable", "暂停", "禁用":
		return c.apply("pause", rest, c.tasks.Pause, c.briefly(taskPaused))
	case "resume", "enable", "恢复", "启用":
		return c.apply("resume", rest, c.tasks.Resume, func(task schedule.Task) error { return c.show(taskResumed, task) })
	case "run", "执行":
		return c.apply("run", rest, c.runner.runNow, c.started)
	}
	return c.add(c.Args)
}

func cutWord(text string) (word, rest string) {
	word = text
	if end := strings.IndexFunc(text, unicode.IsSpace); end >= 0 {
		word = text[:end]
	}
	return word, strings.TrimSpace(text[len(word):])
}

func (c invocation) add(text string) error {
	rule, prompt, err := when.Parse(text, c.tasks.Now())
	if err := cmp.Or(err, c.noDir); err != nil {
		return err
	}
	task := schedule.Task{Rule: rule, Prompt: prompt, Target: topic.TargetAt(c.Place)}
	task.Target.Dir = c.dir
	if first, rest := cutWord(prompt); first == "新话题" && rest != "" {
		task.Prompt, task.Target.NewTopic = rest, true
	}
	if !c.Sender.Bot {
		task.Owner = bridge.Sender{ID: c.Sender.ID, Name: c.Sender.Name}
	}
	if task, err = c.tasks.Add(c.tx, task); err != nil {
		return err
	}
	c.Deed = audit.Deed{Action: "schedule add", Subject: task.ID}
	return c.show(taskAdded, task)
}

// edit takes a new schedule, with or without a new prompt.
func (c invocation) edit(args string) error {
	id, text := cutWord(args)
	return c.apply("edit", id, func(tx *store.Tx, id string) (schedule.Task, error) {
		rule, prompt, err := when.Parse(text, c.tasks.Now())
		if refusal, ok := errors.AsType[*when.Error](err); ok && refusal.Cause == when.NoPrompt {
			rule, err = when.ParseRule(text, c.tasks.Now())
		}
		if err != nil {
			return schedule.Task{}, err
		}
		return c.tasks.Edit(tx, id, schedule.Change{Rule: rule, Prompt: prompt})
	}, func(task schedule.Task) error { return c.show(taskEdited, task) })
}

// apply acts on one of this chat's tasks. Those of other chats and bots do not exist here.
func (c invocation) apply(verb, id string, act func(*store.Tx, string) (schedule.Task, error), report func(schedule.Task) error) error {
	if id = strings.Trim(id, "[]"); id == "" {
		return taskNeedsID.With(verb)
	}
	task, err := schedule.Get(c.tx, id)
	if err != nil {
		return err
	}
	if !c.owns(task) {
		return schedule.NotFound(id)
	}
	if task, err = act(c.tx, id); err != nil {
		return err
	}
	c.Deed = audit.Deed{Action: "schedule " + verb, Subject: id}
	return report(task)
}

func (c invocation) owns(task schedule.Task) bool {
	return task.Target.App == c.Place.App && task.Target.Chat == c.Place.Chat
}

func (c invocation) list() error {
	all, err := schedule.List(c.tx)
	if err != nil {
		return err
	}
	here := slices.DeleteFunc(all, func(task schedule.Task) bool { return !c.owns(task) })
	if len(here) == 0 {
		return c.say(taskListEmpty.With(taskManual))
	}
	return c.show(taskListTitle.With(len(here)), here...)
}

func (c invocation) started(task schedule.Task) error {
	if task.Target.Root == c.Place.Shown().Root && !task.Target.NewTopic {
		return nil // the firing announces itself right here
	}
	return c.briefly(taskStarted)(task)
}

func (c invocation) briefly(phrase texts.Text) func(schedule.Task) error {
	return func(task schedule.Task) error { return c.say(phrase.With(task.Name, task.ID)) }
}

func (c invocation) say(text texts.Text) error { return c.out.Say(c.tx, c.Place, text) }

func (c invocation) show(title texts.Text, tasks ...schedule.Task) error {
	var blocks []string
	for _, task := range tasks {
		lines := describe(c.tasks, task, c.Bot.Lang)
		for i, line := range lines {
			lines[i] = card.Escape(line)
		}
		blocks = append(blocks, "**"+lines[0]+"**\n- "+strings.Join(lines[1:], "\n- "))
	}
	reply := card.Reply{Title: "⏰ " + c.Say(title), Color: card.Blue, Markdown: strings.Join(blocks, "\n\n")}
	return c.out.Post(c.tx, c.Place, outbox.Markdown(reply)...)
}
