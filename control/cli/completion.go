package cli

import (
	"context"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// completeArgument is how a shell asks what may follow the words typed so far.
const completeArgument = "__complete"

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionCommand) Run(_ context.Context, app *App) error {
	app.Printf(map[string]string{
		"bash": `_botmux() { COMPREPLY=($(botmux %s "${COMP_WORDS[@]:1:COMP_CWORD}")); }` + "\ncomplete -o default -F _botmux botmux",
		"zsh":  `_botmux() { compadd -- $(botmux %s "${(@)words[2,CURRENT]}") || _files }` + "\ncompdef _botmux botmux",
		"fish": `complete -c botmux -a '(botmux %s (commandline -opc)[2..] (commandline -ct | string collect --allow-empty))'`,
	}[c.Shell], completeArgument)
	return nil
}

// complete returns what the last word could become.
func complete(node *kong.Node, words []string) []string {
	if len(words) == 0 {
		words = []string{""}
	}
	typed, previous := words[len(words)-1], ""
	for _, word := range words[:len(words)-1] {
		previous = word
		for _, child := range node.Children {
			if child.Name == word || slices.Contains(child.Aliases, word) {
				node = child
				break
			}
		}
	}
	return slices.DeleteFunc(candidates(node, previous, strings.HasPrefix(typed, "-")), func(candidate string) bool {
		return candidate == "" || !strings.HasPrefix(candidate, typed)
	})
}

func candidates(node *kong.Node, previous string, wantFlag bool) (names []string) {
	for _, flag := range slices.Concat(node.AllFlags(true)...) {
		if previous == "--"+flag.Name && !flag.IsBool() {
			return flag.EnumSlice()
		}
		if wantFlag {
			names = append(names, "--"+flag.Name)
		}
	}
	for _, child := range node.Children {
		if !child.Hidden {
			names = append(names, child.Name)
		}
	}
	for _, argument := range node.Positional {
		names = append(names, argument.EnumSlice()...)
	}
	return names
}
