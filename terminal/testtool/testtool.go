// Package testtool finds the programs that tests need beyond Go itself.
package testtool

import (
	"os"
	"os/exec"
	"testing"
)

// Need returns the path of the named program. Without it the test is skipped,
// unless BOTMUX_TEST_STRICT=1 makes that a failure, so that CI cannot pass by
// running nothing.
func Need(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err == nil {
		return path
	}
	if os.Getenv("BOTMUX_TEST_STRICT") == "1" {
		t.Fatalf("%s is required when BOTMUX_TEST_STRICT=1: %v", name, err)
	}
	t.Skipf("%s is not installed", name)
	return ""
}

// Full skips a long scenario unless BOTMUX_TEST_FULL=1.
func Full(t testing.TB) {
	t.Helper()
	if os.Getenv("BOTMUX_TEST_FULL") != "1" {
		t.Skip("long scenario: run make test-full")
	}
}
