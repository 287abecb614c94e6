// Package scratchtest keeps the tests of real CLIs away from the machine that they run on.
package scratchtest

import (
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"
	"time"

	"botmux/adapters/mockmodel"
	"botmux/adapters/scratch"
)

// stageVariable tells the second copy of the test binary how far its isolation has come.
const (
	stageVariable = "BOTMUX_TEST_ISOLATION"
	stageEntering = "entering"
	stageInside   = "inside"
)

// Isolate runs body in a second copy of the test binary. That copy has an
// environment built from nothing, is an unprivileged user where this one is
// root and, on Linux, has no network but its own loopback.
//
// TestMain and whatever the test does before Isolate run in both copies, so
// look for tools before it, and start servers inside it. The copy cannot build Go
// code: hand it world-readable files through variables that begin with BOTMUX_TEST_.
// A benchmark's copy runs once, and prints its figures itself.
func Isolate[T testing.TB](t T, body func(t T)) {
	t.Helper()
	switch os.Getenv(stageVariable) {
	case stageInside:
		body(t)
	case stageEntering:
		check(t, os.Setenv(stageVariable, stageInside))
		t.Fatal("set up the network namespace: ", enter())
	default:
		runCopy(t)
	}
}

// Home starts a mock model and prepares a scratch HOME in which cli talks to it. It works only inside Isolate.
func Home(t testing.TB, cli string) (scratch.Home, *mockmodel.Server) {
	t.Helper()
	if os.Getenv(stageVariable) != stageInside {
		t.Fatal("a real CLI runs only inside scratchtest.Isolate")
	}
	model, err := mockmodel.Start(mockmodel.Options{})
	check(t, err)
	t.Cleanup(func() { _ = model.Close() })
	dir, err := os.MkdirTemp("", "cli") // goes with the copy's TMPDIR, once the CLI has stopped writing
	check(t, err)
	home, err := scratch.New(cli, dir, model.URL)
	check(t, err)
	return home, model
}

func runCopy(t testing.TB) {
	t.Helper()
	dir, err := os.MkdirTemp("", "bmx") // short, because socket paths are limited
	check(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	cmd := exec.CommandContext(t.Context(), copySelf(t, dir), "-test.v", "-test.run="+pattern(t))
	test, isTest := t.(*testing.T)
	if !isTest {
		cmd.Args = append(cmd.Args[:1], "-test.run=^$", "-test.benchtime=1x", "-test.bench=^"+t.Name()+"$")
	} else if deadline, ok := test.Deadline(); ok {
		cmd.Args = append(cmd.Args, "-test.timeout="+(time.Until(deadline)*95/100).String())
	}
	cmd.Env = []string{"HOME=" + dir, "TMPDIR=" + dir, "LANG=C.UTF-8"}
	for _, variable := range os.Environ() {
		for _, prefix := range []string{"PATH=", "BOTMUX_TEST_", "BOTMUX_SOAK="} {
			if strings.HasPrefix(variable, prefix) {
				cmd.Env = append(cmd.Env, variable)
			}
		}
	}
	confine(cmd)
	if user := cmd.SysProcAttr.Credential; user != nil {
		check(t, os.Chown(dir, int(user.Uid), int(user.Gid)))
	}
	cmd.WaitDelay = time.Second
	if !isTest {
		cmd.Stdout, cmd.Stderr = os.Stdout, os.Stderr
		check(t, cmd.Run())
		return
	}
	output, err := cmd.CombinedOutput()
	// The marks keep `go test -json` from taking the copy's lines for this binary's.
	t.Log("the isolated copy said:\n| " + strings.ReplaceAll(strings.TrimSpace(string(output)), "\n", "\n| "))
	switch {
	case cmd.ProcessState == nil:
		t.Fatalf("cannot isolate the test (on Linux it needs root or unprivileged user namespaces): %v", err)
	case err != nil:
		t.Fatal(err)
	case strings.Contains(string(output), "--- SKIP: "+t.Name()+" ("):
		t.SkipNow()
	case !strings.Contains(string(output), "--- PASS: "+t.Name()+" ("):
		t.Fatal("the isolated copy did not run this test")
	}
}

// copySelf puts the test binary where an unprivileged user, and the hooks of that user's CLI, can run it.
func copySelf(t testing.TB, dir string) string {
	t.Helper()
	self, err := os.Executable()
	check(t, err)
	path := filepath.Join(dir, filepath.Base(self))
	// A file that this process wrote could still be open in a parallel test's fork, and then cannot be run.
	check(t, exec.Command("cp", self, path).Run())
	check(t, os.Chmod(path, 0o755))
	return path
}

// pattern selects this test, and those of its subtests that -run selects.
func pattern(t testing.TB) string {
	levels := strings.Split(t.Name(), "/")
	for i, name := range levels {
		levels[i] = "^" + regexp.QuoteMeta(name) + "$"
	}
	if asked := strings.Split(flag.Lookup("test.run").Value.String(), "/"); len(asked) > len(levels) {
		levels = append(levels, asked[len(levels):]...)
	}
	return strings.Join(levels, "/")
}

// unprivileged is nobody where this process is root, and otherwise nil.
func unprivileged() *syscall.Credential {
	const nobody = 65534
	if os.Geteuid() != 0 {
		return nil
	}
	return &syscall.Credential{Uid: nobody, Gid: nobody}
}

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}
