package cli

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/alecthomas/kong"

	"botmux/control/daemon"
)

// kong's own Parse and Run look methods up by name, and so does its Validate after 1.15. The linker then
// keeps every method of every type, which is 5 MB of binary. So this file takes kong's steps one by one.

type runner interface {
	Run(ctx context.Context, app *App) error
}

func newParser(options ...kong.Option) (*kong.Kong, error) {
	return kong.New(&commands{}, append(options,
		kong.Name("botmux"),
		kong.Description("Drive AI coding CLIs from Feishu and Lark topics."),
		kong.ExplicitGroups(groups()),
		kong.ConfigureHelp(kong.HelpOptions{Compact: true, NoExpandSubcommands: true}),
	)...)
}

// parse returns the command that args name, and its words. There is none if args only ask for help, the version or completions.
func (app *App) parse(args []string) (command runner, words string, err error) {
	parser, err := newParser(kong.Writers(app.Stdout, app.Stderr))
	if err != nil {
		return nil, "", err
	}
	switch {
	case len(args) == 0 || args[0] == "help":
		args = append(slices.Clone(args[min(len(args), 1):]), "--help")
	case args[0] == "version":
		args = []string{"--version"}
	case args[0] == completeArgument:
		app.Printf("%s", strings.Join(complete(parser.Model.Node, args[1:]), "\n"))
		return nil, "", nil
	}
	line, err := kong.Trace(parser, shieldText(args))
	if err == nil {
		err = line.Error
	}
	for i := 0; err == nil && i < len(line.Path); i++ {
		switch flag := line.Path[i].Flag; {
		case flag == parser.Model.HelpFlag:
			return nil, "", line.PrintUsage(false)
		case flag != nil && flag.Name == "version" && slices.Contains(parser.Model.Flags, flag):
			app.Printf("%s", daemon.Version())
			return nil, "", nil
		}
	}
	if err == nil {
		err = fillIn(line)
	}
	if err != nil {
		return nil, "", Exit(1, fmt.Errorf("%w (see --help)", err))
	}
	command, runs := reflect.TypeAssert[runner](line.Selected().Target.Addr())
	if !runs {
		return nil, "", fmt.Errorf("%s cannot be run", line.Command())
	}
	return command, line.Command(), nil
}

// fillIn sets the command's fields, and checks them.
func fillIn(line *kong.Context) error {
	if err := line.Reset(); err != nil {
		return err
	}
	if _, err := line.Apply(); err != nil {
		return err
	}
	return line.Validate()
}
