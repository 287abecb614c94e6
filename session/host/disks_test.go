package host

import (
	"context"
	"errors"
	"slices"
	"testing"

	"botmux/store/config"
	"botmux/terminal/panetest"
)

// depot has a Disk for each way in which one can be left. erasing, if set, runs in the middle of an Erase.
type depot struct {
	pods
	erasing func()
}

func (*depot) Disks(context.Context) ([]Disk, error) {
	return []Disk{
		{Session: "held", Running: true}, {Session: "live", Running: true}, {Session: "asleep", Running: true, Checked: true},
		{Session: "spare", Checked: true}, {Session: "unsure"}, {Session: "unsaved", Checked: true, Unsaved: []string{"shop"}},
	}, nil
}

func (d *depot) Erase(_ context.Context, session string, force bool) (bool, error) {
	if d.erasing != nil {
		d.erasing()
	}
	d.note(map[bool]string{false: "erase ", true: "force "}[force] + session)
	return true, nil
}

func TestTidyingSparesWhatIsHeldOrNeededOrMayHoldWork(t *testing.T) {
	fleet := &depot{pods: pods{dialer: honest}}
	hosts := start(t, config.Host{}, fleet)
	held := Address{"box", "held"}
	defer hosts.Hold(held, func() {}).Release()
	_, err := echo.Call(t.Context(), hosts, held, []string{""})
	panetest.Must(t, err)
	panetest.Must(t, hosts.Tidy(t.Context(), "box", func(session string) Need {
		if need, known := map[string]Need{"live": NeedsMachine, "asleep": NeedsDisk}[session]; known {
			return need
		}
		return NeedsNothing
	}))
	if _, err := hosts.Erase(t.Context(), held, true); !errors.Is(err, ErrInUse) {
		t.Errorf("a disk in use: %v", err)
	}
	if asked := fleet.note(""); !slices.Equal(asked, []string{"prepare held", "suspend asleep", "erase spare"}) {
		t.Error(asked)
	}
}

func TestAMachineThatIsAskedForDuringAnEraseStartsAfterIt(t *testing.T) {
	fleet := &depot{pods: pods{dialer: honest}}
	hosts, at := start(t, config.Host{}, fleet), Address{"box", "reopened"}
	fleet.erasing = func() {
		t.Cleanup(hosts.Hold(at, func() {}).Release)
		_, err := echo.Call(t.Context(), hosts, Address{"box", "other"}, []string{""}) // time enough to start, and nothing else waits
		panetest.Must(t, err)
	}
	_, err := hosts.Erase(t.Context(), at, true)
	panetest.Must(t, err)
	_, err = echo.Call(t.Context(), hosts, at, []string{""})
	panetest.Must(t, err)
	if asked := fleet.note("")[:4]; !slices.Equal(asked, []string{"suspend reopened", "prepare other", "force reopened", "prepare reopened"}) {
		t.Error(asked)
	}
}
