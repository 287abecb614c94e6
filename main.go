// Botmux lets people drive AI coding CLIs from Feishu and Lark topics.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"slices"
	"syscall"

	"botmux/adapters"
	"botmux/adapters/claude"
	"botmux/adapters/codex"
	"botmux/adapters/declared"
	"botmux/adapters/gemini"
	"botmux/adapters/opencode"
	"botmux/adapters/scripted"
	"botmux/control/cli"
	"botmux/control/daemon"
	"botmux/lark/command"
	"botmux/lark/feature/access"
	"botmux/lark/feature/adopt"
	"botmux/lark/feature/agent"
	"botmux/lark/feature/alerts"
	"botmux/lark/feature/audit"
	"botmux/lark/feature/changes"
	"botmux/lark/feature/conversations"
	"botmux/lark/feature/hosts"
	"botmux/lark/feature/model"
	"botmux/lark/feature/relay"
	"botmux/lark/feature/replymode"
	"botmux/lark/feature/repos"
	"botmux/lark/feature/roles"
	guests "botmux/lark/feature/sandbox"
	"botmux/lark/feature/schedules"
	"botmux/lark/feature/sessions"
	"botmux/lark/feature/spares"
	"botmux/lark/feature/trial"
	"botmux/lark/feature/usage"
	"botmux/lark/feature/voice"
	"botmux/lark/feature/workflows"
	"botmux/session/sandbox"
	"botmux/terminal/tmux"
)

// builtIn lists the CLIs that need no declaration. The first is the default.
func builtIn(self string) adapters.Set {
	return slices.Concat(
		adapters.Set{claude.New(), codex.Adapter{}, gemini.Adapter{}, opencode.Adapter{}},
		declared.Builtin(),
		adapters.Set{scripted.New(self)},
	)
}

// features lists what users can do in a chat, in the order of /help.
func features() []command.Feature {
	return []command.Feature{
		sessions.Feature,
		spares.Feature,
		conversations.Feature,
		model.Feature,
		replymode.Feature,
		roles.Feature,
		voice.Feature,
		access.Feature,
		guests.Feature,
		guests.Hosts,
		hosts.Feature,
		repos.Feature,
		changes.Feature,
		relay.Feature,
		schedules.Feature,
		workflows.Feature,
		alerts.Feature,
		adopt.Feature,
		agent.Feature,
		usage.Feature,
		audit.Feature,
		trial.Feature,
	}
}

// hidden are the subcommands that botmux runs itself. They come before the
// command line is built, because a CLI waits for each of its hooks.
func hidden() map[string]func(args []string) int {
	return map[string]func([]string) int{
		claude.HookCommand:  claude.HookMain,
		scripted.Subcommand: scripted.Main,
		sandbox.Subcommand:  sandbox.Main,
		tmux.Subcommand:     tmux.Main,
	}
}

func main() {
	args := os.Args[1:]
	if len(args) > 0 {
		if run, ok := hidden()[args[0]]; ok {
			os.Exit(run(args[1:]))
		}
	}
	os.Exit(commandLine(args))
}

func commandLine(args []string) int {
	self, err := os.Executable()
	if err != nil {
		fmt.Fprintln(os.Stderr, "botmux:", err)
		return 1
	}
	signals := []os.Signal{os.Interrupt, syscall.SIGTERM}
	if !signal.Ignored(syscall.SIGHUP) { // as under nohup
		signals = append(signals, syscall.SIGHUP)
	}
	ctx, stop := signal.NotifyContext(context.Background(), signals...)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	return cli.Main(ctx, &cli.App{
		Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr,
		Environ: os.Environ(), Self: self, Product: daemon.Product{Adapters: builtIn(self), Features: features()},
	}, args)
}
