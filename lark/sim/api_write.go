package sim

import (
	"slices"
	"time"
)

const (
	maxUUID      = 50
	uuidLifetime = time.Hour
	maxTextEdits = 20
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

func (s *Server) sendEphemeral(r *request) (any, *Error) {
	chat, err := s.chatOf(r.app, r.text("chat_id"))
	if err != nil {
		return nil, err
	}
	reader, err := s.lookUp(r.app, "open_id", r.text("open_id"))
	if err != nil {
		return nil, err
	}
	if chat.mode != Group || !chat.has(reader) {
		return nil, refuse(18053, "an ephemeral card needs an ordinary group that its reader is in")
	}
	body, err := s.readBody(r.app, "interactive", encode(r.body["card"]))
	if err != nil {
		return nil, err
	}
	m := &Message{Chat: chat, Sender: r.app.Account, Body: body, OnlyFor: reader}
	s.place(m, nil, false)
	return object{"message_id": m.ID}, nil
}

// visibleMessage returns the message that r's path names, if the caller may see it.
func (s *Server) visibleMessage(r *request) (*Message, *Error) {
	m := s.byID[r.PathValue("id")]
	if m == nil || m.OnlyFor != nil {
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
	return s.update(r, m)
}

func (s *Server) editText(r *request) (any, *Error) {
	m, err := s.ownMessage(r)
	switch {
	case err != nil:
		return nil, err
	case m.Type != "text" && m.Type != "post" || m.Type != r.text("msg_type"):
		return nil, refuse(230054, "This operation is not supported for this message type.")
	case m.Edits >= maxTextEdits:
		return nil, refuse(230072, "The message has reached the number of times it can be edited.")
	}
	return s.update(r, m)
}

// update changes a message. Nobody is told, not even those whom it now mentions.
func (s *Server) update(r *request, m *Message) (any, *Error) {
	if err := s.limitTarget(m.ID); err != nil {
		return nil, err
	}
	body, err := s.readBody(r.app, m.Type, r.text("content"))
	if err != nil {
		return nil, err
	}
	s.rewrite(m, body)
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

func (s *Server) react(r *request) (any, *Error) {
	m, err := s.liveMessage(r)
	if err != nil {
		return nil, err
	}
	emoji := field[string](r.body, "reaction_type", "emoji_type")
	if !slices.Contains([]string{"OnIt", "DONE", "OK", "THUMBSUP", "Get", "Typing", "CrossMark"}, emoji) {
		return nil, refuse(231001, "reaction type is invalid.")
	}
	reaction := Reaction{ID: newID(""), Emoji: emoji, By: r.app.Account}
	m.Reactions = append(slices.Clip(m.Reactions), reaction)
	s.touch(m)
	return object{"reaction_id": reaction.ID}, nil
}

func (s *Server) unreact(r *request) (any, *Error) {
	m, err := s.liveMessage(r)
	if err != nil {
		return nil, err
	}
	i := slices.IndexFunc(m.Reactions, func(x Reaction) bool { return x.ID == r.PathValue("reaction") && x.By == r.app.Account })
	if i < 0 {
		return nil, refuse(231011, "the request has an invalid reaction_id")
	}
	m.Reactions = slices.Concat(m.Reactions[:i], m.Reactions[i+1:])
	s.touch(m)
	return object{}, nil
}
