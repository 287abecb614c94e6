package agent

import (
	"context"
	"errors"
	"fmt"

	"github.com/google/uuid"

	"botmux/lark"
	"botmux/lark/api"
	"botmux/session"
)

// InSandbox lists the routes that a confined session's socket serves. Each keeps such a caller to its own place.
func InSandbox() []string {
	return []string{string(Send), string(GetHistory), string(GetQuoted), string(GetResource), string(GetRoster), string(Ask)}
}

// mostMentions bounds the people in one call from a sandbox.
const mostMentions = 50

func outOfReach(what string) error {
	return api.Refuse(errors.New(what + " is not available in a sandbox, which reaches only its own topic"))
}

// identify returns the caller of a request. From a sandbox or another machine, that is whoever the socket says.
func identify(ctx context.Context, caller api.Caller) (api.Caller, error) {
	own := api.SpeaksFor(ctx)
	if own == "" {
		return caller, nil
	}
	if other := caller.SessionID != "" && caller.SessionID != own; other && api.ConfinedTo(ctx) == "" {
		return caller, beyondHost("--session-id of another session")
	} else if other {
		return caller, outOfReach("--session-id of another session")
	}
	return api.Caller{SessionID: own}, nil
}

// requestID is the id under which a request is stored. A sandbox cannot choose one that is another session's.
func requestID(ctx context.Context, id string) string {
	switch own := api.SpeaksFor(ctx); {
	case id == "":
		return uuid.NewString()
	case own != "":
		return uuid.NewSHA1(uuid.Nil, []byte(own+id)).String()
	}
	return id
}

// holds reports whether m lies in the session's place.
func (s chatSession) holds(m lark.Message) bool {
	switch {
	case m.Chat != s.place.Chat:
		return false
	case s.place.Root == "":
		return m.Topic() == ""
	}
	return m.ID == s.place.Root || m.Topic() == s.place.Root || m.Thread != "" && m.Thread == s.place.Thread
}

// get fetches a message. A sandbox gets those in its place, and those that its opener or its prompt quotes.
func (s chatSession) get(ctx context.Context, id string) (lark.Message, error) {
	m, err := s.client.Get(ctx, id)
	if err == nil && s.apart && !s.confined && m.Chat != s.place.Chat {
		return lark.Message{}, beyondHost("a message from another chat")
	}
	if err != nil || !s.confined || s.holds(m) {
		return m, err
	}
	for _, quoting := range []string{s.asked, s.place.Root} {
		if quoting == "" || m.Chat != s.place.Chat {
			continue
		}
		if q, err := s.client.Get(ctx, quoting); err == nil && q.Quoted() == id {
			return m, nil
		}
	}
	return lark.Message{}, outOfReach("a message from elsewhere")
}

// checkConfined refuses a send that would leave the session's place, or that the botmux command would not have made.
func (s chatSession) checkConfined(ctx context.Context, r SendRequest) error {
	switch {
	case r.Chat != "" && r.Chat != s.place.Chat:
		return outOfReach("--chat-id of another chat")
	case r.TopLevel && s.place.Root != "":
		return outOfReach("--top-level")
	case len(r.Text) > session.MaxText || len(r.Mentions) > mostMentions:
		return fmt.Errorf("a message holds at most %d KB of text and %d mentions", session.MaxText>>10, mostMentions)
	case r.Quote == "" || s.place.Root != "":
		return nil
	}
	// A reply lands wherever the message that it quotes is.
	m, err := s.client.Get(ctx, r.Quote)
	if err == nil && (!s.holds(m) || m.Thread != "") {
		return outOfReach("--quote of a message from elsewhere")
	}
	return err
}
