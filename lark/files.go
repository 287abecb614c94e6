package lark

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"strings"

	larkcore "github.com/larksuite/oapi-sdk-go/v3/core"

	"botmux/assets/texts"
)

// The most bytes that Feishu takes or gives at once.
const (
	MaxImage    = 10 << 20
	MaxFile     = 30 << 20
	MaxDownload = 100 << 20
)

// Resource is an image or a file inside a message.
type Resource struct {
	Type ResourceType `json:"type"`
	Key  string       `json:"key"`
	Name string       `json:"name"` // the sender's choice: never a path
	// Message is set if the resource is inside a merged forward, to the message there that holds it.
	Message string `json:"messageId,omitempty"`
}

// ResourceType is how a Resource is downloaded. Audio and video are files.
type ResourceType string

// The types of Resource.
const (
	Image ResourceType = "image"
	File  ResourceType = "file"
)

// maxMessage bounds the answer that holds one message. A merged forward comes whole, and may be hundreds of megabytes.
const maxMessage = 4 << 20

var (
	errDownloadTooLarge = errors.New("the answer is too large")
	errForwardTooLarge  = fmt.Errorf("%w: %w", errDownloadTooLarge, texts.ForwardTooLong)
)

// UploadImage returns the key under which an image can be sent or shown in a card.
func (c *Client) UploadImage(ctx context.Context, image io.Reader) (string, error) {
	form := larkcore.NewFormdata().AddField("image_type", "message").AddFileWithName("image", "image", image)
	stored, err := call[struct {
		Key string `json:"image_key"`
	}](ctx, c, request{api: "POST /im/v1/images", body: form})
	return stored.Key, err
}

// UploadFile returns the key under which a file can be sent as a message of type "file".
func (c *Client) UploadFile(ctx context.Context, name string, file io.Reader) (string, error) {
	form := larkcore.NewFormdata().AddField("file_type", "stream").AddField("file_name", name).AddFileWithName("file", "file", file)
	stored, err := call[struct {
		Key string `json:"file_key"`
	}](ctx, c, request{api: "POST /im/v1/files", body: form})
	return stored.Key, err
}

// Download streams a resource of the given message to w. After an error, w may hold a part of it.
func (c *Client) Download(ctx context.Context, message string, resource Resource, w io.Writer) error {
	return c.do(ctx, request{
		api:    "GET /im/v1/messages/:id/resources/:key",
		params: larkcore.PathParams{"id": message, "key": resource.Key},
		query:  larkcore.QueryParams{"type": {string(resource.Type)}},
		sink:   w,
	}, nil)
}

// streamer is the SDK's HTTP client. It diverts a download to sink, since the SDK would hold it in memory.
type streamer struct {
	client   *http.Client
	sink     io.Writer
	streamed bool
}

func (s *streamer) Do(req *http.Request) (*http.Response, error) {
	resp, err := s.client.Do(req)
	if err == nil && req.Method == http.MethodGet && strings.HasSuffix(path.Dir(req.URL.Path), "/im/v1/messages") {
		return bounded(resp)
	}
	if err != nil || s.sink == nil || !isDownload(resp) {
		return resp, err
	}
	defer resp.Body.Close()
	n, err := io.Copy(s.sink, io.LimitReader(resp.Body, MaxDownload+1))
	switch {
	case err != nil:
		return nil, err
	case n > MaxDownload:
		return nil, errDownloadTooLarge
	}
	s.streamed = true
	return &http.Response{StatusCode: http.StatusOK, Header: http.Header{}, Body: http.NoBody}, nil
}

// bounded gives up on an answer as soon as it has passed maxMessage.
func bounded(resp *http.Response) (*http.Response, error) {
	defer resp.Body.Close()
	body, err := io.ReadAll(io.LimitReader(resp.Body, maxMessage+1))
	switch {
	case err != nil:
		return nil, err
	case len(body) > maxMessage:
		return nil, errForwardTooLarge
	}
	resp.Body = io.NopCloser(bytes.NewReader(body))
	return resp, nil
}

// isDownload tells a file, which may itself be JSON, from an error under HTTP 200.
func isDownload(resp *http.Response) bool {
	isJSON := strings.Contains(resp.Header.Get("Content-Type"), "application/json")
	return resp.StatusCode == http.StatusOK && (!isJSON || resp.Header.Get("Content-Disposition") != "")
}
