package daemon

import (
	"cmp"
	"errors"
	"testing"
	"time"

	"botmux/session"
	"botmux/session/host"
)

func TestAPodOrAVolumeIsGivenUpOnlyWhenItsSessionCertainlyHasNoUseForIt(t *testing.T) {
	closed := session.Info{Status: session.Closed, Closed: time.Now().Add(-36 * time.Hour)}
	elsewhere := session.Spec{Workspace: session.Workspace{Host: "box"}}
	for name, c := range map[string]struct {
		info session.Info
		err  error
		days *int
		want host.Need
	}{
		"unknown":               {err: session.ErrNotFound, want: host.NeedsNothing},
		"unreadable":            {err: errors.New("I/O error"), want: host.NeedsMachine},
		"damaged":               {info: session.Info{Status: session.Failed}, want: host.NeedsMachine},
		"launching":             {info: session.Info{Status: session.Starting}, want: host.NeedsMachine},
		"idle":                  {info: session.Info{Status: session.Ready, PID: 7}, want: host.NeedsMachine},
		"moved away":            {info: session.Info{Spec: elsewhere, Status: session.Ready, PID: 7}, days: new(0), want: host.NeedsDisk},
		"asleep":                {info: session.Info{Status: session.Asleep}, days: new(0), want: host.NeedsDisk},
		"closed":                {info: closed, want: host.NeedsDisk},
		"closed, within a term": {info: closed, days: new(2), want: host.NeedsDisk},
		"closed, past a term":   {info: closed, days: new(1), want: host.NeedsNothing},
	} {
		c.info.Host = cmp.Or(c.info.Host, "pods")
		if got := needOf("pods", c.info, c.err, c.days); got != c.want {
			t.Errorf("%s: %d", name, got)
		}
	}
}
