package opencode

import (
	"encoding/json"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"sync/atomic"
	"testing"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
)

func TestSubmitAfterACrashSendsNothingThatIsStillBeingStored(t *testing.T) {
	const token = "bmx-abcdefghij"
	var created, prompts, reads atomic.Int32
	api := http.NewServeMux()
	api.HandleFunc("POST /session", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprintf(w, `{"id":"ses_%d"}`, created.Add(1)) })
	api.HandleFunc("GET /session/ses_1", func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `{"id":"ses_1"}`) })
	api.HandleFunc("POST /tui/select-session", func(http.ResponseWriter, *http.Request) {})
	api.HandleFunc("POST /session/ses_1/prompt_async", func(http.ResponseWriter, *http.Request) { prompts.Add(1) })
	api.HandleFunc("GET /session/ses_1/message", func(w http.ResponseWriter, _ *http.Request) {
		if reads.Add(1) < 3 {
			fmt.Fprint(w, "[]")
		} else {
			fmt.Fprintf(w, `[{"info":{"role":"user"},"parts":[{"type":"text","text":%q}]}]`, token)
		}
	})
	server := httptest.NewServer(api)
	defer server.Close()

	instance := adapters.Instance{RunDir: t.TempDir()}
	record, _ := json.Marshal(access{Port: server.Listener.Addr().(*net.TCPAddr).Port})
	adaptertest.Write(t, filepath.Join(instance.RunDir, accessFile), string(record))
	adaptertest.Write(t, filepath.Join(instance.RunDir, conversationFile), "")
	for range 2 { // each with a new Conn and no checkpoint
		message := adapters.Submission{Text: token, Token: token, Direct: true}
		if err := adaptertest.Open(t, Adapter{}, instance).Submit(t.Context(), nil, message); err != nil {
			t.Fatal(err)
		}
	}
	if created.Load() != 1 || prompts.Load() != 1 {
		t.Errorf("%d conversations and %d prompts", created.Load(), prompts.Load())
	}
}
