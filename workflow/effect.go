package workflow

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"strings"
	"time"

	"botmux/workflow/schedule/when"
)

// Executor names a side effect.
type Executor string

// The executors.
const (
	FeishuSend  Executor = "feishu-send"
	FeishuReply Executor = "feishu-reply"
	Schedule    Executor = "botmux-schedule"
)

// keyLife is how long an idempotency key may be repeated; 0 is for ever. Feishu
// remembers one for an hour, and a call that starts just before the end must not outlast it.
func (e Executor) keyLife() time.Duration {
	if e == Schedule {
		return 0
	}
	return 55 * time.Minute
}

// An Effect is a Message or a Task.
type Effect interface{ effect() }

// Message is the checked input of FeishuSend, which has a Chat, or FeishuReply, which has a ReplyTo.
type Message struct {
	App, Chat, ReplyTo string
	InThread           bool
	Type               string
	Content            string // plain text if Type is "text", else Feishu's JSON
}

// Task is the checked input of Schedule.
type Task struct {
	Name, Prompt, Dir string
	Phrase            string
	Rule              when.Rule // if it has no Kind, Phrase decides
	App, Chat, Root   string
	Scope, Deliver    string
	Times             int // 0 is no limit
}

func (Message) effect() {}
func (Task) effect()    {}

// read checks an input whose references have been resolved.
func (e Executor) read(input json.RawMessage) (Effect, error) {
	var f findings
	effect := e.effectOf(f.object("input", decode(input)))
	if len(f.errors) > 0 {
		return nil, f.errors
	}
	return effect, nil
}

func (e Executor) effectOf(o *fields) Effect {
	if e == Schedule {
		return readTask(o)
	}
	return readMessage(o, e)
}

func readMessage(o *fields, e Executor) Message {
	o.require("larkAppId", "content")
	m := Message{App: o.text("larkAppId"), Content: o.text("content"), Type: cmp.Or(o.text("msgType"), "text")}
	if e == FeishuSend {
		o.require("chatId")
		m.Chat = o.text("chatId")
	} else {
		o.require("rootMessageId")
		m.ReplyTo, m.InThread = o.text("rootMessageId"), o.flag("replyInThread")
	}
	if m.Type != "text" && m.Content != "" && !json.Valid([]byte(m.Content)) {
		o.fail(o.at("content"), "must be Feishu's JSON, as a string, for a message of type %q", m.Type)
	}
	o.refuseOthers()
	return m
}

func readTask(o *fields) Task {
	o.require("name", "schedule", "prompt", "workingDir", "chatId")
	task := Task{
		Name: o.text("name"), Prompt: o.text("prompt"), Dir: o.text("workingDir"), Phrase: o.text("schedule"),
		App: o.text("larkAppId"), Chat: o.text("chatId"), Root: o.text("rootMessageId"),
		Scope: o.oneOf("scope", "thread", "chat"), Deliver: o.oneOf("deliver", "origin", "local", "new-topic"),
		Times: o.child("repeat").integer("times", 1),
	}
	if parsed := o.child("parsed"); parsed.values != nil {
		if err := json.Unmarshal(Encode(parsed.values), &task.Rule); err != nil {
			o.fail(parsed.path, "is not a schedule: %v", err)
		}
	}
	return task
}

func hash(data []byte) string {
	sum := sha256.Sum256(data)
	return hex.EncodeToString(sum[:])
}

// effectKey fits Feishu's uuid, which takes 50 characters.
func effectKey(parts ...string) string {
	return ("wf_" + hash([]byte(strings.Join(parts, "\x00"))))[:50]
}
