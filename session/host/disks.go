package host

import (
	"context"
	"errors"
	"time"
)

// ErrInUse means that a session's machine is needed, so its disk cannot be touched.
var ErrInUse = errors.New("its machine is in use")

// A Depot is a Fleet that can list and delete its disks.
type Depot interface {
	Fleet
	// Disks lists what this installation has made there, whether or not the sessions are still known.
	Disks(ctx context.Context) ([]Disk, error)
	// Erase deletes the disk of a suspended session. Unless forced, it leaves one that is not Spare, and says so by erased.
	Erase(ctx context.Context, session string, force bool) (erased bool, err error)
}

// A Disk is what a Fleet keeps for one session.
type Disk struct {
	Session string    `json:"sessionId"`
	Name    string    `json:"name"` // as the Fleet's own tools know it
	Size    string    `json:"size,omitempty"`
	Created time.Time `json:"created"`
	Running bool      `json:"running"` // it has a machine
	// Checked means that the disk was searched after its last use. Unsaved then has the first paths whose work exists nowhere else.
	Checked bool     `json:"checked"`
	Unsaved []string `json:"unsaved,omitempty"`
}

// Spare reports whether it is certain that no work would go with the disk.
func (d Disk) Spare() bool { return d.Checked && len(d.Unsaved) == 0 }

// Need is what a session still needs of a Fleet.
type Need int

// The needs. The zero Need leaves everything alone.
const (
	NeedsMachine Need = iota
	NeedsDisk
	NeedsNothing
)

// Depot returns a host's Transport if that is a Depot, and otherwise nil.
func (h *Hosts) Depot(name string) Depot {
	depot, _ := h.Fleet(name).(Depot)
	return depot
}

// Tidy ends the machines that a crash or a failed Suspend has left on a host, and deletes the Spare disks that nobody needs.
func (h *Hosts) Tidy(ctx context.Context, name string, need func(session string) Need) error {
	depot := h.Depot(name)
	if depot == nil {
		return nil
	}
	disks, err := depot.Disks(ctx)
	for _, disk := range disks {
		failure := h.whileUnused(Address{name, disk.Session}, func() (err error) {
			needs := need(disk.Session)
			if disk.Running && needs != NeedsMachine {
				h.Log.Info("ending a machine that was left behind", "host", name, "session", disk.Session)
				err = depot.Suspend(ctx, disk.Session)
			}
			if err != nil || needs != NeedsNothing || !disk.Running && !disk.Spare() {
				return err
			}
			erased, err := depot.Erase(ctx, disk.Session, false)
			if erased {
				h.Log.Info("deleted a disk that held no work", "host", name, "session", disk.Session, "disk", disk.Name)
			}
			return err
		})
		if !errors.Is(failure, ErrInUse) {
			err = errors.Join(err, failure)
		}
	}
	return err
}

// Erase is the Depot's, for a disk that may still have a machine. It fails with ErrInUse while that is needed.
func (h *Hosts) Erase(ctx context.Context, at Address, force bool) (erased bool, err error) {
	depot := h.Depot(at.Host)
	if depot == nil {
		return false, notListed
	}
	err = h.whileUnused(at, func() (err error) {
		if err = depot.Suspend(ctx, at.Session); err == nil {
			erased, err = depot.Erase(ctx, at.Session, force)
		}
		return err
	})
	return erased, err
}

// whileUnused runs work in the place of a machine that nobody holds. One that is asked for meanwhile starts after it.
func (h *Hosts) whileUnused(at Address, work func() error) error {
	h.mu.Lock()
	earlier := h.machines[at]
	if h.held(at) {
		h.mu.Unlock()
		return ErrInUse
	}
	if earlier != nil { // it only lingers
		earlier.suspend = earlier.suspend || earlier.ctx.Err() == nil
		earlier.stop()
	}
	m := &machine{hosts: h, at: at, done: make(chan struct{})}
	m.ctx, m.stop = context.WithCancel(h.ctx)
	m.stop()
	h.machines[at] = m
	h.mu.Unlock()
	defer func() {
		h.mu.Lock()
		defer h.mu.Unlock()
		if close(m.done); h.machines[at] == m {
			delete(h.machines, at)
		}
	}()
	if earlier != nil {
		<-earlier.done
	}
	return work()
}
