package adopt

import (
	"context"
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/session"
	"botmux/terminal/process"
	"botmux/terminal/tmux"
)

// deepest is how far below a pane's first process a CLI may be: under a shell, a launcher and an interpreter.
const deepest = 3

// A candidate is a pane that may be adopted, if it has a CLI.
type candidate struct {
	session.Foreign
	addresses []string // several, if its window is in several sessions
	cli       adapters.Traits
	dir       string
}

func (c candidate) hasCLI() bool { return c.PID != 0 }

// scan returns every pane but those of a botmux.
func (a adoption) scan(ctx context.Context) ([]candidate, error) {
	panes, err := a.UserTmux.List(ctx, a.socket)
	if err != nil || len(panes) == 0 {
		return nil, err
	}
	table, err := process.List()
	if err != nil {
		return nil, err
	}
	var found []candidate
	for _, pane := range panes {
		if strings.HasPrefix(pane.Session, tmux.SessionPrefix) {
			continue
		}
		if i := slices.IndexFunc(found, func(c candidate) bool { return c.Pane == pane.ID }); i >= 0 {
			found[i].addresses = append(found[i].addresses, pane.Address)
			continue
		}
		c := a.findCLI(table, pane.PID)
		c.Socket, c.Pane, c.Address, c.Adopted = a.socket, pane.ID, pane.Address, true
		c.addresses = []string{pane.ID, pane.Address}
		found = append(found, c)
	}
	return found, nil
}

// findCLI takes the CLI nearest to the pane's first process, since any below it is the agent's own doing.
func (a adoption) findCLI(table process.Table, first int) candidate {
	clis, level := a.CLIs(), []int{first}
	for range deepest + 1 {
		var below []int
		for _, pid := range level {
			if c, ok := recognize(table, pid, clis); ok {
				return c
			}
			below = append(below, table.Children(pid)...)
		}
		level = below
	}
	return candidate{}
}

// recognize accepts only a CLI in its terminal's foreground. For a wrapper script, it returns the program that the script started.
func recognize(table process.Table, pid int, clis adapters.Set) (candidate, bool) {
	argv := process.Args(pid)
	i := slices.IndexFunc(clis, func(cli adapters.Adapter) bool { return cli.Recognize(argv) })
	if i < 0 {
		return candidate{}, false
	}
	id, idErr := process.Identify(pid)
	dir, dirErr := process.Dir(pid)
	if idErr != nil || dirErr != nil || !id.Reading() {
		return candidate{}, false
	}
	if isScript := !clis[i].Recognize(argv[:1]); isScript {
		for _, child := range table.Children(pid) {
			if c, ok := recognize(table, child, clis[i:i+1]); ok {
				return c, true
			}
		}
	}
	return candidate{Foreign: session.Foreign{PID: id.PID, Started: id.Started}, cli: clis[i].Traits(), dir: dir}, true
}
