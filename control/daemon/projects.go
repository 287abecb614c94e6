package daemon

import (
	"context"
	"errors"
	"slices"
	"time"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark"
	"botmux/lark/contacts"
	"botmux/lark/feature/relay"
	"botmux/lark/feature/repos"
	"botmux/lark/rights"
	"botmux/store"
	"botmux/store/config"
)

// wireProjects adds the ways to choose where a session works and where it lives.
func (d *daemon) wireProjects() {
	d.projects = repos.New(repos.Config{
		DB: d.db, Home: d.Home, Bots: d.config, Desk: d.desk, Outbox: d.outbox, Do: d.sessions.Do, Log: d.log,
	})
	d.desk.Picker = d.projects
	d.keep("repository scans", d.projects.Run)
	d.table.Add(d.projects.Rows())

	mover := &relay.Relay{DB: d.db, Bots: d.config, Topics: d.topics, Outbox: d.outbox}
	d.table.Add(mover.Rows())
	control.CreateGroup.Serve(d.api, d.createGroup)
}

func (d *daemon) createGroup(ctx context.Context, in control.NewGroup) (created contacts.Group, err error) {
	var bots []config.Bot
	var apps []string
	for _, ref := range in.Bots {
		bot, found := d.config.Current().Find(ref)
		if !found {
			return created, control.NotFound(texts.NoSuchBot.With(ref))
		}
		if !slices.Contains(apps, bot.AppID) {
			bots, apps = append(bots, bot), append(apps, bot.AppID)
		}
	}
	dir, found := d.Home.FindDir(in.Dir, d.Home.UserDir())
	switch {
	case len(bots) == 0:
		return created, texts.GroupNeedsBot
	case dir != "" && !found:
		return created, texts.NoSuchDirectory.With(dir)
	}

	creator, group := bots[0], contacts.NewGroup{Name: in.Name, Guests: apps[1:]}
	err = d.db.View(func(tx *store.Tx) error {
		access, err := rights.Access(tx, creator, "")
		group.Owner = access.Owner
		return err
	})
	client, running := d.bots.Client(creator.AppID)
	switch {
	case err != nil:
		return created, err
	case !running:
		return created, texts.NoSuchBot.With(creator.Name)
	case group.Owner == "":
		return created, texts.GroupNeedsOwner.With(creator.Name)
	}
	if created, err = contacts.CreateGroup(ctx, creator, client, group, time.Now().In(d.config.Current().Zone)); err != nil || dir == "" {
		return created, err
	}
	return created, d.db.Update(func(tx *store.Tx) (err error) {
		for _, bot := range bots {
			err = errors.Join(err, rights.Bind(tx, bot, created.ID, dir, lark.Person{}))
		}
		return err
	})
}
