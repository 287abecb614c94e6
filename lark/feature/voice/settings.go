package voice

import (
	"net/url"
	"strings"
	"unicode"
)

// Settings are the feature's fields of bots.json.
type Settings struct {
	SpeechToText SpeechToText `json:"speechToText"`
}

// SpeechToText names either an endpoint or a command.
type SpeechToText struct {
	URL      string `json:"url"`
	APIKey   string `json:"apiKey"`
	Model    string `json:"model"`
	Language string `json:"language"`
	Prompt   string `json:"prompt"` // names and terms to expect

	Command []string `json:"command"`

	MaxSeconds     int `json:"maxSeconds"`
	TimeoutSeconds int `json:"timeoutSeconds"`
}

const (
	transcriptions = "/audio/transcriptions"
	longestTimeout = 3600
)

// Check implements config.Checker. It repeats no value, since a key may have been pasted into the wrong field.
func (s *Settings) Check(refuse func(key, format string, args ...any)) {
	const key = "speechToText"
	switch t := s.SpeechToText; {
	case t.URL != "" && len(t.Command) > 0:
		refuse(key, `%q has both "url" and "command"; keep one`, key)
	case t.URL != "" && t.endpoint() == nil:
		refuse(key, `"url" in %q must be an address like https://api.openai.com/v1`, key)
	case t.URL == "" && t.APIKey+t.Model+t.Language+t.Prompt != "":
		refuse(key, `"apiKey", "model", "language" and "prompt" in %q are for an endpoint; add its "url", or remove them`, key)
	case strings.ContainsFunc(t.APIKey, func(r rune) bool { return r <= ' ' || r >= unicode.MaxASCII }):
		refuse(key, `"apiKey" in %q has a space or a character that no key has; copy it again, without "Bearer"`, key)
	case len(t.Command) > 0 && t.Command[0] == "":
		refuse(key, `"command" in %q must begin with a program`, key)
	case t.TimeoutSeconds > longestTimeout:
		refuse(key, `"timeoutSeconds" in %q may be at most %d`, key, longestTimeout)
	}
}

// endpoint completes the address of a server or of its API. It is nil if URL is neither.
func (t SpeechToText) endpoint() *url.URL {
	address, err := url.Parse(t.URL)
	if err != nil || address.Scheme != "http" && address.Scheme != "https" || address.Hostname() == "" {
		return nil
	}
	switch path := strings.TrimRight(address.Path, "/"); {
	case path == "":
		address.Path = "/v1" + transcriptions
	case strings.HasSuffix(path, transcriptions):
		address.Path = path
	default:
		address.Path = path + transcriptions
	}
	return address
}
