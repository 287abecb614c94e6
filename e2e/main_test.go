// Package e2e tests the built binary against the local Feishu, real tmux, real
// CLIs on a mock model, and a real browser.
package e2e

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"botmux/session/host/kube/kubetest"
	"botmux/session/host/sshtest"
)

// binaryVar hands the binary on to the isolated copies of this test, which cannot build.
const binaryVar = "BOTMUX_TEST_BINARY"

// patience is how long any one wait lasts. It covers a real CLI's start on a busy machine.
const patience = 90 * time.Second

func TestMain(m *testing.M) {
	sshtest.Dispatch()
	kubetest.Dispatch()
	if os.Getenv(binaryVar) != "" {
		os.Exit(m.Run())
	}
	dir, err := os.MkdirTemp("", "botmux-e2e")
	if err == nil {
		err = build(dir)
	}
	status := 1
	if err == nil {
		status = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(dir)
	os.Exit(status)
}

// build makes the binary as it is released or, on request, with the race detector. That makes each hook and command start several times slower.
func build(dir string) error {
	path := filepath.Join(dir, "botmux")
	cmd := exec.Command("go", "build", "-o", path, "..")
	cmd.Env = append(os.Environ(), "CGO_ENABLED=0")
	if os.Getenv("BOTMUX_TEST_RACE") == "1" {
		cmd = exec.Command("go", "build", "-race", "-o", path, "..")
	}
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("build botmux: %w\n%s", err, out)
	}
	if err := os.Chmod(dir, 0o755); err != nil {
		return err
	}
	return os.Setenv(binaryVar, path)
}

func binary() string { return os.Getenv(binaryVar) }

func must(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func expect[T comparable](t testing.TB, what string, got, want T) {
	t.Helper()
	if got != want {
		t.Fatalf("%s: got %v, want %v", what, got, want)
	}
}

func expectIn(t testing.TB, text, part string) {
	t.Helper()
	if !strings.Contains(text, part) {
		t.Fatalf("%q is missing from:\n%s", part, text)
	}
}

// eventually polls for a condition that nothing announces.
func eventually(t testing.TB, what string, holds func() bool) {
	t.Helper()
	for deadline := time.Now().Add(patience); !holds(); time.Sleep(20 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("waited in vain for " + what)
		}
	}
}
