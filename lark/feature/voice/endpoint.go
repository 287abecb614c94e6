package voice

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/textproto"
	"net/url"
	"os"
	"slices"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/session/backoff"
	"botmux/store/config"
)

const (
	defaultModel = "whisper-1"
	mostTries    = 3
	firstRetry   = 300 * time.Millisecond
	longestCause = 300 // characters of a failure that are logged
)

// newClient sends to the address that it is given, and to no other.
func newClient() *http.Client {
	return &http.Client{
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
		Transport: &http.Transport{DisableKeepAlives: true, Proxy: func(r *http.Request) (*url.URL, error) {
			if r.URL.Scheme != "https" {
				return nil, nil // a proxy could read the audio and the key
			}
			return http.ProxyFromEnvironment(r)
		}},
	}
}

// A failure is one try that gave no text.
type failure struct {
	notice  texts.Text // for the chat, where guests read too
	cause   string     // for the log
	passing bool
}

// post asks an endpoint like OpenAI's, and again after a failure that may pass: the sender would have to speak again.
func (e ears) post(ctx context.Context, bot config.Bot, path string) (string, error) {
	s := config.Of[Settings](bot).SpeechToText
	body, kind, err := form(s, path)
	if err != nil {
		return "", err
	}
	return within(ctx, s, func(ctx context.Context) (string, error) {
		pauses := backoff.Pauses{First: firstRetry, Longest: 5 * time.Second}
		for try := 1; ; try++ {
			text, failed := ask(ctx, s, body, kind)
			if failed == nil {
				return text, nil
			}
			if ctx.Err() == nil {
				e.Log.Warn("the endpoint did not transcribe a voice message", "bot", bot.Name, "error", failed.notice.En, "cause", withoutSecrets(failed.cause, s))
			}
			if !failed.passing || try == mostTries || !backoff.Sleep(ctx, pauses.Next()) {
				return "", failed.notice
			}
		}
	})
}

func form(s SpeechToText, path string) (body []byte, kind string, err error) {
	audio, err := os.ReadFile(path)
	if err != nil {
		return nil, "", err
	}
	var out bytes.Buffer
	writer := multipart.NewWriter(&out)
	for _, field := range [][2]string{{"model", cmp.Or(s.Model, defaultModel)}, {"language", s.Language}, {"prompt", s.Prompt}, {"response_format", "json"}} {
		if field[1] != "" {
			_ = writer.WriteField(field[0], field[1]) // a buffer takes all
		}
	}
	file, err := writer.CreatePart(textproto.MIMEHeader{
		"Content-Disposition": {multipart.FileContentDisposition("file", "voice.ogg")}, "Content-Type": {"audio/ogg"},
	})
	if err == nil {
		_, err = file.Write(audio)
	}
	err = errors.Join(err, writer.Close())
	return out.Bytes(), writer.FormDataContentType(), err
}

func ask(ctx context.Context, s SpeechToText, body []byte, kind string) (string, *failure) {
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, s.endpoint().String(), bytes.NewReader(body))
	if err != nil {
		return "", unreached(err)
	}
	request.Header.Set("Content-Type", kind)
	if s.APIKey != "" {
		request.Header.Set("Authorization", "Bearer "+s.APIKey)
	}
	response, err := newClient().Do(request)
	if err != nil {
		return "", unreached(err)
	}
	defer response.Body.Close()
	answer, err := io.ReadAll(io.LimitReader(response.Body, maxAnswer))
	if err != nil {
		return "", unreached(err)
	}
	var transcript struct{ Text *string }
	failed := &failure{cause: string(answer)}
	switch status := response.StatusCode; {
	case status/100 == 2 && json.Unmarshal(bytes.TrimPrefix(answer, []byte("\uFEFF")), &transcript) == nil && transcript.Text != nil:
		return *transcript.Text, nil
	case status/100 == 2:
		failed.notice, failed.cause = noTranscript, "an answer of the type "+response.Header.Get("Content-Type")
	case status/100 == 3:
		failed.notice, failed.cause = redirected.With(status), ""
	case status == http.StatusUnauthorized, status == http.StatusForbidden:
		failed.notice, failed.cause = keyRefused.With(status), "" // such an answer often quotes the key
	default:
		failed.notice, failed.passing = refused.With(status), status == http.StatusTooManyRequests || status/100 == 5
	}
	return "", failed
}

func unreached(err error) *failure {
	if wrapped, is := errors.AsType[*url.Error](err); is {
		err = wrapped.Err // without the address, which may hold a key
	}
	return &failure{notice: unreachable, cause: err.Error(), passing: true}
}

// withoutSecrets withholds a cause that shows any stretch of the key, or of a password or a query in the address.
func withoutSecrets(cause string, s SpeechToText) string {
	const stretch = 6
	address := s.endpoint()
	password, _ := address.User.Password()
	secrets := []string{s.APIKey, password}
	for _, values := range address.Query() {
		secrets = append(secrets, values...)
	}
	cause = card.Line(cause, longestCause)
	if slices.ContainsFunc(secrets, func(secret string) bool {
		size := min(stretch, len(secret))
		for at := 0; size > 0 && at+size <= len(secret); at++ {
			if strings.Contains(cause, secret[at:at+size]) {
				return true
			}
		}
		return false
	}) {
		return "withheld, since it may show the key"
	}
	return cause
}
