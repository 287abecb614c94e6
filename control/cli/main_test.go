package cli

import (
	"os"
	"strings"
	"syscall"
	"testing"

	"go.uber.org/goleak"

	"botmux/session/sandbox"
)

func TestMain(m *testing.M) {
	// This binary stands in for botmux in doctor's sandbox, and fails as anything else. os.Exit would wait for the race detector.
	if len(os.Args) > 1 && os.Args[1] == sandbox.Subcommand {
		syscall.Exit(sandbox.Main(os.Args[2:]))
	} else if len(os.Args) > 1 && !strings.HasPrefix(os.Args[1], "-test.") {
		syscall.Exit(1)
	}
	// The log library has no way to end this goroutine.
	goleak.VerifyTestMain(m, goleak.IgnoreAnyFunction("gopkg.in/natefinch/lumberjack%2ev2.(*Logger).millRun"))
}
