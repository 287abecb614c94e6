package server

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark"
	"botmux/lark/api"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/rights"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/config"
)

func (s *Server) bot(ref string) (config.Bot, *lark.Client, error) {
	bot, _ := s.Bots.Current().Find(ref)
	client, ok := s.Apps.Client(bot.AppID)
	if !ok {
		return bot, nil, api.NotFound(texts.NoSuchBot.With(ref))
	}
	return bot, client, nil
}

// listGroups leaves out, with a warning, the groups of a bot that cannot be asked.
func (s *Server) listGroups(ctx context.Context, _ api.None) (control.GroupList, error) {
	list := control.GroupList{Groups: []control.Group{}}
	for _, bot := range s.Bots.Current().Bots {
		found, bound, err := s.groupsOf(ctx, bot)
		if err != nil {
			warning := texts.DashboardOfBot.With(bot.Name, lark.Explain(err))
			list.Warnings, list.WarningsZh = append(list.Warnings, warning.En), append(list.WarningsZh, warning.Zh)
		}
		for _, chat := range found {
			i := slices.IndexFunc(list.Groups, func(g control.Group) bool { return g.ID == chat.ID })
			if i < 0 {
				i, list.Groups = len(list.Groups), append(list.Groups, control.Group{ID: chat.ID, Name: chat.Name, Link: contacts.ChatLink(bot, chat.ID)})
			}
			list.Groups[i].Bots = append(list.Groups[i].Bots, control.GroupMember{AppID: bot.AppID, Name: bot.Name, OncallDir: bound[chat.ID].Dir})
		}
	}
	return list, nil
}

func (s *Server) groupsOf(ctx context.Context, bot config.Bot) (found []lark.Chat, bound map[string]rights.Binding, err error) {
	_, client, err := s.bot(bot.AppID)
	if err != nil {
		return nil, nil, err
	}
	if found, err = client.Chats(ctx); err != nil {
		return nil, nil, err
	}
	bound, err = store.Read(s.DB, func(tx *store.Tx) (map[string]rights.Binding, error) { return rights.OncallChats(tx, bot) })
	return found, bound, err
}

// throughMember calls try with each of our bots that is in the group, until one succeeds.
func (s *Server) throughMember(ctx context.Context, chat string, try func(*lark.Client) error) error {
	var failures []texts.Text
	for _, bot := range s.Bots.Current().Bots {
		_, client, err := s.bot(bot.AppID)
		if err == nil {
			_, err = client.Chat(ctx, chat)
		}
		if err != nil {
			continue
		}
		if err = try(client); err == nil {
			return nil
		}
		failures = append(failures, texts.DashboardOfBot.With(bot.Name, lark.Explain(err)))
	}
	if failures == nil {
		return api.NotFound(texts.DashboardNoGroup.With(chat))
	}
	return texts.WorkflowLines(failures)
}

func (s *Server) join(ctx context.Context, r control.GroupBot) (api.None, error) {
	bot, _, err := s.bot(r.Bot)
	if err == nil {
		err = s.throughMember(ctx, r.ID, func(member *lark.Client) error { return member.AddBot(ctx, r.ID, bot.AppID) })
	}
	if err == nil {
		err = s.DB.Update(func(tx *store.Tx) error { return contacts.SetMember(tx, bot.AppID, r.ID, true, time.Now()) })
	}
	return api.None{}, err
}

func (s *Server) leave(ctx context.Context, r control.GroupBot) (api.None, error) {
	bot, client, err := s.bot(r.Bot)
	if err != nil {
		return api.None{}, err
	}
	if err := client.Leave(ctx, r.ID); err != nil {
		return api.None{}, lark.Explain(err)
	}
	return api.None{}, s.depart(ctx, r.ID, bot)
}

func (s *Server) disband(ctx context.Context, r control.GroupRef) (api.None, error) {
	if err := s.throughMember(ctx, r.ID, func(member *lark.Client) error { return member.Disband(ctx, r.ID) }); err != nil {
		return api.None{}, err
	}
	return api.None{}, s.depart(ctx, r.ID, s.Bots.Current().Bots...)
}

// depart records that the bots are out of a chat, and closes their sessions there.
func (s *Server) depart(ctx context.Context, chat string, bots ...config.Bot) error {
	var ids []string
	var failures []error
	for _, bot := range bots {
		failures = append(failures, s.DB.Update(func(tx *store.Tx) error {
			if err := contacts.SetMember(tx, bot.AppID, chat, false, time.Now()); err != nil {
				return err
			}
			return topic.Each(tx, bot.AppID, func(id string, place outbox.Place) error {
				if place.Chat == chat {
					ids = append(ids, id)
				}
				return nil
			})
		}))
	}
	for _, id := range ids {
		// The chat is gone by now, so this must finish even if the caller hangs up.
		if err := s.closeSession(context.WithoutCancel(ctx), id); !errors.Is(err, session.ErrClosed) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func (s *Server) bindOncall(ctx context.Context, r control.OncallRequest) (api.None, error) {
	bot, client, err := s.bot(r.Bot)
	if err != nil {
		return api.None{}, err
	}
	var dir string
	if r.Dir != "" {
		if dir, err = s.Finder(bot).Find(ctx, r.Dir); errors.Is(err, workdir.ErrMissing) {
			return api.None{}, texts.DashboardNoDirectory.With(cmp.Or(dir, strconv.Quote(r.Dir)))
		} else if err != nil {
			return api.None{}, err
		}
		if chat, err := client.Chat(ctx, r.ID); lark.Retryable(err) {
			return api.None{}, lark.Explain(err)
		} else if err != nil || chat.Direct {
			return api.None{}, api.NotFound(texts.DashboardNoGroup.With(r.ID))
		}
	}
	return api.None{}, s.DB.Update(func(tx *store.Tx) error { return rights.Bind(tx, bot, r.ID, dir, lark.Person{}) })
}

func (s *Server) createGroup(ctx context.Context, in control.NewGroup) (created contacts.Group, err error) {
	var bots []config.Bot
	var apps []string
	for _, ref := range in.Bots {
		bot, found := s.Bots.Current().Find(ref)
		if !found {
			return created, api.NotFound(texts.NoSuchBot.With(ref))
		}
		if !slices.Contains(apps, bot.AppID) {
			bots, apps = append(bots, bot), append(apps, bot.AppID)
		}
	}
	if len(bots) == 0 {
		return created, texts.GroupNeedsBot
	}
	dirs := map[string]string{} // by app, since each bot has the directory on its own host
	for _, bot := range bots {
		finder := s.Finder(bot)
		if finder.Current = "~"; strings.TrimSpace(in.Dir) != "" {
			if dirs[bot.AppID], err = finder.Find(ctx, in.Dir); err != nil {
				return created, err
			}
		}
	}

	creator, group := bots[0], contacts.NewGroup{Name: in.Name, Guests: apps[1:]}
	access, err := store.Read(s.DB, func(tx *store.Tx) (route.Access, error) { return rights.Access(tx, creator, "") })
	group.Owner = access.Owner
	client, running := s.Apps.Client(creator.AppID)
	switch {
	case err != nil:
		return created, err
	case !running:
		return created, texts.NoSuchBot.With(creator.Name)
	case group.Owner == "":
		return created, texts.GroupNeedsOwner.With(creator.Name)
	}
	if created, err = contacts.CreateGroup(ctx, creator, client, group, time.Now().In(s.Bots.Current().Zone)); err != nil || len(dirs) == 0 {
		return created, err
	}
	return created, s.DB.Update(func(tx *store.Tx) (err error) {
		for _, bot := range bots {
			err = errors.Join(err, rights.Bind(tx, bot, created.ID, dirs[bot.AppID], lark.Person{}))
		}
		return err
	})
}
