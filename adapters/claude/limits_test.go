package claude

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/bridge"
)

const replyRecord = `{"type":"assistant","message":{"id":"CALL","content":[{"type":"thinking"}],` +
	`"usage":{"input_tokens":3,"cache_creation_input_tokens":7,"cache_read_input_tokens":100,"output_tokens":OUT}}}` + "\n"

func reply(call, output string) string {
	return strings.NewReplacer("CALL", call, "OUT", output).Replace(replyRecord)
}

func TestAReplyOfSeveralRecordsAndASubagentsWorkCountOnce(t *testing.T) {
	path := filepath.Join(t.TempDir(), "talk.jsonl")
	agent := filepath.Join(filepath.Dir(path), "talk", "subagents", "agent-1.jsonl")
	c := &conn{reader: &adapters.Reader{Follower: &adapters.Follower{Position: adapters.Position{Path: path}}}}
	var queue bridge.Queue
	turn := func(transcript string) {
		var events []bridge.Event
		for line := range strings.Lines(transcript + `{"type":"system","subtype":"turn_duration"}`) {
			events = append(events, parse([]byte(line))...)
		}
		for _, e := range c.withSubagents(events) {
			queue.Apply(e, time.Time{})
		}
	}
	adaptertest.Write(t, agent, reply("b", "1"))
	turn(reply("a", "1") + reply("a", "20"))
	adaptertest.Write(t, agent, reply("b", "1")+reply("b", "5"))
	turn("")
	if want := (bridge.Spend{Input: 20, Cached: 200, Output: 25}); queue.Unbilled != want {
		t.Errorf("%+v, want %+v", queue.Unbilled, want)
	}
}

func TestWordsAboutALimitOrARetryInAnAnswerMeanNothing(t *testing.T) {
	captured := adaptertest.File(t, "screen-api-retrying.txt")
	if got := cut(adaptertest.Screen(captured)).retry(); got != (bridge.Retry{Attempt: 2, Of: 2, Cause: "500 mock failure 500"}) {
		t.Errorf("the CLI's own status is read as %+v", got)
	}
	if got := cut(adaptertest.Screen(strings.Replace(captured, "✻ 500", "● 500", 1))).retry(); got != (bridge.Retry{}) {
		t.Errorf("an answer is read as %+v", got)
	}
	for _, flag := range []string{"false", "true"} {
		for _, e := range parse([]byte(`{"type":"assistant","isApiErrorMessage":` + flag + `,"message":{"content":"You've hit your limit · resets 9pm (UTC)"}}`)) {
			if e.Limit != nil {
				t.Errorf("%+v", e)
			}
		}
	}
}
