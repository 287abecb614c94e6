package sim

import "time"

const (
	maxUUID      = 50
	uuidLifetime = time.Hour
)

// receipt is the remembered result of a call that carried a uuid.
type receipt struct {
	result  any
	expires time.Time
}

// once returns what the first call with this uuid returned, or else runs create.
func (s *Server) once(app *App, uuid string, lifetime time.Duration, create func() (any, *Error)) (any, *Error) {
	if len(uuid) > maxUUID {
		return nil, refuse(codeInvalidField, "field validation failed: uuid is longer than %d characters", maxUUID)
	}
	key := app.AppID + uuid
	if first, ok := s.uuids[key]; ok && s.now().Before(first.expires) {
		return first.result, nil
	}
	result, err := create()
	if err == nil && uuid != "" {
		s.uuids[key] = receipt{result: result, expires: s.now().Add(lifetime)}
	}
	return result, err
}

func (s *Server) send(r *request) (any, *Error) {
	return s.once(r.app, r.text("uuid"), uuidLifetime, func() (any, *Error) {
		chat, err := s.receiver(r.app, r.query("receive_id_type"), r.text("receive_id"))
		if err != nil {
			return nil, err
		}
		return s.create(r, chat, nil)
	})
}

func (s *Server) receiver(app *App, idType, id string) (*Chat, *Error) {
	switch idType {
	case "chat_id":
		return s.chatOf(app, id)
	case "open_id", "union_id", "email":
		user, err := s.lookUp(app, idType, id)
		if err != nil {
			return nil, err
		}
		if user.IsBot() {
			return nil, refuse(230013, "Bot has NO availability to this user.")
		}
		if s.rules.DMsByChatOnly {
			return nil, refuse(230101, "Sending messages to users is temporarily unavailable.")
		}
		return s.dm(user, app), nil
	}
	return nil, refuse(codeInvalidField, "field validation failed: receive_id_type %q", idType)
}

func (s *Server) reply(r *request) (any, *Error) {
	return s.once(r.app, r.text("uuid"), uuidLifetime, func() (any, *Error) {
		target, err := s.liveMessage(r)
		if err != nil {
			return nil, err
		}
		return s.create(r, target.Chat, target)
	})
}

func (s *Server) create(r *request, chat *Chat, target *Message) (any, *Error) {
	if err := s.limitTarget(chat.ID); err != nil {
		return nil, err
	}
	body, err := s.readBody(r.app, r.text("msg_type"), r.text("content"))
	if err != nil {
		return nil, err
	}
	m := &Message{Chat: chat, Sender: r.app.Account, Body: body, UUID: r.text("uuid")}
	s.place(m, target, field[bool](r.body, "reply_in_thread"))
	s.announceMessage(m)
	return r.restShape(m), nil
}

// visibleMessage returns the message that r's path names, if the caller may see it.
func (s *Server) visibleMessage(r *request) (*Message, *Error) {
	m := s.byID[r.PathValue("id")]
	if m == nil {
		return nil, refuse(99992354, "The request you send is not a valid {open_message_id} or not exists")
	}
	return m, m.Chat.admit(r.app)
}

func (s *Server) liveMessage(r *request) (*Message, *Error) {
	m, err := s.visibleMessage(r)
	if err == nil && m.Recalled {
		err = refuse(codeRecalled, "The message was withdrawn.")
	}
	return m, err
}

func (s *Server) ownMessage(r *request) (*Message, *Error) {
	m, err := s.liveMessage(r)
	if err == nil && m.Sender != r.app.Account {
		err = refuse(230027, "Lack of necessary permissions: the message is not the caller's")
	}
	return m, err
}

// patch tells nobody, not even those whom the card now mentions.
func (s *Server) patch(r *request) (any, *Error) {
	m, err := s.ownMessage(r)
	switch {
	case err != nil:
		return nil, err
	case m.Card == nil:
		return nil, refuse(codeBadContent, "This message is NOT a card.")
	case s.now().Sub(m.Created) > cardLifetime:
		return nil, refuse(230031, "Message has expired: it can only be updated within 14 days.")
	case s.clicking[m.ID] > 0:
		return nil, refuseCard(11310, "card action is lock")
	}
	if err := s.limitTarget(m.ID); err != nil {
		return nil, err
	}
	body, err := s.readBody(r.app, m.Type, r.text("content"))
	if err != nil {
		return nil, err
	}
	if !s.reverts(m) {
		s.rewrite(m, body)
	}
	return object{}, nil
}

func (s *Server) deleteMessage(r *request) (any, *Error) {
	m, err := s.ownMessage(r)
	if err != nil {
		return nil, err
	}
	s.recall(m)
	return object{}, nil
}
