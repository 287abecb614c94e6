package claude

import (
	"bytes"
	"encoding/json"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"botmux/bridge"
)

func TestTheHookLogStaysSmallAndLosesNoAnswer(t *testing.T) {
	dir := t.TempDir()
	c := &conn{hooks: hookCursor{Path: filepath.Join(dir, hookLog)}}
	for turn := range 40 {
		id := strconv.Itoa(turn)
		var answers []string
		for _, h := range []hook{
			{Event: "UserPromptSubmit", PromptID: id, Prompt: "hello"},
			{Event: "MessageDisplay", PromptID: id, Delta: strings.Repeat("x", 100<<10)},
			{Event: "Stop", PromptID: id, Answer: id},
		} {
			payload, _ := json.Marshal(h)
			err := runHook(dir, bytes.NewReader(payload), io.Discard)
			events, _, readErr := c.readHooks()
			if err != nil || readErr != nil {
				t.Fatal(err, readErr)
			}
			for _, e := range events {
				if e.Kind == bridge.Early {
					answers = append(answers, e.Text)
				}
			}
		}
		if info, _ := os.Stat(c.hooks.Path); !slices.Equal(answers, []string{id}) || info.Size() > hookLogSize {
			t.Fatalf("turn %d: answers %q, and a log of %d bytes", turn, answers, info.Size())
		}
	}
}

func TestAHugeTextIsPastedWholeInFewPieces(t *testing.T) {
	text := strings.Repeat("a short line\n", 20_000)
	if cut := pieces(text); len(cut) != 2*endPieces+1 || strings.Join(cut, "") != text {
		t.Fatalf("%d pieces", len(cut))
	}
}
