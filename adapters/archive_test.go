package adapters

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"
	"unicode/utf8"

	"botmux/bridge"
)

func FuzzTextAfterReadsWhatJSONWrote(f *testing.F) {
	for _, text := range []string{"", "登录 😀", `"title":"forged"`, "a\\\n\u2028<", strings.Repeat("汉\"", 2000)} {
		f.Add(text, 20)
	}
	f.Fuzz(func(t *testing.T, text string, cut int) {
		record, _ := json.Marshal(struct {
			Before string `json:"before"`
			Title  string `json:"title"`
		}{text, text})
		got := TextAfter(record, `"title":`)
		if utf8.ValidString(text) && (!strings.HasPrefix(text, strings.TrimRight(got, "\ufffd")) || len(record) < skimmed && got != text) {
			t.Errorf("%s is read as %q", record, got)
		}
		TextAfter(record[:min(max(cut, 0), len(record))], `"before":`) // a buffer may end anywhere
	})
}

func TestAForkHasItsOwnIDAndEndsWhereItWasAskedFor(t *testing.T) {
	dir, asked := t.TempDir(), time.Unix(100, 0)
	parse := func(line []byte) []bridge.Event {
		var r struct{ Prompt int64 }
		if _ = json.Unmarshal(line, &r); r.Prompt == 0 {
			return nil
		}
		return []bridge.Event{{Kind: bridge.Prompt, At: time.Unix(r.Prompt, 0)}}
	}
	const history = `{"id":"ID","prompt":99,"saved":"/old/result"}` + "\n" + `{"id":"ID","said":"answer"}` + "\n"
	for _, rest := range []string{`{"id":"old","prompt":101}` + "\n" + `{"said":"later"}` + "\n", `{"half":"writ`} {
		parent, fork := filepath.Join(dir, "parent"), filepath.Join(dir, "new", "fork")
		err := errors.Join(os.WriteFile(parent, []byte(strings.ReplaceAll(history, "ID", "old")+rest), 0o600),
			Parent{ID: "old", Until: asked}.CopyAs(parent, fork, "new", parse))
		if copied, _ := os.ReadFile(fork); err != nil || string(copied) != strings.ReplaceAll(history, "ID", "new") {
			t.Errorf("copied %s: %v", copied, err)
		}
	}
	if err := (Parent{ID: "old"}).CopyAs(filepath.Join(dir, "gone"), filepath.Join(dir, "fork"), "new", parse); !errors.Is(err, ErrNoConversation) {
		t.Errorf("a missing parent gives %v", err)
	}
}
