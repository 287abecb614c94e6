package shellenv

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/adapters/claude"
	"botmux/assets/texts"
	"botmux/terminal/testtool"
)

func probed(t *testing.T, profile string, environ ...string) Env {
	t.Helper()
	t.Parallel()
	home := t.TempDir()
	if err := os.WriteFile(filepath.Join(home, ".profile"), []byte(profile), 0o600); err != nil {
		t.Fatal(err)
	}
	return New(append(environ, "HOME="+home, "SHELL=/bin/sh"), adapters.Set{claude.New()}, slog.New(slog.DiscardHandler)).Env("")
}

func TestABareServiceGetsWhatTheStartUpFilesSet(t *testing.T) {
	env := probed(t, "echo welcome\nexport https_proxy='a\nb' PATH=/opt/tools:$PATH", "PATH=/from/the/unit:/usr/bin:/bin")
	if env["https_proxy"] != "a\nb" || !strings.HasPrefix(env["PATH"], "/opt/tools:") || !strings.Contains(env["PATH"], "/from/the/unit") {
		t.Fatal(env)
	}
	if !strings.HasSuffix(env["LANG"], "UTF-8") {
		t.Fatal("the locale is ", env["LANG"])
	}
}

func TestAStartUpFileThatHangsOrExecsStopsNothing(t *testing.T) {
	for _, profile := range []string{"case $- in *i*) sleep 600;; esac", "case $- in *i*) exec /bin/sh;; esac", "read answer"} {
		t.Run(profile, func(t *testing.T) {
			if env := probed(t, "export FOUND=yes\n"+profile, "PATH=/usr/bin:/bin"); env["FOUND"] != "yes" {
				t.Fatal(env)
			}
		})
	}
}

func TestNothingLeaksFromTheSessionThatStartedTheDaemon(t *testing.T) {
	inherited := Env{"TMUX": "x", "CLAUDECODE": "1", "CLAUDE_CODE_CHILD_SESSION": "1", "BOTMUX_SESSION_ID": "x", "LARK_APP_SECRET": "x"}
	inherited.Add(map[string]string{"ANOTHER_BOTS_KEY": "x"})
	env := probed(t, "export CLAUDE_CODE_USE_BEDROCK=1 LARK_APP_SECRET=y", append(inherited.List(), "PATH=/usr/bin:/bin")...)
	for name := range inherited {
		if env[name] != "" {
			t.Error(name, " was passed on")
		}
	}
	if env["CLAUDE_CODE_USE_BEDROCK"] != "1" {
		t.Error("the user's own setting was dropped")
	}
}

func bashWith(t *testing.T, files map[string]string) *Source {
	t.Helper()
	t.Parallel()
	testtool.Need(t, "bash")
	home := t.TempDir()
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(home, name), []byte(text+"\n"), 0o600); err != nil {
			t.Fatal(err)
		}
	}
	return New([]string{"HOME=" + home, "SHELL=bash", "PATH=/usr/bin:/bin"}, nil, slog.New(slog.DiscardHandler))
}

func TestBashrcCountsThoughTheProfileDoesNotSourceIt(t *testing.T) {
	source := bashWith(t, map[string]string{
		".bash_profile": "# . ~/.bashrc\nexport FROM_PROFILE=1",
		".profile":      ". ~/.bashrc", // which bash does not read beside the other
		".bashrc":       "case $- in *i*) ;; *) return;; esac\n[ \"$TERM\" = dumb ] && return\nexport FROM_RC=$FROM_PROFILE PATH=/nvm:$PATH",
	})
	env := source.Env("")
	if env["FROM_PROFILE"] != "1" || env["FROM_RC"] != "1" || !strings.HasPrefix(env["PATH"], "/nvm:") || source.Problem("") != (texts.Text{}) {
		t.Fatal(env, source.Problem(""))
	}
}

func TestAProfileThatSourcesBashrcHasTheLastWord(t *testing.T) {
	source := bashWith(t, map[string]string{".profile": `[ -f "$HOME/.bashrc" ] && . "$HOME/.bashrc"; export A=profile`, ".bashrc": "export A=rc B=rc"})
	if env := source.Env(""); env["A"] != "profile" || env["B"] != "rc" {
		t.Fatal(env)
	}
}

func TestAnEnvironmentThatCannotBeHadIsAProblemThatNamesItsCause(t *testing.T) {
	for rc, cause := range map[string]texts.Text{"exec /bin/sh": texts.ShellEndedEarly, "sleep 600": texts.ShellTooSlow.With(10)} {
		t.Run(rc, func(t *testing.T) {
			source := bashWith(t, map[string]string{".bash_profile": "export FOUND=yes", ".bashrc": rc})
			if got := source.Problem(""); got != texts.ShellEnvIncomplete.With("bash -i", cause) || source.Env("")["FOUND"] != "yes" {
				t.Error(got, source.Env(""))
			}
			if got := source.Problem("/no/such/shell"); !strings.Contains(got.En, "could not be started") {
				t.Error(got)
			}
		})
	}
}

func TestAStartUpFileCanTellThatBotmuxReadsIt(t *testing.T) {
	source := bashWith(t, map[string]string{".bashrc": `export A=1; [ -n "$BOTMUX_READING_ENV" ] || exec /bin/sh`})
	if env := source.Env(""); env["A"] != "1" || env[probeVar] != "" || source.Problem("") != (texts.Text{}) {
		t.Fatal(env, source.Problem(""))
	}
}
