package session_test

import (
	"errors"
	"html"
	"os"
	"path/filepath"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/bridge"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/store"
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

func TestAConversationIsKeptWhereAWrapperMovesTheCLIsFiles(t *testing.T) {
	for _, faults := range []string{"", "no-hooks"} {
		t.Run(faults, func(t *testing.T) {
			rig, chat := start(t, faults)
			self, _ := os.Executable()
			path := filepath.Join(rig.Home, "moved")
			panetest.Must(t, os.WriteFile(path, []byte("#!/bin/sh\nexport BOTMUX_HOME="+adapters.ShellLine(t.TempDir())+"\n"+adapters.ShellLine(self)+` "$@"`), 0o700))
			rig.SetProfile(func(p *session.Profile) { p.Path = path })
			chat.Answer(chat.Say("remember the walrus [[say ok]]"))
			chat.Reach(session.Ready)
			chat.Do(session.Restart{})
			expect(t, "the answer", chat.Answer(chat.Say("[[say again]]")), "again")
			expect(t, "remembered", lastRequest(rig).Contains("walrus"), true)
			expect(t, "notices", len(sessiontest.Heard[session.Notice](chat)), 0)
		})
	}
}

func TestASessionKeepsItsWrapperWhenTheBotMovesToAnotherCLI(t *testing.T) {
	rig, chat := start(t, "")
	self, _ := os.Executable()
	rig.SetProfile(func(p *session.Profile) { p.Wrapper = "env CONFINED=yes " + self })
	chat.Answer(chat.Say("[[say ok]]"))
	rig.SetProfile(func(p *session.Profile) { p.CLI, p.Wrapper = "other", "env CONFINED=yes other" })
	chat.Do(session.Restart{})
	expectIn(t, chat.Answer(chat.Say("[[run echo confined=$CONFINED]]")), "confined=yes")
}

func TestAnAttachmentIsNamedInTheSessionsOwnFolder(t *testing.T) {
	rig, chat := start(t, "")
	saved := filepath.Join(rig.Home, "om_1", "a&b.log")
	panetest.Must(t, errors.Join(os.Mkdir(filepath.Dir(saved), 0o700), os.WriteFile(saved, []byte("log"), 0o600)))
	input := session.Input{Origin: bridge.Origin{Ref: "file"}, Text: "[[say ok]]", Context: html.EscapeString(saved), Files: []string{saved}}
	panetest.Must(t, rig.DB.Update(func(tx *store.Tx) error { return rig.Submit(tx, chat.ID, input) }))
	chat.Answer("file")
	own := filepath.Join(rig.Home, "attachments", "session-"+chat.ID, "om_1", "a&b.log")
	expectIn(t, lastRequest(rig).Prompt, html.EscapeString(own))
	expect(t, "the file is there", countFiles(filepath.Dir(own)), 1)
	panetest.Must(t, rig.Prune(time.Now().Add(31*24*time.Hour), nil))
	expect(t, "files after a month", countFiles(filepath.Dir(own)), 0)
}
