package tmux

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
	"time"

	"botmux/terminal"
	"botmux/terminal/testtool"
)

func TestAReplyEndsOnlyWhereTmuxEndsIt(t *testing.T) {
	out, err := parseReply([]string{
		"%sessions-changed", "%begin 7 1 1", "fields", "%end 7 1 1", "%begin 7 2 1", "%end 7 2 1", "%error 7 2 1", "%end 7 1 1", "rest", "%end 7 2 1",
		"%paste-buffer-changed x", "%begin 7 3 1", "%end 7 3 1", "%begin 7 4 1",
	})
	if want := "fields\n%end 7 2 1\n%error 7 2 1\n%end 7 1 1\nrest\n"; out != want || err != nil {
		t.Errorf("got %q, %v", out, err)
	}
}

func TestALinkThatIsNotReadFreezesNoPaneAndGoesWithItsOwner(t *testing.T) {
	testtool.Need(t, "tmux")
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	await := func(what string, holds func() bool) {
		t.Helper()
		for deadline := time.Now().Add(time.Minute); !holds(); time.Sleep(10 * time.Millisecond) {
			if time.Now().After(deadline) {
				t.Fatal("waited in vain for " + what)
			}
		}
	}
	home := t.TempDir()
	self, err := os.Executable()
	check(err)
	server, err := New(Config{Home: home, Self: self})
	check(err)
	ask := func(command ...string) string {
		out, _ := server.client.invoke(t.Context(), "", command...)
		return out
	}
	defer ask("kill-server")
	pane, err := server.Start(t.Context(), terminal.Spec{ID: "a", Dir: home, Env: os.Environ(), Argv: []string{
		"/bin/sh", "-c", "read x; yes 'a line of output' | head -c 5000000; touch done; read x",
	}})
	check(err)
	l, err := server.client.dial(nil)
	check(err)
	defer l.end(syscall.SIGKILL)
	await("the link", func() bool { return ask("list-clients") != "" })
	_, err = fmt.Fprint(l.requests, strings.Repeat("list-commands\n", 100), "set-option -g @asked yes\n") // far more than a pipe holds
	check(err)
	await("the replies to pile up", func() bool { return ask("show-options", "-gv", "@asked") != "" })

	check(pane.Press(t.Context(), terminal.Enter))
	await("the pane to have printed it all", func() bool { return exists(filepath.Join(home, "done")) })

	// The pipes close one by one, as when the owner is killed, and other clients come and go meanwhile.
	check(l.requests.Close())
	for range 5 {
		ask("resize-window", "-t", "=bmx-a:", "-x", "100")
	}
	_, _ = l.lifeline.Close(), l.guard.Wait()
	await("the client to go", func() bool { return ask("list-clients") == "" })
	_, err = pane.Screen(t.Context())
	check(err)
	ask("kill-server")
	await("the server to end", func() bool {
		out, _ := exec.Command("tmux", "-N", "-S", Socket(home), "ls").CombinedOutput()
		return strings.HasPrefix(string(out), "no server")
	})
}
