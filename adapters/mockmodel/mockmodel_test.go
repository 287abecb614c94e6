package mockmodel

import (
	"encoding/json"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
)

func start(t testing.TB) *Server {
	t.Helper()
	s, err := Start(Options{})
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = s.Close() })
	return s
}

// dialects are, by path, a request with the prompt TEXT, into which a tool's result goes at RESULT.
var dialects = map[string]struct{ body, result, shell string }{
	"/v1/messages": {
		`{"stream":true,"tools":[{"name":"Bash"}],"messages":[{"role":"user","content":TEXT}RESULT]}`,
		`,{"role":"user","content":[{"type":"tool_result","content":"42"},{"type":"text","text":"<system-reminder>"}]}`, `"Bash"`,
	},
	"/v1/responses": {
		`{"tools":[{"name":"exec"}],"input":[{"role":"user","content":[{"text":TEXT}]}RESULT]}`,
		`,{"type":"custom_tool_call_output","output":"42"}`, "tools.exec_command",
	},
	"/v1/chat/completions": {
		`{"stream":true,"tools":[{"function":{"name":"bash"}}],"messages":[{"role":"user","content":TEXT}RESULT]}`,
		`,{"role":"tool","content":"42"}`, `"bash"`,
	},
	"/v1beta/models/m:streamGenerateContent": {
		`{"tools":[{"functionDeclarations":[{"name":"x"}]}],"contents":[{"role":"user","parts":[{"text":TEXT}]}RESULT]}`,
		`,{"role":"user","parts":[{"functionResponse":{"response":{"output":"42"}}}]}`, `"run_shell_command"`,
	},
}

func post(t *testing.T, s *Server, path, prompt, result string) (status int, reply string) {
	t.Helper()
	text, _ := json.Marshal(prompt)
	body := strings.NewReplacer("TEXT", string(text), "RESULT", result).Replace(dialects[path].body)
	response, err := http.Post(s.URL+path, "application/json", strings.NewReader(body))
	if err != nil {
		t.Error(err)
		return 0, ""
	}
	defer response.Body.Close()
	all, _ := io.ReadAll(response.Body)
	return response.StatusCode, string(all)
}

func TestScriptPlaysAlikeInEveryProtocol(t *testing.T) {
	const script = "please [[say before]] [[run ls]] [[say after]]"
	for path, dialect := range dialects {
		s := start(t)
		if _, reply := post(t, s, path, script, ""); !strings.Contains(reply, "before") || !strings.Contains(reply, dialect.shell) || strings.Contains(reply, "after") {
			t.Errorf("%s, up to the call: %s", path, reply)
		}
		if _, reply := post(t, s, path, script, dialect.result); !strings.Contains(reply, "after") || strings.Contains(reply, "before") {
			t.Errorf("%s, from its result: %s", path, reply)
		}
		if r := s.Requests()[1]; r.Prompt != script || !slices.Equal(r.Results, []string{"42"}) || r.Done.Before(r.At) {
			t.Errorf("%s recorded %+v", path, r)
		}
		if status, _ := post(t, s, path, "[[fail 429]]", ""); status != http.StatusTooManyRequests {
			t.Errorf("%s failed with %d", path, status)
		}
	}
}

func TestGateHoldsTheReplyUntilItIsReleased(t *testing.T) {
	s, replies := start(t), make(chan string)
	go func() {
		_, reply := post(t, s, "/v1/messages", "[[wait g]] [[say through]]", "")
		replies <- reply
	}()
	if err := s.AwaitGate(t.Context(), "g"); err != nil || !s.Requests()[0].Done.IsZero() {
		t.Errorf("%v, %+v", err, s.Requests())
	}
	s.Release("g")
	if reply := <-replies; !strings.Contains(reply, "through") {
		t.Error(reply)
	}
}

func FuzzRequest(f *testing.F) {
	for _, dialect := range dialects {
		f.Add(strings.NewReplacer("TEXT", `"[[ask q | a]] [[tool x {}]] [[run ls]]"`, "RESULT", dialect.result).Replace(dialect.body))
	}
	f.Fuzz(func(t *testing.T, body string) {
		for _, p := range []protocol{anthropic{}, responses{}, completions{}, gemini{}} {
			r := &Request{}
			_ = p.parse("", []byte(body), r)
			r.findPrompt()
			for _, d := range parseScript(r.Prompt) {
				if d.callsTool() && toolCall(p, r, d) == nil {
					t.Errorf("no call for %+v", d)
				}
			}
		}
	})
}
