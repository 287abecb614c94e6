package demo

import (
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"time"
	"unicode/utf8"

	"botmux/lark/sim"
)

// The demo has no microphone. What follows this mark in a message is sent as a voice message's audio.
const voiceMark = "🎤"

// voiceOf leaves out a mention, which a voice message cannot carry.
func voiceOf(text string) (voice sim.Content, is bool) {
	before, words, marked := strings.Cut(text, voiceMark)
	if before = strings.TrimSpace(before); !marked || before != "" && (before[0] != '@' || strings.Contains(before, " ")) {
		return nil, false
	}
	words = strings.TrimSpace(words)
	return sim.Voice([]byte(words), time.Second+time.Duration(utf8.RuneCountInString(words))*100*time.Millisecond), true
}

// withTranscriber adds a stand-in for OpenAI's endpoint, which hears such audio.
func withTranscriber(feishu http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path != "/v1/audio/transcriptions" {
			feishu.ServeHTTP(w, r)
			return
		}
		var audio []byte
		file, _, err := r.FormFile("file")
		if err == nil {
			defer file.Close()
			audio, err = io.ReadAll(file)
		}
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		_ = json.NewEncoder(w).Encode(map[string]string{"text": string(audio)})
	})
}
