package sim

import (
	"slices"
	"strconv"
	"time"
)

const (
	maxPeoplePerCall = 50
	maxBotsPerCall   = 5
	maxBotsPerChat   = 15
	codeNotOwner     = 232017
	chatUUIDLifetime = 10 * time.Hour
)

func (r *request) chatShape(c *Chat) object {
	shape := object{"chat_id": c.ID, "name": c.Name, "external": false}
	if c.mode != Direct && !c.owner.IsBot() {
		shape["owner_id"] = r.idAs("user_id_type", c.owner)
	}
	return shape
}

func (s *Server) getChat(r *request) (any, *Error) {
	chat, err := s.chatOf(r.app, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	shape := r.chatShape(chat)
	shape["chat_mode"], shape["chat_type"] = chat.mode, "private"
	shape["user_count"], shape["bot_count"] = strconv.Itoa(len(chat.people())), strconv.Itoa(len(chat.bots()))
	switch chat.mode {
	case ThreadGroup:
		shape["chat_mode"], shape["group_message_type"] = Group, "thread"
	case Group:
		shape["group_message_type"] = "chat"
	case TopicGroup, Direct:
	}
	return shape, nil
}

func (s *Server) listChats(r *request) (any, *Error) {
	groups := slices.DeleteFunc(slices.Clone(s.chats), func(c *Chat) bool { return c.mode == Direct || !c.has(r.app.Account) })
	return page(r, groups, 100, r.chatShape)
}

func (s *Server) createChat(r *request) (any, *Error) {
	return s.once(r.app, r.query("uuid"), chatUUIDLifetime, func() (any, *Error) {
		if mode := r.text("chat_mode"); mode != "" && mode != "group" {
			return nil, refuse(232001, "invalid request parameter: chat_mode %q", mode)
		}
		people, _, err := s.invitees(r.app, r.query("user_id_type"), r.texts("user_id_list"), false)
		if err != nil {
			return nil, err
		}
		bots, _, err := s.invitees(r.app, "app_id", r.texts("bot_id_list"), false)
		if err != nil {
			return nil, err
		}
		owner := r.app.Account
		if id := r.text("owner_id"); id != "" {
			if owner, err = s.lookUp(r.app, r.query("user_id_type"), id); err != nil {
				return nil, err
			}
		}
		chat := s.addChat(r.text("name"), Group, owner)
		chat.creator = r.app
		if r.text("group_message_type") == "thread" {
			chat.mode = ThreadGroup
		}
		for _, member := range slices.Concat(people, bots, []*Account{r.app.Account}) {
			s.join(chat, member, r.app.Account)
		}
		return r.chatShape(chat), nil
	})
}

// invitees resolves a batch of ids. One bad id fails it, unless it is lenient.
func (s *Server) invitees(app *App, idType string, ids []string, lenient bool) (found []*Account, invalid []string, _ *Error) {
	bots := idType == "app_id"
	if len(ids) > maxPeoplePerCall || bots && len(ids) > maxBotsPerCall {
		return nil, nil, refuse(codeInvalidField, "field validation failed: too many ids")
	}
	for _, id := range ids {
		switch a, err := s.lookUp(app, idType, id); {
		case err == nil && a.IsBot() == bots:
			found = append(found, a)
		case lenient:
			invalid = append(invalid, id)
		case err != nil:
			return nil, nil, err
		default:
			return nil, nil, refuse(232024, "Users do not have the visibility of the app: %s", id)
		}
	}
	return found, invalid, nil
}

func (s *Server) addMembers(r *request) (any, *Error) {
	chat, err := s.chatOf(r.app, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	idType := r.query("member_id_type")
	members, invalid, err := s.invitees(r.app, idType, r.texts("id_list"), r.query("succeed_type") == "1")
	switch {
	case err != nil:
		return nil, err
	case chat.mode == Direct:
		return nil, refuse(232090, "Unsupported chat type.")
	case idType == "app_id" && len(union(chat.bots(), members)) > maxBotsPerChat:
		return nil, refuse(232013, "A chat holds at most %d bots.", maxBotsPerChat)
	}
	for _, member := range members {
		s.join(chat, member, r.app.Account)
	}
	return object{"invalid_id_list": invalid}, nil
}

// removeBots knows only the removal that needs no admin rights: a bot's own.
func (s *Server) removeBots(r *request) (any, *Error) {
	chat, err := s.chatOf(r.app, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	if r.query("member_id_type") != "app_id" || !slices.Equal(r.texts("id_list"), []string{r.app.AppID}) {
		return nil, refuse(codeNotOwner, "Only the owner or an admin can remove others.")
	}
	s.leave(chat, r.app.Account, r.app.Account)
	return object{}, nil
}

func (s *Server) disband(r *request) (any, *Error) {
	chat, err := s.chatOf(r.app, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	if chat.owner != r.app.Account && (chat.creator != r.app || !r.app.has(ScopeAsOwner)) {
		return nil, refuse(codeNotOwner, "The operator is not the group's owner, or its creator with the scope %s.", ScopeAsOwner)
	}
	chat.members = nil
	return object{}, nil
}

func (s *Server) listMembers(r *request) (any, *Error) {
	chat, err := s.chatOf(r.app, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	return page(r, chat.people(), 100, func(a *Account) object {
		return object{"member_id": r.idAs("member_id_type", a), "name": a.Name, "tenant_key": tenantKey}
	})
}

func (s *Server) listBots(r *request) (any, *Error) {
	chat, err := s.chatOf(r.app, r.PathValue("id"))
	if err != nil {
		return nil, err
	}
	var items []object
	for _, bot := range chat.bots() {
		items = append(items, object{"bot_id": bot.OpenID(r.app), "bot_name": bot.Name})
	}
	return object{"items": items}, nil
}
