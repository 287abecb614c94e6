package scratchtest_test

import (
	"context"
	"net"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"testing"
	"time"

	"botmux/adapters/scratch/scratchtest"
	"botmux/terminal/testtool"
)

func TestIsolatedTestHasNoPrivilegeNoNetworkAndNoEnvironment(t *testing.T) {
	testtool.Need(t, "claude") // only those who run real CLIs need namespaces
	if os.Getenv("BOTMUX_TEST_ISOLATION") == "" {
		t.Setenv("PRIVATE", "yes")
	}
	scratchtest.Isolate(t, func(t *testing.T) {
		if os.Geteuid() == 0 || os.Getenv("PRIVATE") != "" {
			t.Errorf("user %d with environment %q", os.Geteuid(), os.Environ())
		}
		if runtime.GOOS != "linux" {
			return
		}
		interfaces, _ := net.Interfaces()
		for _, i := range interfaces {
			if up, loopback := i.Flags&net.FlagUp != 0, i.Flags&net.FlagLoopback != 0; up != loopback {
				t.Errorf("interface %s is %v", i.Name, i.Flags)
			}
		}
		if status, _ := os.ReadFile("/proc/self/status"); !strings.Contains(string(status), "CapPrm:\t0000000000000000") {
			t.Errorf("a capability is left:\n%s", status)
		}
	})
}

func TestRealCLIsCallAToolAndAnswerWithTheMockModel(t *testing.T) {
	testtool.Full(t)
	for cli, argv := range map[string][]string{
		"claude-code": {"claude", "--dangerously-skip-permissions", "-p"},
		"codex":       {"codex", "exec", "--skip-git-repo-check", "--dangerously-bypass-approvals-and-sandbox"},
		"gemini":      {"gemini", "--skip-trust", "--yolo", "-p"},
		"opencode":    {"opencode", "run"},
		"qwen":        {"qwen", "--yolo"},
	} {
		t.Run(cli, func(t *testing.T) {
			path := testtool.Need(t, argv[0])
			scratchtest.Isolate(t, func(t *testing.T) {
				home, model := scratchtest.Home(t, cli)
				ctx, cancel := context.WithTimeout(t.Context(), 3*time.Minute)
				defer cancel()
				cmd := exec.CommandContext(ctx, path, append(argv[1:], "[[run expr 6000 + 42]]")...)
				cmd.Dir, cmd.Env = home.Work, home.Env
				output, err := cmd.CombinedOutput()
				_, answer, _ := strings.Cut(string(output), "The tool returned")
				if err != nil || !strings.Contains(answer, "6042") || len(model.Requests()) != 2 {
					t.Fatalf("%v after %d requests:\n%s", err, len(model.Requests()), output)
				}
			})
		})
	}
}
