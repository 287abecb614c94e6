// Package hosts lets a topic choose the machine on which its CLI runs: /host.
package hosts

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"

	"botmux/assets/texts"
	"botmux/lark/command"
	"botmux/lark/route"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/session/host"
	"botmux/session/workdir"
	"botmux/store"
	"botmux/store/audit"
	"botmux/store/config"
	"botmux/workflow/schedule"
)

// Feature is this package, for the list in main.go. It must come before those whose hooks use a session's directory.
var Feature = command.Feature{New: newParts}

type hosts struct{ command.Env }

func newParts(env command.Env) command.Parts {
	h := hosts{env}
	return command.Parts{
		Commands: []command.Command{{Name: "/host", Aliases: []string{"/hosts"}, Usage: usage, Help: help, Right: route.Operate, Run: h.command}},
		Buttons:  []command.Button{{Name: actionPick, Right: route.Operate, Run: h.pick}},
		Session:  session.Hooks{BeforeLaunch: h.spellOutHome},
	}
}

// spellOutHome replaces the ~ in a directory that was chosen while its machine could not be asked.
func (h hosts) spellOutHome(_ context.Context, info session.Info) (dir string, err error) {
	if home := workdir.Home(h.Hosts, info.At()); home != "" && workdir.InHome(info.Dir) {
		dir = filepath.Join(home, info.Dir[1:])
	}
	return dir, nil
}

func (h hosts) command(ctx context.Context, call *command.Call) (texts.Text, error) {
	if call.Args == "" {
		call.Deed = audit.Deed{}
		return texts.Text{}, h.show(call)
	}
	return texts.Text{}, h.choose(ctx, call, call.Args, func(tx *store.Tx, said texts.Text) error { return h.Outbox.Say(tx, call.Place, said) })
}

func (h hosts) pick(ctx context.Context, call *command.Call) (none texts.Text, err error) {
	args := call.Action.Args
	if call.Action.Session == "" {
		call.Place.Root, call.Place.Thread, call.Place.In = args[argRoot], args[argThread], args[argIn]
		// A card from before the topic had a session has not said what a move does to its conversation.
		if now, err := store.Read(h.DB, func(tx *store.Tx) (session.Info, error) { return topic.SessionAt(tx, call.Place) }); err != nil || now.ID != "" || args[argChat] != call.Click.Chat {
			return none, cmp.Or[error](err, cardIsOld)
		}
	}
	return none, h.choose(ctx, call, args[argHost], func(tx *store.Tx, said texts.Text) error {
		return errors.Join(h.Outbox.RetireCard(tx, cardKey(call, args[argCard]), picked.With(args[argHost])), h.Outbox.Say(tx, call.Place, said))
	})
}

// choose takes the topic to a host, and has tell say so in the transaction that ends the call. After a crash it is simply done again.
func (h hosts) choose(ctx context.Context, call *command.Call, typed string, tell func(*store.Tx, texts.Text) error) error {
	name, err := workdir.ReadHost(h.Hosts, typed)
	if err != nil {
		return err
	}
	called := cmp.Or(name, config.LocalHost)
	call.Deed = audit.Deed{Action: "host", Subject: called}
	h.Hosts.Retry(host.Address{Host: name})
	var dir string
	said, open := already.With(called), call.Session.ID != ""
	switch {
	case !open:
		dir, said, err = h.prepare(ctx, call, name)
	case name == call.Session.Coming().Host:
	case call.Session.Adopted():
		err = session.ErrAdopted
	default:
		if dir, err = h.destination(ctx, call, name); err == nil {
			said, err = h.Move(ctx, call.Session, dir)
		}
	}
	if err != nil {
		return err
	}
	return call.Commit(func(tx *store.Tx) error {
		if now, err := topic.SessionAt(tx, call.Place); err != nil || !open && now.ID != "" {
			return cmp.Or[error](err, startedMeanwhile)
		}
		err := errors.Join(h.Topics.ChooseHost(tx, call.Place, name), tell(tx, said))
		if dir != "" && !open {
			err = errors.Join(err, h.Topics.Choose(tx, call.Place, dir))
		}
		if dir != "" { // or else the next task to start a session here would undo the choice
			err = errors.Join(err, schedule.Redirect(tx, topic.TargetAt(call.Place), dir))
		}
		return err
	})
}

// prepare is for a topic that has no session. Without a dir, its first message is given one as usual, or brings up the picker.
func (h hosts) prepare(ctx context.Context, call *command.Call, name string) (dir string, said texts.Text, err error) {
	present, err := h.Topics.DirAt(call.Bot, call.Place)
	if err != nil {
		return "", said, err
	}
	said = startsOn.With(cmp.Or(name, config.LocalHost))
	if present != "" && workdir.Host(present) != name {
		if dir, _ = h.counterpart(ctx, host.Address{Host: workdir.Host(present)}, present, name); dir != "" {
			said = startsIn.With(workdir.Spell(dir))
		}
	}
	if state := h.Hosts.State(host.Address{Host: name}); state.Phase == host.Away {
		said = texts.Lines.With(said, waitsForIt.With(state.Why))
	}
	return dir, said, nil
}

// destination is where on a host an open session goes on: in the like of its directory, or else in the bot's default.
func (h hosts) destination(ctx context.Context, call *command.Call, name string) (string, error) {
	info, finder := call.Session, workdir.Finder{Hosts: h.Hosts, Bot: call.Bot, At: host.Address{Host: name}}
	if name == info.Host { // an earlier move has yet to happen, and is called off
		return info.Where(), nil
	}
	if dir, err := h.counterpart(ctx, info.At(), info.Where(), name); dir != "" || err != nil {
		return dir, err
	}
	if name == call.Bot.Host && call.Bot.DefaultWorkingDir != "" {
		if dir, err := finder.Find(ctx, call.Bot.DefaultWorkingDir); !errors.Is(err, workdir.ErrMissing) {
			return dir, err
		}
	}
	return finder.Default(ctx)
}

// counterpart returns the directory on a host that lies where dir does on its own machine, or "" if there is none.
func (h hosts) counterpart(ctx context.Context, from host.Address, dir, name string) (string, error) {
	if h.Hosts.Fleet(name) != nil {
		return "", nil // its machines begin empty
	}
	_, path := workdir.Split(dir)
	found, err := workdir.Finder{Hosts: h.Hosts, At: host.Address{Host: name}}.Find(ctx, workdir.Portable(h.Hosts, from, path))
	if errors.Is(err, workdir.ErrMissing) {
		return "", nil
	} else if err != nil {
		return "", err
	}
	return found, nil
}
