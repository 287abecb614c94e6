package mockmodel

import (
	"encoding/json"
	"strings"
)

// anthropic is the Messages API, as Claude Code uses it.
type anthropic struct{}

func (anthropic) parse(_ string, body []byte, r *Request) error {
	var in struct {
		Model    string
		Stream   bool
		Output   struct{ Effort string } `json:"output_config"`
		System   content
		Messages []message
		Tools    []struct{ Name string }
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return err
	}
	r.Model, r.Effort, r.stream = in.Model, in.Output.Effort, in.Stream
	r.add(System, in.System.String())
	for _, m := range in.Messages {
		r.addMessage(m)
	}
	for _, tool := range in.Tools {
		r.Tools = append(r.Tools, tool.Name)
	}
	return nil
}

func (anthropic) shell(_ *Request, command string) *call {
	return &call{name: "Bash", arguments: object{"command": command}}
}

func (anthropic) ask(_ *Request, question object) *call {
	question["multiSelect"] = false
	return &call{name: "AskUserQuestion", arguments: object{"questions": []object{question}}}
}

func (anthropic) reply(w *wire, r *Request) reply {
	return &anthropicReply{w: w, stream: r.stream, message: object{
		"id": newID("msg_"), "type": "message", "role": "assistant", "model": r.Model, "content": []object{},
		"usage": object{"input_tokens": InputTokens, "output_tokens": OutputTokens},
	}}
}

type anthropicReply struct {
	w       *wire
	stream  bool
	message object
	said    strings.Builder
	started bool
}

func (a *anthropicReply) event(kind string, v object) {
	if !a.stream {
		return
	}
	if !a.started {
		a.started = true
		a.w.event("message_start", object{"message": a.message})
	}
	a.w.event(kind, v)
}

func (a *anthropicReply) text(delta string) {
	if a.said.Len() == 0 {
		a.event("content_block_start", object{"index": 0, "content_block": object{"type": "text", "text": ""}})
	}
	a.said.WriteString(delta)
	a.event("content_block_delta", object{"index": 0, "delta": object{"type": "text_delta", "text": delta}})
}

func (a *anthropicReply) end(c *call) {
	blocks, reason := []object{}, "end_turn"
	if a.said.Len() > 0 {
		a.event("content_block_stop", object{"index": 0})
		blocks = append(blocks, object{"type": "text", "text": a.said.String()})
	}
	if c != nil {
		index, use := len(blocks), object{"type": "tool_use", "id": newID("toolu_"), "name": c.name, "input": object{}}
		a.event("content_block_start", object{"index": index, "content_block": use})
		a.event("content_block_delta", object{
			"index": index, "delta": object{"type": "input_json_delta", "partial_json": encode(c.arguments)},
		})
		a.event("content_block_stop", object{"index": index})
		use["input"] = c.arguments
		blocks, reason = append(blocks, use), "tool_use"
	}
	a.event("message_delta", object{"delta": object{"stop_reason": reason}, "usage": a.message["usage"]})
	a.event("message_stop", object{})
	if !a.stream {
		a.message["content"], a.message["stop_reason"] = blocks, reason
		a.w.whole(a.message)
	}
}
