package claude

import (
	"context"
	"errors"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/terminal"
)

func TestTheUsersDefaultModeHoldsUnlessItSkipsApprovals(t *testing.T) {
	for _, c := range []struct {
		user, project string
		trusted       bool
		want          string
	}{
		{"", "", false, "manual"},
		{"plan", "", false, "plan"},
		{"acceptEdits", "", false, "acceptEdits"},
		{"auto", "", false, "auto"},
		{"bypassPermissions", "", false, "manual"},
		{"acceptEdits", "default", false, "manual"},
		{"acceptEdits", "plan", false, "plan"},
		{"", "acceptEdits", false, "manual"},
		{"", "acceptEdits", true, "acceptEdits"},
		{"", "auto", true, "manual"},
		{"plan", "bypassPermissions", true, "plan"},
	} {
		home := adapters.RealPath(t.TempDir())
		dir := filepath.Join(home, "project")
		for root, mode := range map[string]string{home: c.user, dir: c.project} {
			adaptertest.Write(t, filepath.Join(root, ".claude/settings.json"), `{"permissions":{"defaultMode":"`+mode+`"}}`)
		}
		if c.trusted {
			adaptertest.Write(t, filepath.Join(home, ".claude.json"), `{"projects":{"`+home+`":{"hasTrustDialogAccepted":true}}}`)
		}
		launch, err := New().Launch(adapters.LaunchSpec{Dir: dir, RunDir: t.TempDir(), Env: map[string]string{"HOME": home}})
		got := adapters.Flags(launch.Args, "--permission-mode")
		if err != nil || !slices.Equal(got, []string{"--permission-mode", c.want}) || (launch.Env[skipTrustVar] == "") != c.trusted {
			t.Errorf("%+v: %v, %v, %v", c, got, launch.Env, err)
		}
	}
}

func TestATakeoverKeepsTheModeInForce(t *testing.T) {
	for footer, want := range map[string]string{"⏸ manual mode on": "manual", "⏸ plan mode on": "plan", "⏵⏵ accept edits on": "acceptEdits"} {
		c := open(t, adapters.Instance{})
		c.footer = []string{footer}
		if got, err := c.Handover([]string{"claude"}); err != nil || got.Bypass || strings.Join(got.Carried, " ") != "--permission-mode "+want {
			t.Errorf("%s: %+v, %v", footer, got, err)
		}
	}
}

// pressed is a pane that only notes its keys.
type pressed struct {
	terminal.Pane
	keys []terminal.Key
}

func (p *pressed) Press(_ context.Context, keys ...terminal.Key) error {
	p.keys = append(p.keys, keys...)
	return nil
}

func TestAMessageIsSubmittedByTheUsersOwnKey(t *testing.T) {
	for bindings, want := range map[string]string{
		`"ctrl+s":"chat:submit"`:                            "enter",
		`"Return":"chat:newline","alt+enter":"chat:submit"`: "meta+enter",
		`"enter":null,"ctrl+k ctrl+s":"chat:submit"`:        "ctrl+k ctrl+s",
		`"enter":"chat:newline","f13":"chat:submit"`:        "ctrl+x enter",
		`"enter":"chat:newline","ctrl+x enter":null`:        "",
		`"enter": broken`:                                   "enter",
	} {
		c, pane := open(t, adapters.Instance{}), &pressed{}
		c.files.config = t.TempDir()
		adaptertest.Write(t, c.bindingsFile(),
			`{"bindings":[{"context":"Select","bindings":{"enter":null}},{"context":"Chat","bindings":{`+bindings+`}}]}`)
		_, unbound := errors.AsType[adapters.UnboundError](c.Submit(t.Context(), pane, adapters.Submission{}))
		if keys := (adapters.Bindings{{Keys: want}}).For(""); !slices.Equal(pane.keys, keys) || unbound != (want == "") {
			t.Errorf("%s: pressed %q, unbound: %t", bindings, pane.keys, unbound)
		}
	}
}
