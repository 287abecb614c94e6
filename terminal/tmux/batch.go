package tmux

import (
	"context"
	"crypto/rand"
	"strings"
	"sync"
)

// readsPerCall keeps a chain of screen captures under tmux's limit of 16 KB of arguments.
const readsPerCall = 24

// A batcher joins the reads that arrive during one call into the next. A call
// costs a process, and the server a few walks over all its panes, whatever it asks for.
type batcher struct {
	client  *client
	mu      sync.Mutex
	waiting []read
	serving bool
}

type read struct {
	commands [][]string
	out      chan string // closed if the shared call failed
}

// run is client.run for commands that change nothing. They begin after run was called.
func (b *batcher) run(ctx context.Context, commands ...[]string) (string, error) {
	ctx, cancel := context.WithTimeout(ctx, commandTimeout)
	defer cancel()
	r := read{commands, make(chan string, 1)}
	b.mu.Lock()
	if b.waiting = append(b.waiting, r); !b.serving {
		b.serving = true
		go b.serve()
	}
	b.mu.Unlock()
	select {
	case <-ctx.Done():
	case out, ok := <-r.out:
		if ok {
			return out, nil
		}
	}
	return b.client.run(ctx, commands...) // alone, so that an error is its own
}

func (b *batcher) serve() {
	for batch := b.take(); len(batch) > 0; batch = b.take() {
		marker := rand.Text()
		var chain [][]string
		for _, r := range batch {
			chain = append(append(chain, r.commands...), []string{"display-message", "-p", marker})
		}
		rest, _ := b.client.run(context.Background(), chain...)
		for _, r := range batch {
			var out string
			var whole bool
			if out, rest, whole = strings.Cut(rest, marker+"\n"); whole {
				r.out <- out
			}
			close(r.out)
		}
	}
}

func (b *batcher) take() (batch []read) {
	b.mu.Lock()
	defer b.mu.Unlock()
	n := min(len(b.waiting), readsPerCall)
	batch, b.waiting, b.serving = b.waiting[:n], b.waiting[n:], n > 0
	return batch
}
