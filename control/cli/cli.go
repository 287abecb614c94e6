// Package cli is the command line. Each group of commands has a file, and a
// line in [commands]. A command is a struct with the method
//
//	Run(ctx context.Context, app *App) error
//
// Results go to app.Stdout, everything else to app.Stderr. A failure exits with
// 1, unless its error has an ExitCode: see [Exit] and api.Refuse.
package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"time"

	"github.com/alecthomas/kong"

	"botmux/control"
	"botmux/control/daemon"
	"botmux/store/config"
)

type commands struct {
	Demo       demoCommand       `cmd:"" group:"begin" help:"Try botmux in a browser, with no account and no setup."`
	Setup      setupCommand      `cmd:"" group:"begin" help:"Add, change or remove a bot."`
	Doctor     doctorCommand     `cmd:"" group:"begin" help:"Check the installation, and say how to mend it."`
	Import     importCommand     `cmd:"" group:"begin" help:"Bring sessions, schedules and webhooks over from botmux for Node."`
	Completion completionCommand `cmd:"" group:"begin" help:"Print the script that completes commands in a shell."`

	Start      startCommand      `cmd:"" group:"service" help:"Start the daemon in the background."`
	Stop       stopCommand       `cmd:"" group:"service" help:"Stop the daemon. The CLIs in tmux keep running."`
	Restart    restartCommand    `cmd:"" group:"service" help:"Restart the daemon. The CLIs in tmux keep running."`
	Run        runCommand        `cmd:"" group:"service" help:"Run the daemon in the foreground."`
	Status     statusCommand     `cmd:"" group:"service" help:"Show the daemon and each bot."`
	Logs       logsCommand       `cmd:"" group:"service" help:"Show the log, and follow it."`
	Usage      usageCommand      `cmd:"" group:"service" help:"Show tokens and cost by day, bot, person and topic, and the quota used."`
	Audit      auditCommand      `cmd:"" group:"service" help:"Show who did what, and by which way in."`
	Dashboard  dashboardCommand  `cmd:"" group:"service" help:"Print the link that opens the dashboard."`
	Restore    restoreCommand    `cmd:"" group:"service" help:"Put a damaged or lost database back from its copy."`
	Autostart  autostartCommand  `cmd:"" group:"service" help:"Run the daemon under systemd or launchd."`
	Lang       langCommand       `cmd:"" group:"service" help:"Show or set the language of the chat."`
	Worker     workerCommand     `cmd:"" group:"service" help:"Run CLIs for a daemon on another machine, which starts this itself."`
	Volumes    volumesCommand    `cmd:"" group:"service" help:"List or delete the volumes that topics keep in Kubernetes."`
	TmuxServer tmuxServerCommand `cmd:"" group:"service" hidden:""`

	List   listCommand   `cmd:"" group:"sessions" aliases:"ls" help:"Pick a session to attach to, or print them all."`
	Attach attachCommand `cmd:"" group:"sessions" help:"Join a session's tmux."`
	Delete deleteCommand `cmd:"" group:"sessions" aliases:"del,rm" help:"Close sessions and end their CLIs."`
	Resume resumeCommand `cmd:"" group:"sessions" help:"Reopen a closed session."`

	Schedule scheduleCommand `cmd:"" group:"automation" help:"Run a prompt later, or regularly."`
	Workflow workflowCommand `cmd:"" group:"automation" help:"Check, run and watch workflows."`
	Trigger  triggerCommand  `cmd:"" group:"automation" help:"Open a topic with a prompt, from a script."`
	Webhook  webhookCommand  `cmd:"" group:"automation" help:"Let alerts and CI open topics."`

	Send        sendCommand        `cmd:"" group:"agent" help:"Post text, images, files or mentions to the session's chat."`
	History     historyCommand     `cmd:"" group:"agent" help:"Print the conversation's newest messages."`
	Quoted      quotedCommand      `cmd:"" group:"agent" help:"Print one message."`
	Bots        botsCommand        `cmd:"" group:"agent" help:"List the bots in the chat, and how to mention them."`
	Ask         askCommand         `cmd:"" group:"agent" help:"Ask in the chat with buttons, and print the choice."`
	CreateGroup createGroupCommand `cmd:"" group:"agent" help:"Create a group with some bots, and print its id."`

	Version bool `short:"v" help:"Print the version."`
}

func groups() []kong.Group {
	return []kong.Group{
		{Key: "begin", Title: "Getting started:"},
		{Key: "service", Title: "The service:"},
		{Key: "sessions", Title: "Sessions:"},
		{Key: "automation", Title: "Work that runs by itself:"},
		{Key: "agent", Title: "For the agent, inside a session:"},
	}
}

// App is what the commands work with.
type App struct {
	Stdin          io.Reader
	Stdout, Stderr io.Writer
	Environ        []string
	Self           string // the path of this binary
	daemon.Product

	Home config.Home // set by Main
	args []string
}

// Main runs one command and returns its exit status.
func Main(ctx context.Context, app *App, args []string) int {
	err := app.run(ctx, args)
	if err == nil {
		return 0
	}
	app.Warnf("botmux: %v", err)
	if coded, ok := errors.AsType[exitCoder](err); ok {
		return coded.ExitCode()
	}
	return 1
}

func (app *App) run(ctx context.Context, args []string) error {
	app.args = args
	command, words, err := app.parse(args)
	if command == nil {
		return err
	}
	if app.Home, err = app.findHome(words); err != nil {
		return err
	}
	return command.Run(ctx, app)
}

// restartPatience is how long a command waits for a daemon that is on its way back.
const restartPatience = 20 * time.Second

// Client calls the daemon. It waits for one that is starting and, inside a
// session, for one that may be restarting.
func (app *App) Client() *control.Client {
	if _, running := control.Running(app.Home); running || app.Home.InSession() {
		return control.NewClient(app.Home, restartPatience)
	}
	return control.NewClient(app.Home, 0)
}

// Printf writes a line of the result.
func (app *App) Printf(format string, args ...any) {
	_, _ = fmt.Fprintf(app.Stdout, format+"\n", args...)
}

// Warnf writes a line that is not part of the result.
func (app *App) Warnf(format string, args ...any) {
	_, _ = fmt.Fprintf(app.Stderr, format+"\n", args...)
}

// PrintJSON writes the result as indented JSON.
func (app *App) PrintJSON(result any) error {
	encoder := json.NewEncoder(app.Stdout)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	return encoder.Encode(result)
}

func (app *App) printJSONLine(value any) {
	encoder := json.NewEncoder(app.Stdout)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
}

// absolute makes a path mean the same to the daemon. It leaves "" as it is.
func (app *App) absolute(path string) (string, error) {
	if path = app.Home.ReadPath(path); path == "" {
		return "", nil
	}
	return filepath.Abs(path)
}

// refuseInWorkflow guards a command with an effect that a workflow must gate.
func (app *App) refuseInWorkflow(command string) error {
	if app.Home.Env["BOTMUX_WORKFLOW"] != "1" {
		return nil
	}
	return Exit(2, fmt.Errorf("`botmux %s` is not allowed in a workflow step; return the result as the step's output", command))
}

type exitCoder interface {
	error
	ExitCode() int
}

// Exit gives err an exit status.
func Exit(status int, err error) error { return exitError{status, err} }

type exitError struct {
	status int
	err    error
}

func (e exitError) ExitCode() int { return e.status }
func (e exitError) Unwrap() error { return e.err }
func (e exitError) Error() string { return e.err.Error() }
