package tmux_test

import (
	"errors"
	"fmt"
	"sync"
	"testing"

	"botmux/terminal"
	"botmux/terminal/panetest"
)

func TestScreensReadAtOnceEachGetTheirOwnTextOrError(t *testing.T) {
	server, _ := panetest.Tmux(t)
	panes := make([]terminal.Pane, 4)
	for i := range panes {
		panes[i] = panetest.Shell(t, server, fmt.Sprint("p", i), fmt.Sprintf("echo pane %d; read x", i))
		panetest.Await(t, panes[i], "pane")
	}
	const gone = 2
	must(t, panes[gone].Kill(t.Context()))
	var readers sync.WaitGroup
	for n := range 100 {
		readers.Go(func() {
			i := n % len(panes)
			screen, err := panes[i].Screen(t.Context())
			switch {
			case i == gone && !errors.Is(err, terminal.ErrGone), i != gone && err != nil:
				t.Errorf("pane %d: %v", i, err)
			case i != gone && (screen.Lines[0] != fmt.Sprint("pane ", i) || len(screen.Lines) != terminal.Rows):
				t.Errorf("pane %d shows %q", i, screen.Lines)
			}
		})
	}
	readers.Wait()
}
