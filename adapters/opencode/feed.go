package opencode

import (
	"context"
	"encoding/json"
	"sync"
	"time"

	"botmux/adapters"
)

// A feed listens to the API's events. They only say when to read the messages,
// and add what is stored nowhere, so a missed event loses no answer.
type feed struct {
	wake func()

	mu        sync.Mutex
	news      news
	streaming string // the text part whose deltas count, which leaves out reasoning
}

type news struct {
	changed  bool
	deltas   []delta
	refusals []delta  // of prompts, which are then not stored
	prompt   info     // the newest user message, in any conversation
	failure  *failure // may be the only trace of a prompt that could not be run
}

type delta struct{ conversation, text string }

func (f *feed) run(ctx context.Context, api *client) {
	const shortest, longest = 200 * time.Millisecond, 2 * time.Second
	for pause := shortest; ; pause = min(pause+shortest, longest) {
		api.events(ctx, f.hear)
		if adapters.Pause(ctx, pause) != nil {
			return
		}
	}
}

func (f *feed) hear(data []byte) {
	var event struct {
		Type       string
		Properties struct {
			SessionID, PartID, Delta string
			Info                     info
			Part                     part
			Error                    *failure
		}
	}
	if json.Unmarshal(data, &event) != nil {
		return
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	switch p := event.Properties; event.Type {
	case "message.part.delta":
		if p.PartID != f.streaming {
			return
		}
		f.news.deltas = append(f.news.deltas, delta{p.SessionID, p.Delta})
	case "message.part.updated":
		switch {
		case p.Part.Type != "text" || p.Part.Time.Start == 0:
		case p.Part.Time.End == 0:
			f.streaming = p.Part.ID
		default:
			f.news.deltas = append(f.news.deltas, delta{p.Part.SessionID, "\n\n"})
		}
		f.news.changed = true
	case "message.updated":
		if p.Info.Role == "user" && p.Info.Time.Created > f.news.prompt.Time.Created {
			f.news.prompt = p.Info
		}
		f.news.changed = true
	case "session.error":
		if p.Error == nil {
			return
		}
		if reason, refused := p.Error.refusal(); refused {
			f.news.refusals = append(f.news.refusals, delta{p.SessionID, reason})
		} else {
			f.news.failure = p.Error
		}
	case "server.connected", "session.idle":
		f.news.changed = true
	default:
		return
	}
	f.wake()
}

func (f *feed) take() (taken news) {
	f.mu.Lock()
	defer f.mu.Unlock()
	taken, f.news = f.news, news{}
	return taken
}
