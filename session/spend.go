package session

import (
	"time"

	"botmux/assets/texts"
	"botmux/bridge"
)

// Spent is what the CLI has used since the last Spent. It follows a turn, or comes between two.
type Spent struct {
	bridge.Spend
	// By is the message that the CLI worked on. It is zero for what was typed in the terminal.
	By      bridge.Origin
	Account string
	Quotas  bridge.Quotas // as far as the CLI has told
}

func (Spent) output() {}

// Refuse settles a message that has yet to be typed with a notice. BeforePrompt may send it.
type Refuse struct {
	Token string
	Why   texts.Text
}

func (r Refuse) apply(c *core, now time.Time) (*order, error) {
	c.giveUp(func(m bridge.Message) bool { return m.Token == r.Token && c.untyped(m) }, Notice{Text: r.Why}, now)
	return nil, nil
}

// bill reports what has been used. A CLI may tell a turn's cost only after its end, and a turn that
// it begins by itself goes on with somebody's work, so both count for the message that came last.
func (c *core) bill() {
	if c.Queue.Unbilled != (bridge.Spend{}) {
		c.emit(Spent{Spend: c.Queue.Unbilled, By: c.Payer, Account: c.Account, Quotas: c.Queue.Quotas})
		c.Queue.Unbilled = bridge.Spend{}
	}
}

// reviewPayer follows each event, so that no turn is billed to the next one's sender.
func (c *core) reviewPayer() {
	payer := c.Payer
	if in := c.Queue.InTurn(); len(in) > 0 && !in[len(in)-1].Quiet {
		payer = bridge.Origin{Sender: in[len(in)-1].Sender, Guest: in[len(in)-1].Guest}
	} else if c.Queue.Turn != nil && c.Queue.Turn.Local {
		payer = bridge.Origin{}
	}
	if payer != c.Payer || c.Queue.Turn == nil {
		c.bill()
	}
	c.Payer = payer
}
