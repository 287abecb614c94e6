package opencode

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"time"

	"botmux/adapters"
	"botmux/bridge/tail"
)

const (
	apiUser     = "opencode"
	callTimeout = 20 * time.Second
)

var errNotFound = errors.New("not found")

// access is how to reach one process's API.
type access struct {
	Port     int    `json:"port"`
	Password string `json:"password"`
	Model    string `json:"model,omitempty"`   // without it, a conversation keeps the one that it has
	Variant  string `json:"variant,omitempty"` // OpenCode's word for the effort

	Tools adapters.ToolPolicy `json:"tools,omitzero"` // for each conversation that we begin
}

type client struct {
	access
	transport *http.Transport // of its own, so that no proxy sees the password
}

func (c *client) open(ctx context.Context, method, path string, in any) (io.ReadCloser, error) {
	var body []byte
	if in != nil {
		body, _ = json.Marshal(in) // of maps, slices and strings
	}
	request, err := http.NewRequestWithContext(ctx, method, fmt.Sprintf("http://127.0.0.1:%d%s", c.Port, path), bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.SetBasicAuth(apiUser, c.Password)
	request.Header.Set("Content-Type", "application/json")
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return nil, fmt.Errorf("OpenCode's API: %w", err)
	}
	if response.StatusCode < http.StatusMultipleChoices {
		return response.Body, nil
	}
	defer response.Body.Close()
	if response.StatusCode == http.StatusNotFound {
		return nil, fmt.Errorf("OpenCode's API: %s: %w", path, errNotFound)
	}
	reason, _ := io.ReadAll(io.LimitReader(response.Body, 500))
	return nil, fmt.Errorf("OpenCode's API: %s: %s: %s", path, response.Status, reason)
}

func (c *client) call(ctx context.Context, method, path string, in, out any) error {
	ctx, cancel := context.WithTimeout(ctx, callTimeout)
	defer cancel()
	body, err := c.open(ctx, method, path, in)
	if err != nil {
		return err
	}
	defer body.Close()
	if out == nil {
		return nil
	}
	return json.NewDecoder(body).Decode(out)
}

func (c *client) get(ctx context.Context, path string, out any) error {
	return c.call(ctx, http.MethodGet, path, nil, out)
}

func (c *client) post(ctx context.Context, path string, in any) error {
	return c.call(ctx, http.MethodPost, path, in, nil)
}

// events calls each with the data of every server-sent event, until the stream breaks.
func (c *client) events(ctx context.Context, each func(data []byte)) {
	body, err := c.open(ctx, http.MethodGet, "/event", nil)
	if err != nil {
		return
	}
	defer body.Close()
	lines := bufio.NewScanner(body)
	lines.Buffer(nil, tail.MaxLine)
	for lines.Scan() {
		if data, isData := bytes.CutPrefix(lines.Bytes(), []byte("data:")); isData {
			each(data)
		}
	}
}
