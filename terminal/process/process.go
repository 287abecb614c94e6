// Package process identifies, inspects and ends the processes in a terminal.
package process

import (
	"fmt"
	"iter"
	"maps"
	"os"
	"os/exec"
	"slices"
	"syscall"
	"time"

	"github.com/creack/pty"
	psutil "github.com/shirou/gopsutil/v4/process"
	"golang.org/x/sys/unix"
)

// startSlack allows for start times being derived from the boot time, which wobbles.
const startSlack = 5 * time.Second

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
func (id ID) Under(pid int) bool { return slices.Contains(Lineage(id.PID), pid) }

// Lineage returns pid, its parent and so on, short of the system's first process.
func Lineage(pid int) (pids []int) {
	for pid > 1 {
		pids = append(pids, pid)
		parent, _ := handle(pid).Ppid() // the line ends at one that is gone
		pid = int(parent)
	}
	return pids
}

// Args returns a process's command line, or nil if it cannot be read.
func Args(pid int) []string {
	argv, _ := handle(pid).CmdlineSlice()
	return argv
}

// Environ returns the environment that a process was started with, or nil if it cannot be read.
func Environ(pid int) []string {
	environ, _ := handle(pid).Environ()
	return environ
}

// Dir returns a process's working directory.
func Dir(pid int) (string, error) { return handle(pid).Cwd() }

// Executable returns the file that a process runs, or "" if it cannot be told.
func Executable(pid int) string {
	path, _ := handle(pid).Exe()
	return path
}

// OpenFiles returns the paths that a process holds open. Only Linux tells.
func OpenFiles(pid int) (paths []string) {
	files, _ := handle(pid).OpenFiles()
	for _, file := range files {
		paths = append(paths, file.Path)
	}
	return paths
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

// All returns the pids, in no order.
func (t Table) All() iter.Seq[int] { return maps.Keys(t.session) }

// Children returns the pids whose parent is pid.
func (t Table) Children(pid int) []int { return t.children[pid] }

// StartInTerminal starts cmd as the first process of a new pty and returns the
// other end. Unlike the library's file, it obeys deadlines and Close, and a
// waiting Read holds no thread.
func StartInTerminal(cmd *exec.Cmd, cols, rows int) (*os.File, error) {
	blocking, err := pty.StartWithSize(cmd, &pty.Winsize{Cols: uint16(cols), Rows: uint16(rows)})
	if err != nil {
		return nil, err
	}
	defer blocking.Close()
	fd, err := unix.FcntlInt(blocking.Fd(), unix.F_DUPFD_CLOEXEC, 0)
	if err == nil {
		err = syscall.SetNonblock(fd, true)
	}
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, err
	}
	return os.NewFile(uintptr(fd), blocking.Name()), nil
}
