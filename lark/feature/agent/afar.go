package agent

import (
	"context"
	"errors"
	"fmt"

	"botmux/lark/api"
	"botmux/session"
)

func beyondHost(what string) error {
	return api.Refuse(errors.New(what + " is not available on this host, whose sessions each reach only their own chat"))
}

// checkAfar keeps a send from another machine to the session's chat.
func (s chatSession) checkAfar(ctx context.Context, r SendRequest) (err error) {
	switch {
	case r.Chat != "" && r.Chat != s.place.Chat:
		return beyondHost("--chat-id of another chat")
	case len(r.Text) > session.MaxText || len(r.Mentions) > mostMentions:
		return fmt.Errorf("a message holds at most %d KB of text and %d mentions", session.MaxText>>10, mostMentions)
	case r.Quote != "": // a reply lands wherever the message that it quotes is
		_, err = s.get(ctx, r.Quote)
	}
	return err
}
