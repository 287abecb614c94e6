package adopt

import (
	"context"
	"errors"
	"slices"
	"strconv"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/outbox"
	"botmux/store"
	"botmux/terminal/process"
)

// process is the button of /resume's list for a conversation that is open in a terminal.
func (a adoption) process(ctx context.Context, call *command.Call) (texts.Text, error) {
	panes, err := a.scan(ctx)
	if err != nil {
		return texts.Text{}, err
	}
	args := call.Action.Args
	pid, _ := strconv.Atoi(args[card.ArgPID])
	// The process that holds a conversation may be a child of the one that the pane is known by.
	i := slices.IndexFunc(panes, func(c candidate) bool { return c.hasCLI() && slices.Contains(process.Lineage(pid), c.PID) })
	if i < 0 {
		return texts.Text{}, adoptNotInTmux
	}
	place := outbox.Place{App: call.Bot.AppID, Chat: args[card.ArgChat], Root: args[card.ArgRoot], Thread: args[card.ArgThread], In: args[card.ArgIn]}
	return texts.Text{}, call.Commit(func(tx *store.Tx) error {
		info, err := a.open(tx, call, place, panes[i])
		if err != nil {
			return err
		}
		return errors.Join(
			a.Outbox.RetireCard(tx, card.ListKey(place.App, args[card.ArgCommand]), adoptedTitle.With(panes[i].cli.Name)),
			a.Outbox.Post(tx, place, outbox.Card(a.adoptedCard(call, info, panes[i]))),
		)
	})
}
