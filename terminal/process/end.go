package process

import (
	"context"
	"fmt"
	"slices"
	"syscall"
	"time"

	psutil "github.com/shirou/gopsutil/v4/process"
)

const (
	// exitGrace is how long a process gets to save its state and go by itself.
	exitGrace = 3 * time.Second
	// killWait is how long the system gets to remove a killed process.
	killWait = 10 * time.Second
)

// EndSession ends everything that was started in the terminal whose first
// process was leader, orphans and detached children included.
func EndSession(ctx context.Context, leader int, exited bool) error {
	t, err := List()
	if err != nil {
		return err
	}
	if _, taken := t.session[leader]; leader <= 0 || taken && exited && !(ID{PID: leader}).is(psutil.Zombie) {
		return nil // a pid is reused only once its session is empty
	}
	var members []int
	for pid, session := range t.session {
		if session == leader || pid == leader {
			members = append(members, pid)
		}
	}
	return end(ctx, t.withDescendants(members))
}

// End ends the process and its descendants in the same terminal. One that has
// detached itself may serve the user's other programs, and is left alone.
func (id ID) End(ctx context.Context) error {
	if !id.Alive() {
		return nil
	}
	t, err := List()
	if err != nil {
		return err
	}
	return end(ctx, slices.DeleteFunc(t.withDescendants([]int{id.PID}), func(pid int) bool {
		return t.session[pid] != t.session[id.PID]
	}))
}

func end(ctx context.Context, pids []int) error {
	var left []ID
	for _, pid := range pids {
		if id, err := Identify(pid); err == nil {
			left = append(left, id)
		}
	}
	left = signalAndWait(ctx, left, syscall.SIGTERM, exitGrace)
	if err := ctx.Err(); err != nil && len(left) > 0 {
		return err
	}
	if left = signalAndWait(ctx, left, syscall.SIGKILL, killWait); len(left) > 0 {
		return fmt.Errorf("process %d survived being killed", left[0].PID)
	}
	return nil
}

// signalAndWait returns the processes that outlived the wait.
func signalAndWait(ctx context.Context, ids []ID, signal syscall.Signal, limit time.Duration) []ID {
	ctx, cancel := context.WithTimeout(ctx, limit)
	defer cancel()
	for _, id := range ids {
		_ = syscall.Kill(id.PID, signal) // a failure shows as a survivor
	}
	for pause := time.Millisecond; ; pause = min(2*pause, 50*time.Millisecond) {
		if ids = slices.DeleteFunc(ids, func(id ID) bool { return !id.Alive() }); len(ids) == 0 {
			return nil
		}
		select {
		case <-ctx.Done():
			return ids
		case <-time.After(pause):
		}
	}
}

func (t Table) withDescendants(pids []int) []int {
	for i := 0; i < len(pids); i++ {
		for _, child := range t.children[pids[i]] {
			if !slices.Contains(pids, child) {
				pids = append(pids, child)
			}
		}
	}
	return pids
}
