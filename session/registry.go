package session

import (
	"cmp"
	"errors"
	"os"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/store"
)

// KeepClosed is how long a closed session can be reopened before Prune drops it.
const KeepClosed = 90 * 24 * time.Hour

const titleLength = 50

// Create stores a new session. It starts no CLI; a Foreign one is picked up at once.
func (m *Manager) Create(tx *store.Tx, spec Spec) (Info, error) {
	if err := refuseTwin(tx, spec); err != nil {
		return Info{}, err
	}
	id, err := m.newID(tx, spec)
	if err != nil {
		return Info{}, err
	}
	now := time.Now()
	spec.ForGuest = false
	return m.Import(tx, Info{ID: id, Spec: spec, Created: now, LastActive: now})
}

// Import is Create for a session that already has an id and a past, and may be closed.
func (m *Manager) Import(tx *store.Tx, info Info) (Info, error) {
	if infos.Has(tx, info.ID) {
		return Info{}, errors.New("session " + info.ID + " exists already")
	}
	if info.Confined && info.Foreign != nil {
		return Info{}, errors.New("a CLI that botmux did not start cannot be confined")
	}
	if info.Host != "" && info.Foreign != nil {
		return Info{}, notOnAHost
	}
	info.Title, info.Status = title(info.Title), Asleep
	profile, _ := m.Profile(info.Bot)
	if profile.ConfineAll && info.Adopted() {
		return Info{}, texts.SandboxIsForced
	}
	info.Confined = info.Confined || profile.ConfineAll && info.Foreign == nil
	if adapter, err := m.Adapters().Find(cmp.Or(info.CLI, profile.CLI)); err == nil {
		describeCLI(&info, adapter)
	}
	first := state{Used: info.Conversation != ""}
	if err := first.inherit(tx, info.Spec); err != nil {
		return Info{}, err
	}
	if !info.Closed.IsZero() {
		info.Status, info.Foreign = Closed, nil
	}
	if foreign := info.Foreign; foreign != nil {
		info.Status, info.Backend, info.PID, info.Launched = Starting, Tmux, foreign.PID, time.UnixMilli(foreign.Started)
		first.Process = &process{Dir: info.Dir, Started: time.Now()}
		if err := m.wakeOnCommit(tx, info.ID); err != nil {
			return Info{}, err
		}
	}
	tx.OnCommit(func() { m.Changed(info) })
	return info, errors.Join(infos.Put(tx, info.ID, info), states.Put(tx, info.ID, first))
}

// Submit adds a message to a session's queue. Once tx is committed, the message will get an answer or a notice.
func (m *Manager) Submit(tx *store.Tx, id string, input Input) error {
	info, err := Get(tx, id)
	switch {
	case err != nil:
		return err
	case info.Status == Closed:
		return ErrClosed
	case info.Status == Failed:
		return ErrDamaged
	case len(input.Text) > MaxText:
		return texts.TextTooLong.With(MaxText >> 10)
	case len(inputs.Keys(tx, store.Key(id, ""))) >= MaxWaiting:
		return texts.TooManyWaiting.With(MaxWaiting)
	}
	if input.Command {
		input.Text = strings.Join(strings.Fields(input.Text), " ")
		input.Command = strings.HasPrefix(input.Text, "/") // nothing else is ever typed bare
	}
	input.Title = title(cmp.Or(input.Title, input.Text))
	sequence, err := inputs.Sequence(tx)
	if err != nil {
		return err
	}
	return errors.Join(inputs.Put(tx, store.Key(id, sequence), storedInput{input, bridge.NewToken()}), m.wakeOnCommit(tx, id))
}

// Reopen makes a closed session take messages again. Its CLI resumes with the first.
func (m *Manager) Reopen(tx *store.Tx, id string) error {
	info, err := Get(tx, id)
	switch {
	case err != nil:
		return err
	case info.Status != Closed:
		return ErrNotClosed
	case info.Adopted():
		return ErrAdopted
	case info.Audience == "":
		return ErrNotFound // nothing is left of it but its id
	}
	if err := refuseTwin(tx, info.Spec); err != nil {
		return err
	}
	info.ClosedBy = texts.Text{}
	info.Status, info.Closed, info.PID, info.LastActive = Asleep, time.Time{}, 0, time.Now()
	tx.OnCommit(func() { m.Changed(info) })
	return errors.Join(infos.Put(tx, id, info), m.wakeOnCommit(tx, id))
}

// Info returns what is stored about a session, or ErrNotFound.
func (m *Manager) Info(id string) (info Info, err error) {
	err = m.DB.View(func(tx *store.Tx) error {
		info, err = Get(tx, id)
		return err
	})
	return info, err
}

// List returns every stored session.
func (m *Manager) List() (all []Info, err error) {
	err = m.DB.View(func(tx *store.Tx) error {
		return Each(tx, func(info Info) error {
			all = append(all, info)
			return nil
		})
	})
	return all, err
}

// Prune drops the sessions that have been closed for KeepClosed. forget drops what others keep about each.
func (m *Manager) Prune(now time.Time, forget func(*store.Tx, Info) error) error {
	all, err := m.List()
	if err != nil {
		return err
	}
	expired := func(info Info) bool { return info.Status == Closed && now.Sub(info.Closed) >= KeepClosed }
	m.pruneHosts(all, expired)
	for _, info := range all {
		if expired(info) {
			err = errors.Join(err, os.RemoveAll(m.filesDir(info.ID)), m.removeSandbox(info.ID))
		} else {
			err = errors.Join(err, m.pruneFiles(info.ID, now))
		}
	}
	return errors.Join(err, m.DB.Update(func(tx *store.Tx) error {
		for _, info := range all {
			if !expired(info) {
				continue
			}
			// It may have been reopened since it was listed.
			if info, _ = Get(tx, info.ID); !expired(info) || awake.Has(tx, info.ID) {
				continue
			}
			if err := errors.Join(forget(tx, info), infos.Delete(tx, info.ID), states.Delete(tx, info.ID)); err != nil {
				return err
			}
		}
		return nil
	}))
}

func (m *Manager) wakeOnCommit(tx *store.Tx, id string) error {
	tx.OnCommit(func() { m.wake(id) })
	return markAwake(tx, id)
}

func title(text string) string {
	return bridge.Shorten(strings.Join(strings.Fields(bridge.Shorten(text, 4*titleLength)), " "), titleLength)
}

func describeCLI(info *Info, adapter adapters.Adapter) {
	info.CLIName, info.ResumeCommand = adapter.Traits().Name, ""
	if info.Conversation == "" || info.Confined { // a confined CLI's own HOME is not safe to run outside
		return
	}
	if argv := adapter.ResumeCommand(info.Conversation); len(argv) > 0 {
		info.ResumeCommand = "cd " + adapters.ShellLine(info.Dir) + " && " + adapters.ShellLine(argv...)
	}
}
