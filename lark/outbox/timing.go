package outbox

import (
	"maps"
	"sync"
	"time"
)

const (
	// A chat takes five messages a second from all bots together, and a card five updates.
	chatBurst  = 5
	chatWindow = 1050 * time.Millisecond
	updateGap  = chatWindow / chatBurst
	// clickSettles is how long after a click is answered an update may still be undone by that answer.
	clickSettles = time.Second + updateGap
)

// framePace is the time between two frames of a card of that age. Every update
// counts against a monthly quota: ten minutes of streaming cost about 110.
func framePace(age time.Duration) time.Duration {
	switch {
	case age < 30*time.Second:
		return time.Second
	case age < 2*time.Minute:
		return 4 * time.Second
	case age < 10*time.Minute:
		return 8 * time.Second
	case age < time.Hour:
		return 20 * time.Second
	}
	return time.Minute
}

// chatLimit is a sliding window per chat. A token bucket that allowed the same
// burst would overrun the window, and one that did not would delay every answer behind its card.
type chatLimit struct {
	mu    sync.Mutex
	slots map[string][]time.Time // each chat's last few, oldest first
}

// reserve books the next slot in chat, and returns how long it is until then.
func (c *chatLimit) reserve(chat string) time.Duration {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now()
	if c.slots == nil {
		c.slots = map[string][]time.Time{}
	}
	maps.DeleteFunc(c.slots, func(_ string, slots []time.Time) bool { return now.Sub(slots[len(slots)-1]) > chatWindow })

	slots, wait := c.slots[chat], time.Duration(0)
	if len(slots) == chatBurst {
		slots, wait = slots[1:], max(0, slots[0].Add(chatWindow).Sub(now))
	}
	c.slots[chat] = append(slots, now.Add(wait))
	return wait
}
