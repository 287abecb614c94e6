package mockmodel

import (
	"encoding/json"
	"slices"
	"strings"
)

// responses is OpenAI's Responses API, as Codex uses it.
type responses struct{}

// A responsesTool is a tool, or a namespace of them.
type responsesTool struct {
	Name  string
	Tools []responsesTool
}

func (responses) parse(_ string, body []byte, r *Request) error {
	var in struct {
		Model        string
		Instructions string
		Reasoning    struct{ Effort string }
		Tools        []responsesTool
		Input        []struct {
			message
			Type   string
			Output content
			Tools  []responsesTool
		}
		Text struct{ Format object }
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return err
	}
	r.Model, r.Effort = in.Model, in.Reasoning.Effort
	r.add(System, in.Instructions)
	for _, item := range in.Input {
		in.Tools = append(in.Tools, item.Tools...)
		if strings.HasSuffix(item.Type, "_call_output") {
			r.add(Tool, item.Output.String())
		} else {
			r.addMessage(item.message)
		}
	}
	if in.Text.Format == nil { // the request for a title offers tools too
		r.Tools = toolNames(in.Tools)
	}
	return nil
}

func toolNames(tools []responsesTool) (names []string) {
	for _, tool := range tools {
		names = append(append(names, tool.Name), toolNames(tool.Tools)...)
	}
	return names
}

// shell asks to leave the sandbox where that can be asked, so that an approval is needed as in the other CLIs.
func (responses) shell(r *Request, command string) *call {
	arguments := object{"cmd": command}
	mayAsk := true
	for _, part := range r.Parts { // a resumed conversation is told its permissions again
		if strings.Contains(part.Text, "<permissions instructions>") {
			mayAsk = !strings.Contains(part.Text, "Approval policy is currently never")
		}
	}
	if mayAsk {
		arguments["sandbox_permissions"], arguments["justification"] = "require_escalated", "May I run this?"
	}
	if slices.Contains(r.Tools, "exec") {
		return &call{name: "exec", source: "text((await tools.exec_command(" + encode(arguments) + ")).output)"}
	}
	return &call{name: "exec_command", arguments: arguments}
}

func (responses) ask(_ *Request, question object) *call {
	question["id"] = "question"
	return &call{name: "request_user_input", arguments: object{"questions": []object{question}}}
}

func (responses) reply(w *wire, _ *Request) reply {
	return &responsesReply{w: w, id: newID("resp_"), item: newID("msg_")}
}

type responsesReply struct {
	w        *wire
	id, item string
	said     strings.Builder
}

func (o *responsesReply) message() object {
	return object{
		"type": "message", "id": o.item, "role": "assistant",
		"content": []object{{"type": "output_text", "text": o.said.String()}},
	}
}

func (o *responsesReply) start() {
	o.w.event("response.created", object{"response": object{"id": o.id}})
}

func (o *responsesReply) text(delta string) {
	if o.said.Len() == 0 {
		o.start()
		o.w.event("response.output_item.added", object{"item": o.message()})
	}
	o.said.WriteString(delta)
	o.w.event("response.output_text.delta", object{"item_id": o.item, "delta": delta})
}

func (o *responsesReply) end(c *call) {
	if o.said.Len() == 0 {
		o.start()
	} else {
		item := o.message()
		item["phase"] = "final_answer"
		if c != nil {
			item["phase"] = "commentary"
		}
		o.w.event("response.output_item.done", object{"item": item})
	}
	if c != nil {
		item := object{"call_id": newID("call_"), "name": c.name}
		if c.source != "" {
			item["type"], item["input"] = "custom_tool_call", c.source
		} else {
			item["type"], item["arguments"] = "function_call", encode(c.arguments)
		}
		o.w.event("response.output_item.done", object{"item": item})
	}
	o.w.event("response.completed", object{"response": object{"id": o.id, "usage": object{
		"input_tokens": InputTokens, "output_tokens": OutputTokens, "total_tokens": InputTokens + OutputTokens,
	}}})
}
