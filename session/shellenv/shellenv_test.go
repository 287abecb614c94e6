package shellenv

import (
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/adapters/claude"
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
