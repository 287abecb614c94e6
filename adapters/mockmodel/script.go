package mockmodel

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
)

const slowPace = 100 * time.Millisecond

type directive struct{ verb, argument string }

func (d directive) callsTool() bool { return d.verb == "run" || d.verb == "ask" || d.verb == "tool" }

func parseScript(prompt string) []directive {
	verbs := []string{"say", "echo", "empty", "slow", "wait", "fail", "limit", "run", "ask", "tool"}
	var script []directive
	for {
		_, rest, opened := strings.Cut(prompt, "[[")
		inside, rest, closed := strings.Cut(rest, "]]")
		if !opened || !closed {
			return script
		}
		if verb, argument, _ := strings.Cut(inside, " "); slices.Contains(verbs, verb) {
			script = append(script, directive{verb, argument})
		}
		prompt = rest
	}
}

// background matches what a first prompt repeats of the topic's earlier messages, which is no script.
var background = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(?s)<conversation hint=.*?</conversation>`) })

// remaining is the script without what earlier replies of this turn have played.
func (s *Server) remaining(r *Request) []directive {
	prompt := background().ReplaceAllString(r.Prompt, "")
	script := parseScript(prompt)
	for phrase, cued := range s.options.Cues {
		if script == nil && strings.Contains(prompt, phrase) {
			script = parseScript(cued)
		}
	}
	for range r.Results {
		i := slices.IndexFunc(script, directive.callsTool)
		if i < 0 {
			return nil
		}
		script = script[i+1:]
	}
	return script
}

// play writes one reply, or returns the status with which to refuse the request.
func (s *Server) play(ctx context.Context, p protocol, r *Request, out reply) (status int) {
	pace, said := s.options.Pace, false
	say := func(text string) {
		said = true
		speak(ctx, out, text, pace)
	}
	for _, d := range s.remaining(r) {
		switch d.verb {
		case "say":
			say(strings.ReplaceAll(d.argument, `\n`, "\n"))
		case "echo":
			say(r.Prompt)
		case "empty":
			said = true
		case "slow":
			pause, _ := time.ParseDuration(d.argument)
			pace = cmp.Or(pause, slowPace)
		case "wait":
			s.update(func() { r.Gates = append(r.Gates, d.argument) })
			if s.until(ctx, func() bool { return s.released[d.argument] }) != nil {
				return 0
			}
		case "fail":
			if status := s.fails(r, d.argument); status != 0 {
				return status
			}
		case "limit":
			if s.runsOut(r, d.argument) {
				return http.StatusTooManyRequests
			}
		default:
			out.end(toolCall(p, r, d))
			return 0
		}
	}
	if !said {
		say(cmp.Or(WorkflowAnswer(r.Prompt), defaultAnswer(r, pace > s.options.Pace)))
	}
	out.end(nil)
	return 0
}

func speak(ctx context.Context, out reply, text string, pace time.Duration) {
	for text != "" {
		word := text
		if pace > 0 {
			word = firstWord(text)
			select {
			case <-time.After(pace):
			case <-ctx.Done():
				return
			}
		}
		out.text(word)
		text = text[len(word):]
	}
}

// firstWord ends after a space or, since Chinese has none, after a few characters.
func firstWord(text string) string {
	const longest = 12 // bytes
	for i, r := range text {
		if i >= longest {
			return text[:i]
		}
		if r == ' ' || r == '\n' {
			return text[:i+1]
		}
	}
	return text
}

func toolCall(p protocol, r *Request, d directive) *call {
	switch d.verb {
	case "run":
		return p.shell(r, d.argument)
	case "ask":
		fields := strings.Split(d.argument, "|")
		options := []object{}
		for _, label := range fields[1:] {
			label = strings.TrimSpace(label)
			options = append(options, object{"label": label, "description": "Choose " + label})
		}
		return p.ask(r, object{"question": strings.TrimSpace(fields[0]), "header": "Question", "options": options})
	}
	name, input, _ := strings.Cut(d.argument, " ")
	arguments := object{}
	_ = json.Unmarshal([]byte(input), &arguments) // the CLI reports what is missing
	return &call{name: name, arguments: arguments}
}

const (
	introEn = "I am a **mock model** on this machine, so I cannot think. All the rest is real: " +
		"your message reached a CLI in a terminal, and this is its answer.\n\n" +
		"Send one of these to see more:\n\n" +
		"- `[[run touch hello.txt && ls -l]]` runs a command\n" +
		"- `[[ask Which colour? | Red | Blue]]` asks you a question\n" +
		"- `[[slow 1s]]` answers slowly, so that you can stop it\n" +
		"- `[[fail 400 1]]` makes the model fail once, so that you can try again\n" +
		"- `[[fail 500 2]]` makes the CLI retry twice\n" +
		"- `[[limit 1m]]` uses up the account's allowance for a minute"
	introZh = "我是跑在本机的**模拟模型**，不会思考。其余都是真的：你的消息进了终端里的 CLI，这条就是它的回答。\n\n" +
		"发送下面任意一条，看看更多效果：\n\n" +
		"- `[[run touch 你好.txt && ls -l]]` 执行一条命令\n" +
		"- `[[ask 选哪个颜色？ | 红色 | 蓝色]]` 向你提问\n" +
		"- `慢一点 [[slow 1s]]` 慢慢回答，方便你试试停止\n" +
		"- `[[fail 400 1]]` 让模型报错一次，方便你试试重试\n" +
		"- `[[fail 500 2]]` 让 CLI 自己重试两次\n" +
		"- `[[limit 1m]]` 让账号的额度用完一分钟"
)

// slowCount is how far a slow answer counts.
const slowCount = 30

func defaultAnswer(r *Request, slow bool) string {
	intro, report, counting := introEn, "The tool returned:", "Counting:"
	if strings.ContainsFunc(r.Prompt, func(r rune) bool { return unicode.Is(unicode.Han, r) }) {
		intro, report, counting = introZh, "工具返回了：", "数数："
	}
	if len(r.Results) == 0 && slow { // a word to a line, because some CLIs report only whole lines
		lines := []string{counting}
		for i := range slowCount {
			lines = append(lines, strconv.Itoa(i+1))
		}
		return strings.Join(lines, "\n")
	}
	if len(r.Results) == 0 {
		return intro
	}
	return fmt.Sprintf("%s\n\n```\n%s\n```", report, strings.TrimSpace(r.Results[len(r.Results)-1]))
}

// sideAnswer serves a request without tools, which a CLI makes for its own use.
func sideAnswer(body []byte) string {
	if bytes.Contains(body, []byte(`"json_schema"`)) || bytes.Contains(body, []byte(`"responseJsonSchema"`)) {
		return `{"title":"Mock conversation"}`
	}
	if bytes.Contains(body, []byte("state_snapshot")) { // Gemini CLI asks for a summary in this form
		return "<state_snapshot>Mock conversation</state_snapshot>"
	}
	return "Mock conversation"
}

// WorkflowAnswer answers the prompt of a workflow's step with the first example
// in its output schema. It returns "" for any other prompt.
func WorkflowAnswer(prompt string) string {
	const opening, closing, schemaLabel = "<WORKFLOW_OUTPUT>", "</WORKFLOW_OUTPUT>", "JSON Schema:"
	if !strings.Contains(prompt, opening) {
		return ""
	}
	var schema struct{ Examples []json.RawMessage }
	if at := strings.LastIndex(prompt, schemaLabel); at >= 0 {
		_ = json.NewDecoder(strings.NewReader(prompt[at+len(schemaLabel):])).Decode(&schema) // it need not have one
	}
	return opening + string(append(schema.Examples, json.RawMessage("{}"))[0]) + closing
}
