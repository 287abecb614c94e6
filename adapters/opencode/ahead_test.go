package opencode

import (
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/bridge"
)

const (
	first   = `{"info":{"id":"m1","role":"user","time":{"created":1}},"parts":[{"type":"text","text":"first"}]}`
	ahead   = `{"info":{"id":"m3","role":"user","time":{"created":3}},"parts":[{"type":"text","text":"ahead","metadata":{"botmuxAhead":true}}]}`
	calling = `{"info":{"id":"m2","role":"assistant","parentID":"m1","finish":"tool-calls","time":{"created":2,"completed":9}}}`
)

func answering(id int, parent, text string) string {
	return fmt.Sprintf(`{"info":{"id":"m%d","role":"assistant","parentID":%q,"finish":"stop","time":{"created":%[1]d,"completed":9}},`+
		`"parts":[{"id":"p%[1]d","type":"text","text":%[3]q}]}`, id, parent, text)
}

func list(messages ...string) string { return "[" + strings.Join(messages, ",") + "]" }

func TestAMessageSentAheadCountsOnceTheModelHasIt(t *testing.T) {
	for want, listed := range map[string]string{
		"first > answered both":                      list(first, calling, ahead, answering(4, "m3", "both")),
		"first > answered one\nahead > answered two": list(first, answering(2, "m1", "one"), ahead, answering(4, "m3", "two")),
		"first > answered missed caught":             list(first, calling, ahead, answering(4, "m1", "missed"), answering(5, "m3", "caught")),
		"first > answered one":                       list(first, answering(2, "m1", "one"), ahead),
	} {
		var messages []message
		var h history
		if err := json.Unmarshal([]byte(listed), &messages); err != nil {
			t.Fatal(err)
		}
		if got := adaptertest.Story(h.take(messages)); got != want || h.Waiting != strings.HasSuffix(listed, ahead+"]") {
			t.Errorf("%s\nwant\n%s\nwaiting: %t", got, want, h.Waiting)
		}
	}
}

// serve stands for an API that gives these answers. It returns a connection, and the requests so far that were no GET.
func serve(t *testing.T, instance adapters.Instance, tools adapters.ToolPolicy, answers map[string]string) (*apiConn, func() string) {
	var mu sync.Mutex
	var writes string
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		mu.Lock()
		defer mu.Unlock()
		if body, _ := io.ReadAll(r.Body); r.Method != http.MethodGet {
			writes += fmt.Sprintln(r.Method, r.URL.Path, string(body))
		}
		if answer, has := answers[r.URL.Path]; has {
			fmt.Fprint(w, answer)
		} else {
			fmt.Fprint(w, "{}")
		}
	}))
	t.Cleanup(server.Close)
	instance.RunDir = t.TempDir()
	record, _ := json.Marshal(access{Port: server.Listener.Addr().(*net.TCPAddr).Port, Tools: tools})
	adaptertest.Write(t, filepath.Join(instance.RunDir, accessFile), string(record))
	adaptertest.Write(t, filepath.Join(instance.RunDir, conversationFile), instance.Conversation)
	conn := adaptertest.Open(t, Adapter{}, instance).(*apiConn)
	conn.here = true
	return conn, func() string {
		mu.Lock()
		defer mu.Unlock()
		return writes
	}
}

func TestAMessageThatItsTurnLeftUntakenIsGivenBack(t *testing.T) {
	conn, writes := serve(t, adapters.Instance{Conversation: "s"}, adapters.ToolPolicy{}, map[string]string{"/session/s/message": list(first, calling, ahead)})
	if _, err := conn.read(t.Context(), news{}); err != nil || writes() != "" {
		t.Fatal(err, writes())
	}
	conn.idleSince = time.Now().Add(-2 * stalledAfter)
	events, err := conn.read(t.Context(), news{})
	if err != nil || len(events) != 2 || events[0].Kind != bridge.Returned || events[0].Text != "ahead" || events[1].Kind != bridge.Interrupted {
		t.Errorf("%+v, %v", events, err)
	}
	if writes() != "DELETE /session/s/message/m3 \n" || conn.history.busy() {
		t.Errorf("%s%+v", writes(), conn.history)
	}
}

func TestAMessageSentAheadToAProcessThatEndedIsInTheConversationOnce(t *testing.T) {
	for listed, again := range map[string]bool{list(calling, ahead): true, list(ahead, answering(4, "m3", "unheard")): false} {
		instance := adapters.Instance{Conversation: "s", Started: time.Now(), Cursor: []byte(`{"conversation":"s","since":1,"open":true}`)}
		conn, writes := serve(t, instance, adapters.ToolPolicy{}, map[string]string{"/session/s/message": listed})
		err := conn.Submit(t.Context(), nil, adapters.Submission{Text: "ahead", Token: "ahead", Direct: true})
		if err != nil || strings.HasPrefix(writes(), "DELETE /session/s/message/m3") != again || strings.Contains(writes(), "prompt_async") != again {
			t.Errorf("again: %t: %v\n%s", again, err, writes())
		}
	}
}

func TestAListOfAllowedToolsDeniesEveryOtherOne(t *testing.T) {
	policy := adapters.ToolPolicy{Allow: []string{"read", "bash", "docs_*"}, Deny: []string{"bash"}}
	conn, writes := serve(t, adapters.Instance{}, policy, map[string]string{
		"/experimental/tool/ids": `["invalid","bash","read","write","apply_patch","mine"]`, "/mcp": `{"docs":{},"my.db":{}}`, "/session": `{"id":"s"}`,
	})
	var denied []string
	for _, name := range []string{"bash", "edit", "mine", "my_db_*"} {
		denied = append(denied, `{"action":"deny","pattern":"*","permission":"`+name+`"}`)
	}
	if err := conn.begin(t.Context()); err != nil || writes() != `POST /session {"permission":`+list(denied...)+"}\n" {
		t.Error(err, writes())
	}
	if err := (Adapter{}).CheckTools(adapters.ToolPolicy{Deny: []string{"write"}}); err == nil {
		t.Error("a name that OpenCode would pass over was taken")
	}
}
