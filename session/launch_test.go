package session_test

import (
	"os"
	"path/filepath"
	"testing"

	"botmux/adapters"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/terminal/panetest"
)

func TestABotsShellPathWrapperAndVariablesReachTheNextLaunchAndSpareALiveOne(t *testing.T) {
	t.Parallel()
	rig := sessiontest.New(t)
	script := func(name, body string) string {
		path := filepath.Join(rig.Home, name)
		panetest.Must(t, os.WriteFile(path, []byte("#!/bin/sh\n"+body+"\n"), 0o700))
		return path
	}
	self, _ := os.Executable()
	shell := script("shell", `FROM=shell exec /bin/sh "$@"`)
	path := script("path", `VIA=path exec `+adapters.ShellLine(self)+` "$@"`)
	wrapper := script("wrapper", `export VIA="$1"; shift; exec `+adapters.ShellLine(self)+` "$@"`)
	rig.SetProfile(func(p *session.Profile) { p.Shell, p.Path, p.Env = shell, path, map[string]string{"OWN": "a $b"} })
	rig.Run()
	chat := rig.Open()
	launchedWith := func() string {
		chat.Answer(chat.Say(`[[run printf %s "$FROM, $VIA, $OWN" > seen]][[say ok]]`))
		seen, _ := os.ReadFile(filepath.Join(rig.Dir, "seen"))
		return string(seen)
	}
	expect(t, "the first launch", launchedWith(), "shell, path, a $b")
	rig.SetProfile(func(p *session.Profile) { p.Wrapper = wrapper + " wrapped" })
	expect(t, "the live CLI", launchedWith(), "shell, path, a $b")
	chat.Do(session.Restart{})
	expect(t, "the next launch", launchedWith(), "shell, wrapped, a $b")
}
