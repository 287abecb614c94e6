package adapters

import (
	"cmp"
	"encoding/json"
	"io"
	"strings"

	"botmux/bridge/tail"
	"botmux/store/agentfile"
)

// LastRecord returns the transcript's last line that decodes into a T that matches.
func LastRecord[T any](path string, match func(T) bool) (record T, found bool) {
	_, found, _ = tail.Rewind(path, func(line []byte) bool {
		var candidate T
		if json.Unmarshal(line, &candidate) != nil || !match(candidate) {
			return false
		}
		record = candidate
		return true
	})
	return record, found
}

// FirstRecord decodes a transcript's first line. It is the zero T if there is none yet.
func FirstRecord[T any](path string) (record T) {
	if file, err := agentfile.Open(path); err == nil {
		defer file.Close()
		_ = json.NewDecoder(io.LimitReader(file, tail.MaxLine)).Decode(&record)
	}
	return record
}

// Reason returns the message inside a provider's error, which CLIs often record as JSON within text.
func Reason(text string) string {
	var body struct{ Error struct{ Message string } }
	if start := strings.IndexByte(text, '{'); start >= 0 {
		_ = json.NewDecoder(strings.NewReader(text[start:])).Decode(&body) // or else it is no JSON
	}
	return cmp.Or(body.Error.Message, text)
}
