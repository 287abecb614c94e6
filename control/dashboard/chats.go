package dashboard

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strconv"
	"time"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark"
	"botmux/lark/contacts"
	"botmux/lark/outbox"
	"botmux/lark/rights"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

// markerWait is how long a person waits to hear that a marker was posted.
const markerWait = 15 * time.Second

// Chats serves the routes that look at, or change, things in Feishu.
type Chats struct {
	Home     config.Home
	Config   *config.Live
	DB       *store.DB
	Sessions *session.Manager
	Outbox   *outbox.Outbox
	Client   func(app string) (*lark.Client, bool)
}

// Serve adds the routes.
func (c Chats) Serve(api *control.Mux) {
	control.LocateSession.Serve(api, c.locate)
	control.ListGroups.Serve(api, c.list)
	control.JoinGroup.Serve(api, c.join)
	control.LeaveGroup.Serve(api, c.leave)
	control.DisbandGroup.Serve(api, c.disband)
	control.BindOncall.Serve(api, c.bindOncall)
}

func (c Chats) bot(ref string) (config.Bot, *lark.Client, error) {
	bot, _ := c.Config.Current().Find(ref)
	client, ok := c.Client(bot.AppID)
	if !ok {
		return bot, nil, control.NotFound(texts.NoSuchBot.With(ref))
	}
	return bot, client, nil
}

func (c Chats) locate(ctx context.Context, r control.SessionRef) (control.Link, error) {
	var place outbox.Place
	var found bool
	err := c.DB.View(func(tx *store.Tx) (err error) {
		place, found, err = topic.PlaceOf(tx, r.ID)
		return err
	})
	if err != nil {
		return control.Link{}, err
	}
	if !found {
		return control.Link{}, control.NotFound(texts.DashboardNoPlace.With(r.ID))
	}
	bot, _, err := c.bot(place.App)
	if err != nil {
		return control.Link{}, err
	}
	ctx, cancel := context.WithTimeout(ctx, markerWait)
	defer cancel()
	_, err = c.Outbox.Send(ctx, place, outbox.Text(texts.DashboardMarker.In(bot.Lang)))
	switch {
	case errors.Is(err, outbox.ErrPending):
		return control.Link{}, texts.DashboardMarkerWaits
	case errors.Is(err, outbox.ErrGone):
		return control.Link{}, texts.FeishuTargetGone
	case err != nil:
		return control.Link{}, lark.Explain(err)
	}
	return control.Link{Link: contacts.TopicLink(bot, place.Chat, place.Root)}, nil
}

// list leaves out, with a warning, the groups of a bot that cannot be asked.
func (c Chats) list(ctx context.Context, _ control.None) (control.GroupList, error) {
	list := control.GroupList{Groups: []control.Group{}}
	for _, bot := range c.Config.Current().Bots {
		found, bound, err := c.groupsOf(ctx, bot)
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

func (c Chats) groupsOf(ctx context.Context, bot config.Bot) (found []lark.Chat, bound map[string]rights.Binding, err error) {
	_, client, err := c.bot(bot.AppID)
	if err != nil {
		return nil, nil, err
	}
	if found, err = client.Chats(ctx); err != nil {
		return nil, nil, err
	}
	err = c.DB.View(func(tx *store.Tx) (err error) {
		bound, err = rights.OncallChats(tx, bot)
		return err
	})
	return found, bound, err
}

// throughMember has each of our bots in a group try something, until Feishu lets one.
func (c Chats) throughMember(ctx context.Context, chat string, try func(*lark.Client) error) error {
	var failures []texts.Text
	for _, bot := range c.Config.Current().Bots {
		_, client, err := c.bot(bot.AppID)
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
		return control.NotFound(texts.DashboardNoGroup.With(chat))
	}
	return texts.WorkflowLines(failures)
}

func (c Chats) join(ctx context.Context, r control.GroupBot) (control.None, error) {
	bot, _, err := c.bot(r.Bot)
	if err == nil {
		err = c.throughMember(ctx, r.ID, func(member *lark.Client) error { return member.AddBot(ctx, r.ID, bot.AppID) })
	}
	if err == nil {
		err = c.DB.Update(func(tx *store.Tx) error { return contacts.SetMember(tx, bot.AppID, r.ID, true, time.Now()) })
	}
	return control.None{}, err
}

func (c Chats) leave(ctx context.Context, r control.GroupBot) (control.None, error) {
	bot, client, err := c.bot(r.Bot)
	if err != nil {
		return control.None{}, err
	}
	if err := client.Leave(ctx, r.ID); err != nil {
		return control.None{}, lark.Explain(err)
	}
	return control.None{}, c.depart(ctx, r.ID, bot)
}

func (c Chats) disband(ctx context.Context, r control.GroupRef) (control.None, error) {
	if err := c.throughMember(ctx, r.ID, func(member *lark.Client) error { return member.Disband(ctx, r.ID) }); err != nil {
		return control.None{}, err
	}
	return control.None{}, c.depart(ctx, r.ID, c.Config.Current().Bots...)
}

// depart records that the bots are out of a chat, and closes their sessions there.
func (c Chats) depart(ctx context.Context, chat string, bots ...config.Bot) error {
	var ids []string
	var failures []error
	for _, bot := range bots {
		failures = append(failures, c.DB.Update(func(tx *store.Tx) error {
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
		if err := c.Sessions.Do(context.WithoutCancel(ctx), id, session.Close{}); !errors.Is(err, session.ErrClosed) {
			failures = append(failures, err)
		}
	}
	return errors.Join(failures...)
}

func (c Chats) bindOncall(ctx context.Context, r control.OncallRequest) (control.None, error) {
	bot, client, err := c.bot(r.Bot)
	if err != nil {
		return control.None{}, err
	}
	dir, found := c.Home.FindDir(r.Dir, bot.WorkingDirs...)
	if r.Dir != "" {
		if !found {
			return control.None{}, texts.DashboardNoDirectory.With(cmp.Or(dir, strconv.Quote(r.Dir)))
		}
		if chat, err := client.Chat(ctx, r.ID); lark.Retryable(err) {
			return control.None{}, lark.Explain(err)
		} else if err != nil || chat.Direct {
			return control.None{}, control.NotFound(texts.DashboardNoGroup.With(r.ID))
		}
	}
	return control.None{}, c.DB.Update(func(tx *store.Tx) error { return rights.Bind(tx, bot, r.ID, dir, lark.Person{}) })
}
