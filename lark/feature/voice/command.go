package voice

import (
	"context"
	"errors"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"
	"time"

	"botmux/lark/card"
	"botmux/store/config"
)

// fileMark stands for the audio's path in a command. Without it, the path comes last.
const fileMark = "{file}"

// run takes what the owner's command prints. It gets the environment of their shell, and none of botmux's secrets.
func (e ears) run(ctx context.Context, bot config.Bot, path string) (string, error) {
	s := config.Of[Settings](bot).SpeechToText
	env := e.shells().Env(bot.LaunchShell)
	argv := e.commandLine(s.Command, path)
	program := env.LookPath(argv[0])
	if program == "" {
		e.shells().Forget() // the owner may be about to install it
		e.Log.Warn("the command for voice messages is not an executable file, nor on the PATH", "bot", bot.Name, "program", argv[0])
		return "", missingCommand
	}
	select {
	case e.running <- struct{}{}:
		defer func() { <-e.running }()
	case <-ctx.Done():
		return "", ctx.Err()
	}
	dir, err := os.MkdirTemp("", "botmux-voice-") // some write their transcript to a file as well
	if err != nil {
		return "", err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	return within(ctx, s, func(ctx context.Context) (string, error) {
		var printed, complaints tail
		cmd := exec.CommandContext(ctx, program, argv[1:]...)
		cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, env.List(), &printed, &complaints
		cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
		cmd.Cancel, cmd.WaitDelay = func() error { return syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) }, time.Second
		switch err := cmd.Run(); {
		case err != nil && !errors.Is(err, exec.ErrWaitDelay): // which means only that a server of its own has kept the pipe
			e.Log.Warn("the command did not transcribe a voice message", "bot", bot.Name, "error", err, "stderr", complaints.end())
			return "", commandFailed
		case printed.cut:
			return "", tooMuchText.With(maxAnswer >> 10)
		}
		return string(printed.kept), nil
	})
}

// commandLine splits a command that was written as one text on its spaces. No shell reads it.
func (e ears) commandLine(command []string, path string) (argv []string) {
	if _, err := os.Stat(e.Home.Expand(command[0])); len(command) == 1 && err != nil {
		command = strings.Fields(command[0])
	}
	for _, word := range command {
		argv = append(argv, strings.ReplaceAll(e.Home.Expand(word), fileMark, path))
	}
	if !slices.ContainsFunc(command, func(word string) bool { return strings.Contains(word, fileMark) }) {
		argv = append(argv, path)
	}
	return argv
}

// A tail keeps the last maxAnswer bytes that are written to it.
type tail struct {
	kept []byte
	cut  bool
}

func (t *tail) Write(p []byte) (int, error) {
	if t.kept = append(t.kept, p...); len(t.kept) > maxAnswer {
		t.kept, t.cut = t.kept[len(t.kept)-maxAnswer:], true
	}
	return len(p), nil
}

// end is where a program says why it failed.
func (t *tail) end() string {
	return card.Line(strings.ToValidUTF8(string(t.kept[max(0, len(t.kept)-longestCause):]), ""), longestCause)
}
