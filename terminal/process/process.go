// Package process identifies, inspects and ends the processes in a terminal.
package process

import (
	"context"
	"fmt"
	"os"
	"slices"
	"syscall"
	"time"

	psutil "github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

const (
	// startSlack allows for start times being derived from the boot time, which wobbles.
	startSlack = 5 * time.Second
	// exitGrace is how long a process gets to save its state and go by itself.
	exitGrace = 3 * time.Second
	// killWait is how long the system gets to remove a killed process.
	killWait = 10 * time.Second
)

// ID names one process for good, although pids are reused.
type ID struct {
	PID     int   `json:"pid"`
	Started int64 `json:"started"` // epoch ms
}

// Identify returns the ID of the process that has pid now.
func Identify(pid int) (ID, error) {
	started, err := handle(pid).CreateTime()
	if err != nil {
		return ID{}, fmt.Errorf("process %d: %w", pid, err)
	}
	return ID{PID: pid, Started: started}, nil
}

func handle(pid int) *psutil.Process {
	return &psutil.Process{Pid: int32(pid)}
}

// Alive reports whether the process still runs. When in doubt, it does.
func (id ID) Alive() bool {
	if id.PID <= 0 || syscall.Kill(id.PID, 0) == syscall.ESRCH {
		return false
	}
	if now, err := Identify(id.PID); err == nil && (time.Duration(now.Started-id.Started)*time.Millisecond).Abs() > startSlack {
		return false
	}
	return !id.is(psutil.Zombie)
}

// Reading reports whether keys typed in the process's terminal reach it, and not
// the shell that suspended it or put it in the background.
func (id ID) Reading() bool {
	foreground, err := handle(id.PID).Foreground()
	return err == nil && foreground && !id.is(psutil.Stop)
}

func (id ID) is(state string) bool {
	states, _ := handle(id.PID).Status()
	return slices.Contains(states, state)
}

// Under reports whether the process is pid or descends from it.
func (id ID) Under(pid int) bool {
	for current := id.PID; current > 1; {
		if current == pid {
			return true
		}
		parent, _ := handle(current).Ppid()
		current = int(parent)
	}
	return false
}

// Command returns the process's arguments and working directory.
func (id ID) Command() (argv []string, dir string, err error) {
	if argv, err = handle(id.PID).CmdlineSlice(); err != nil {
		return nil, "", err
	}
	dir, err = handle(id.PID).Cwd()
	return argv, dir, err
}

// Table is the machine's processes at one moment, without this one, which no
// pane may take with it.
type Table struct {
	children map[int][]int
	session  map[int]int
}

// List reads the process table.
func List() (Table, error) {
	pids, err := psutil.Pids()
	if err != nil {
		return Table{}, fmt.Errorf("list processes: %w", err)
	}
	t := Table{children: map[int][]int{}, session: map[int]int{}}
	for _, listed := range pids {
		pid := int(listed)
		parent, err := handle(pid).Ppid()
		if err != nil || pid == os.Getpid() || pid == int(parent) {
			continue
		}
		t.children[int(parent)] = append(t.children[int(parent)], pid)
		t.session[pid], _ = unix.Getsid(pid)
	}
	return t, nil
}

// Children returns the pids whose parent is pid.
func (t Table) Children(pid int) []int { return t.children[pid] }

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
