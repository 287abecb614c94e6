package mockmodel

import (
	"encoding/json"
	"slices"
	"strings"
)

// completions is OpenAI's chat completions API, as OpenCode and Qwen Code use it.
type completions struct{}

func (completions) parse(_ string, body []byte, r *Request) error {
	var in struct {
		Model    string
		Stream   bool
		Effort   string `json:"reasoning_effort"`
		Messages []message
		Tools    []struct{ Function struct{ Name string } }
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return err
	}
	r.Model, r.Effort, r.stream = in.Model, in.Effort, in.Stream
	for _, m := range in.Messages {
		r.addMessage(m)
	}
	for _, tool := range in.Tools {
		r.Tools = append(r.Tools, tool.Function.Name)
	}
	return nil
}

// either is the first name if the CLI offers that tool, or else the second.
func either(r *Request, first, second string) string {
	if slices.Contains(r.Tools, first) {
		return first
	}
	return second
}

func (completions) shell(r *Request, command string) *call {
	return &call{
		name:      either(r, "bash", "run_shell_command"),
		arguments: object{"command": command, "description": "Run a command", "is_background": false},
	}
}

func (completions) ask(r *Request, question object) *call {
	question["multiSelect"] = false
	return &call{name: either(r, "question", "ask_user_question"), arguments: object{"questions": []object{question}}}
}

func (completions) reply(w *wire, r *Request) reply {
	return &completionsReply{w: w, r: r, id: newID("chatcmpl-")}
}

type completionsReply struct {
	w    *wire
	r    *Request
	id   string
	said strings.Builder
}

func (o *completionsReply) envelope(choice object) object {
	choice["index"] = 0
	return object{"id": o.id, "model": o.r.Model, "created": o.r.At.Unix(), "choices": []object{choice}}
}

func (o *completionsReply) text(delta string) {
	o.said.WriteString(delta)
	if o.r.stream {
		o.w.data(encode(o.envelope(object{"delta": object{"role": "assistant", "content": delta}})))
	}
}

func (o *completionsReply) end(c *call) {
	rest := object{"role": "assistant"}
	choice := object{"finish_reason": "stop"}
	if c != nil {
		choice["finish_reason"] = "tool_calls"
		rest["tool_calls"] = []object{{
			"index": 0, "id": newID("call_"), "type": "function",
			"function": object{"name": c.name, "arguments": encode(c.arguments)},
		}}
	}
	last := o.envelope(choice)
	last["usage"] = object{
		"prompt_tokens": InputTokens, "completion_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
	}
	if !o.r.stream {
		rest["content"], choice["message"] = o.said.String(), rest
		o.w.whole(last)
		return
	}
	choice["delta"] = rest
	o.w.data(encode(last))
	o.w.data("[DONE]")
}
