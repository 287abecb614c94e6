package session

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"

	"botmux/bridge"
	"botmux/session/supervise"
	"botmux/store"
)

// findDamage wakes the sessions whose records cannot be read, so that each is set aside before anybody needs it.
func (m *Manager) findDamage(context.Context) error {
	var damaged []string
	err := m.DB.View(func(tx *store.Tx) error {
		return Each(tx, func(info Info) error {
			if stored, whole, _ := states.Get(tx, info.ID); !whole || info.Status == Failed && !stored.Damaged {
				damaged = append(damaged, info.ID)
			}
			return nil
		})
	})
	for _, id := range damaged {
		m.wake(id)
	}
	return err
}

// setAside moves all of a session's records out of the way, and leaves ones that allow only a close.
// Nothing says any longer what was typed, so the waiting messages are named and not run.
func (a *actor) setAside() error {
	c := &a.core
	cards := c.Cards
	c.state = state{Used: c.info.Conversation != ""}
	if !c.closed() {
		// Its CLI may still run, and ends with the close.
		c.Damaged, c.Process, c.info.Status, c.info.Waiting = true, &process{}, Failed, 0
		if c.info.Backend == "" && a.manager.Backends[Tmux] == nil {
			c.info.Backend = PTY
		}
		c.info.Backend = cmp.Or(c.info.Backend, Tmux)
	}
	var lost []bridge.Message
	if err := a.manager.DB.View(func(tx *store.Tx) error { lost = unadmitted(tx, a.id, ""); return nil }); err != nil {
		return err
	}
	var records []func(*store.Tx) error
	if c.Damaged {
		records = append(records, a.audience().Prepare(c.info, Notice{Text: ErrDamaged, Failed: true, To: bridge.Origins(lost)}))
		if cards == nil && len(lost) > 0 {
			cards = map[string]Status{lost[0].Token: Working}
		}
		for turn := range cards {
			records = append(records, a.audience().Prepare(c.info, View{Turn: turn, Title: c.info.Title, Status: Failed}))
		}
	}
	err := a.update(func(tx *store.Tx) error {
		errs := []error{infos.SetAside(tx, a.id), states.SetAside(tx, a.id), infos.Put(tx, a.id, c.info)}
		for _, m := range lost {
			errs = append(errs, inputs.SetAside(tx, m.Key))
		}
		return errors.Join(errors.Join(errs...), a.checkpoint(tx, records))
	})
	if err == nil {
		a.manager.Log.Error("a session's records have been set aside", "session", a.id)
		a.stored = c.info
		a.manager.Changed(c.info)
	}
	return err
}

func (a *actor) audience() Audience {
	switch c := &a.core; {
	case !c.Damaged:
		return a.manager.audience(c.info.Audience)
	case c.info.Audience == "":
		return whoeverHears(slices.Collect(maps.Values(a.manager.audiences)))
	default:
		return whoeverHears{a.manager.audience(c.info.Audience)}
	}
}

// whoeverHears stands for the Audience of a damaged session, which may be unknown, or the very thing that failed.
type whoeverHears []Audience

func (all whoeverHears) Prepare(info Info, out Output) func(*store.Tx) error {
	var records []func(*store.Tx) error
	for _, audience := range all {
		_ = supervise.Guard(func() error { records = append(records, audience.Prepare(info, out)); return nil })
	}
	return func(tx *store.Tx) error {
		for _, record := range records {
			_ = supervise.Guard(func() error { return record(tx) })
		}
		return nil
	}
}

func (whoeverHears) Show(Info, View) {}
