package scripted

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
)

// message and block are those of the Messages API.
type message struct {
	Role    string  `json:"role"`
	Content []block `json:"content"`
}

type block struct {
	Type      string          `json:"type"`
	Text      string          `json:"text,omitempty"`
	ID        string          `json:"id,omitempty"`
	Name      string          `json:"name,omitempty"`
	Input     json.RawMessage `json:"input,omitempty"`
	ToolUseID string          `json:"tool_use_id,omitempty"`
	Content   string          `json:"content,omitempty"`
	IsError   bool            `json:"is_error,omitempty"`
}

// ask streams the model's next reply onto the screen, and to the display hook line by line.
func (c *cli) ask(ctx context.Context) (text string, call *block, err error) {
	body, err := json.Marshal(object{
		"model": c.modelName, "output_config": object{"effort": c.effort}, "stream": true, "system": c.systemPrompt(), "messages": c.history,
		"tools": []object{{"name": "Bash"}, {"name": "AskUserQuestion"}},
	})
	if err != nil {
		return "", nil, err
	}
	shown, pieces := 0, 0
	display := func(upTo int) {
		if upTo > shown {
			c.hook(ctx, "MessageDisplay", object{"index": pieces, "delta": c.streaming[shown:upTo]})
			shown, pieces = upTo, pieces+1
		}
	}
	url := c.model + "/v1/messages"
	c.unlocked(func() {
		call, err = stream(ctx, url, body, func(delta string) {
			c.Lock()
			defer c.Unlock()
			c.streaming += delta
			display(strings.LastIndexByte(c.streaming, '\n') + 1)
			c.draw()
		})
	})
	if call != nil {
		display(len(c.streaming))
	}
	return c.streaming, call, err
}

func stream(ctx context.Context, url string, body []byte, onText func(string)) (call *block, err error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, url, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		reason, _ := io.ReadAll(response.Body)
		return nil, refusalOf(response, reason)
	}
	lines := bufio.NewScanner(response.Body)
	lines.Buffer(nil, 16<<20)
	for lines.Scan() {
		var event struct {
			Block block `json:"content_block"`
			Delta struct {
				Text  string
				Input string `json:"partial_json"`
			}
		}
		data, _ := bytes.CutPrefix(lines.Bytes(), []byte("data:"))
		switch {
		case json.Unmarshal(data, &event) != nil:
		case event.Block.Type == "tool_use":
			call = &block{Type: "tool_use", ID: event.Block.ID, Name: event.Block.Name}
		case call != nil:
			call.Input = append(call.Input, event.Delta.Input...)
		case event.Delta.Text != "":
			onText(event.Delta.Text)
		}
	}
	return call, lines.Err()
}
