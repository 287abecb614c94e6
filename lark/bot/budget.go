package bot

import (
	"context"
	"errors"
	"fmt"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/outbox"
	"botmux/lark/rights"
	"botmux/store"
)

// toldBudget holds, by app, the month and the budget at which the owner was last told that cards have stopped.
const toldBudget = store.Bucket[string]("budget-told")

func (b *bot) called(call lark.Call) {
	if b.health.called(call); call.Metered && b.settings().MonthlyCallBudget > 0 {
		b.budgeting.ask()
	}
}

// reviewBudget hands the month's count to the outbox, which slows and stops cards by it.
func (b *bot) reviewBudget(context.Context) error {
	settings, calls := b.settings(), b.health.status().Calls
	b.set.Outbox.NoteCalls(b.app, calls)
	if b.set.Outbox.Thrift(b.app) != outbox.AnswersOnly {
		return nil
	}
	occasion := fmt.Sprint(thisMonth(), " ", settings.MonthlyCallBudget)
	if told, _, _ := toldBudget.Load(b.set.DB, b.app); told == occasion {
		return nil
	}
	return b.set.DB.Update(func(tx *store.Tx) error {
		access, err := rights.Access(tx, settings, "")
		if err != nil || access.Owner == "" {
			return err
		}
		notice := texts.BudgetStopsCards.With(calls, settings.MonthlyCallBudget)
		return errors.Join(b.set.Outbox.Say(tx, outbox.Place{App: b.app, User: access.Owner}, notice), toldBudget.Put(tx, b.app, occasion))
	})
}
