package topic

import (
	"time"

	"botmux/lark"
	"botmux/store"
)

// MaxChain is how many turns in a row bots may start at one anchor, all our bots together.
const MaxChain = 20

type chain struct {
	Turns int       `json:"turns"`
	Last  time.Time `json:"last"`
}

const chains = store.Bucket[chain]("desk-chains") // by anchor

// CountTurn returns how many turns in a row bots have now asked for at anchor. A person's message makes that 0.
func CountTurn(tx *store.Tx, anchor string, sender lark.Person) (int, error) {
	if !sender.Bot {
		return 0, chains.Delete(tx, anchor)
	}
	c, _, err := chains.Get(tx, anchor)
	if err != nil {
		return 0, err
	}
	return c.Turns + 1, chains.Put(tx, anchor, chain{Turns: c.Turns + 1, Last: time.Now()})
}
