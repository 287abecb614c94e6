package mockmodel

import (
	"cmp"
	"encoding/json"
	"strings"
)

// gemini is Google's generateContent API, as Gemini CLI uses it.
type gemini struct{}

type geminiContent struct {
	Role  string
	Parts []struct {
		Text             string
		FunctionResponse *struct {
			Response struct{ Output, Error string }
		}
	}
}

func (gemini) parse(path string, body []byte, r *Request) error {
	var in struct {
		SystemInstruction geminiContent
		Contents          []geminiContent
		Tools             []struct{ FunctionDeclarations []struct{ Name string } }
	}
	if err := json.Unmarshal(body, &in); err != nil {
		return err
	}
	model, method, _ := strings.Cut(path, ":")
	r.Model, r.stream = model, method == "streamGenerateContent"
	r.addGemini(System, in.SystemInstruction)
	for _, c := range in.Contents {
		if c.Role == "model" {
			r.addGemini(Assistant, c)
		} else {
			r.addGemini(User, c)
		}
	}
	for _, tools := range in.Tools {
		for _, tool := range tools.FunctionDeclarations {
			r.Tools = append(r.Tools, tool.Name)
		}
	}
	return nil
}

func (r *Request) addGemini(role Role, c geminiContent) {
	for _, part := range c.Parts {
		if result := part.FunctionResponse; result != nil {
			r.add(Tool, cmp.Or(result.Response.Output, result.Response.Error))
		} else {
			r.add(role, part.Text)
		}
	}
}

func (gemini) shell(_ *Request, command string) *call {
	return &call{name: "run_shell_command", arguments: object{"command": command}}
}

func (gemini) ask(_ *Request, question object) *call {
	question["type"] = "choice"
	return &call{name: "ask_user", arguments: object{"questions": []object{question}}}
}

func (gemini) reply(w *wire, r *Request) reply { return &geminiReply{w: w, stream: r.stream} }

type geminiReply struct {
	w      *wire
	stream bool
	unsent strings.Builder
}

func candidate(parts ...object) object {
	return object{"content": object{"role": "model", "parts": parts}}
}

func (g *geminiReply) text(delta string) {
	if g.stream {
		g.w.data(encode(object{"candidates": []object{candidate(object{"text": delta})}}))
	} else {
		g.unsent.WriteString(delta)
	}
}

func (g *geminiReply) end(c *call) {
	parts := []object{{"text": g.unsent.String()}}
	if c != nil {
		parts = append(parts, object{"functionCall": object{"name": c.name, "args": c.arguments}})
	}
	last := candidate(parts...)
	last["finishReason"] = "STOP"
	response := object{"candidates": []object{last}, "usageMetadata": object{
		"promptTokenCount": InputTokens, "candidatesTokenCount": OutputTokens, "totalTokenCount": InputTokens + OutputTokens,
	}}
	if g.stream {
		g.w.data(encode(response))
	} else {
		g.w.whole(response)
	}
}
