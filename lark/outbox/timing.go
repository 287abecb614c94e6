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

// framePace is the time until the next frame of a card of that age, which has shown so many. Every update counts
// against a monthly quota. The quick frames are counted, not timed, so that a model that thinks first still gets them.
func framePace(age time.Duration, shown int) time.Duration {
	switch young := age < 2*time.Minute; {
	case young && shown < 5:
		return time.Second
	case young && shown < 9:
		return 2500 * time.Millisecond
	case young:
		return 7 * time.Second
	case age < 10*time.Minute:
		return 10 * time.Second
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
