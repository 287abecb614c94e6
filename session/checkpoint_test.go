package session

import (
	"testing"
	"time"

	"botmux/bridge"
)

func TestOnlyACheckpointThatNothingRestsOnIsPutOff(t *testing.T) {
	stored := Info{Status: Working, Waiting: 1}
	begin := func(c *core) { c.info.Waiting, c.info.LastActive = 0, time.Now() }
	card := func(c *core) { c.emit(View{Status: Working}) }
	for name, c := range map[string]struct {
		work   job
		change func(*core)
		want   time.Duration
	}{
		"a turn has begun":            {observeJob{}, begin, quickTurn},
		"a card while the hooks run":  {beforePromptJob{}, card, quickHooks},
		"a card":                      {nil, card, 0},
		"a paste":                     {pasteJob{}, begin, 0},
		"Enter":                       {enterJob{}, begin, 0},
		"a launch":                    {launchJob{}, begin, 0},
		"an answer":                   {nil, func(c *core) { c.emit(Answer{}) }, 0},
		"what the hooks may read":     {beforePromptJob{}, func(c *core) { c.emit(Spent{}) }, 0},
		"the last turn's end":         {beforePromptJob{}, func(c *core) { c.emit(View{Status: Ready}) }, 0},
		"a caller's reply":            {beforePromptJob{}, func(c *core) { c.replies = append(c.replies, func() {}) }, 0},
		"one more message that waits": {nil, func(c *core) { c.info.Waiting++ }, 0},
		"a turn with no transcript":   {nil, func(c *core) { begin(c); c.Blind = true }, 0},
		"another asker":               {nil, func(c *core) { c.info.Asked = bridge.Origin{Ref: "om_2"} }, 0},
	} {
		core := &core{info: stored, running: c.work, state: state{Process: &process{}}}
		if c.change(core); core.commitPatience(c.work, stored) != c.want {
			t.Errorf("%s may wait for %v", name, core.commitPatience(c.work, stored))
		}
	}
}
