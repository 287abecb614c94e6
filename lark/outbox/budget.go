package outbox

import "time"

// Thrift is how far a bot's cards give way to its answers, by how much of its monthly budget is spent.
type Thrift int

// The steps of Thrift.
const (
	Lively Thrift = iota
	// Slowed begins at half of the budget.
	Slowed
	// AnswersOnly begins at four fifths, and leaves the rest for answers and requests. Those go on past the budget too.
	AnswersOnly
)

const slowdown = 4

type monthsCalls struct {
	month time.Month
	calls int
}

// NoteCalls tells how many metered calls a bot has made this month.
func (o *Outbox) NoteCalls(app string, calls int) {
	o.calls.Store(app, monthsCalls{o.now().Month(), calls})
}

// Thrift says where a bot stands. It may be called inside a transaction.
func (o *Outbox) Thrift(app string) Thrift {
	bot, _ := o.config.Bot(app)
	noted, _ := o.calls.Load(app)
	switch count, _ := noted.(monthsCalls); {
	case bot.Budget == 0 || count.month != o.now().Month() || 2*count.calls < bot.Budget:
		return Lively
	case 5*count.calls < 4*bot.Budget:
		return Slowed
	}
	return AnswersOnly
}
