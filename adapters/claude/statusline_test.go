package claude

import (
	"fmt"
	"io"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/bridge"
)

func TestTheStatusLineCountsEachDollarOnceAndNoneFromBeforeAResume(t *testing.T) {
	for source, want := range map[string][]float64{"startup": {2, 1, 0, 0.5}, "resume": {0, 1, 0, 0.5}} {
		dir := t.TempDir()
		must(t, runHook(dir, strings.NewReader(`{"hook_event_name":"SessionStart","source":"`+source+`"}`), io.Discard))
		for _, total := range []float64{2, 2, 3, 0, 0.5} { // a refresh, and a /clear
			input := fmt.Sprintf(`{"model":{"id":"m"},"effort":{"level":"high"},"context_window":{"context_window_size":9},"cost":{"total_cost_usd":%v},`+
				`"rate_limits":{"seven_day":{"used_percentage":92,"resets_at":1798563395}}}`, total)
			var passed strings.Builder
			if must(t, runStatusLine(dir, strings.NewReader(input), &passed)); passed.String() != input {
				t.Errorf("the user's status line gets %q", &passed)
			}
		}
		c := open(t, adapters.Instance{})
		c.hooks.Path = filepath.Join(dir, hookLog)
		events, _, err := c.readHooks()
		must(t, err)
		var got []float64
		for _, e := range events {
			got = append(got, e.Spent.Cost)
			week := bridge.Quota{Minutes: 10080, Percent: 92, Resets: time.Unix(1798563395, 0)}
			if e.Gauge != (bridge.Gauge{Model: "m", Effort: "high", Window: 9}) || e.Quotas != (bridge.Quotas{1: week}) {
				t.Errorf("%+v", e)
			}
		}
		if !cmp.Equal(got, want) {
			t.Errorf("after a %s: %v, want %v", source, got, want)
		}
	}
}

func TestTheUsersStatusLineGetsTheInputAndKeepsItsSettings(t *testing.T) {
	home, dir := t.TempDir(), t.TempDir()
	adaptertest.Write(t, filepath.Join(home, ".claude/settings.json"), `{"statusLine":{"type":"command","command":"echo mine","padding":2}}`)
	adaptertest.Write(t, filepath.Join(dir, ".claude/settings.json"), `{"statusLine":{"command":"read a; echo \"it's ${a##* }\" # done"}}`)
	spec := adapters.LaunchSpec{Dir: dir, Env: map[string]string{"HOME": home}, Self: "echo", RunDir: "/run dir"}
	line := New().choices(spec).statusLine(spec)
	shown, err := exec.Command("/bin/sh", "-c", fmt.Sprint(line["command"])).Output()
	if must(t, err); string(shown) != "it's "+statusEvent+"\n" || line["padding"] != 2.0 {
		t.Errorf("%q from %v", shown, line)
	}
}

func TestATurnsCostComesBeforeItsEnd(t *testing.T) {
	got := withFigures([]bridge.Event{{Kind: bridge.Said}, {Kind: bridge.End}, {Kind: bridge.Prompt}}, []bridge.Event{{Kind: bridge.Delta}, {Kind: bridge.Usage}})
	want := []bridge.Event{{Kind: bridge.Said}, {Kind: bridge.Usage}, {Kind: bridge.End}, {Kind: bridge.Prompt}, {Kind: bridge.Delta}}
	if !cmp.Equal(got, want) {
		t.Error(cmp.Diff(want, got))
	}
}
