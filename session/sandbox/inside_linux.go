package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"botmux/session/sandbox/proxy"
)

// grace is how long a CLI gets to go by itself. It is less than a pane gives, so that the keeper can still tidy up.
const grace = 2 * time.Second

// inside is the sandbox's first process. When it returns, the kernel ends all the others.
func inside(encoded string, argv []string) (int, error) {
	var o orders
	if err := json.Unmarshal([]byte(encoded), &o); err != nil || len(argv) == 0 || os.Getpid() != 1 {
		return 1, errors.New("botmux runs this command itself")
	}
	// The agent can neither stop a first process nor, after this, trace it or take its descriptors.
	if err := unix.Prctl(unix.PR_SET_DUMPABLE, 0, 0, 0, 0); err != nil {
		return 1, err
	}
	outlive() // every signal, or the agent could end us before we have tidied up
	defer func() {
		_ = syscall.Kill(-1, syscall.SIGKILL) // also before we print, which the agent could hold up
		setAside(o.Absent)                    // should the keeper have been killed
	}()
	syscall.CloseOnExec(lifelineFD)
	if err := openPorts(o); err != nil {
		return 1, err
	}
	cli, err := syscall.ForkExec(argv[0], argv, &syscall.ProcAttr{Env: os.Environ(), Files: []uintptr{0, 1, 2}})
	if err != nil {
		return 1, fmt.Errorf("start %s: %w", argv[0], err)
	}
	exited, failed := make(chan int, 1), make(chan error, 3)
	if len(o.Absent) > 0 {
		go func() { failed <- watchAbsent(o.Absent) }()
	}
	go func() { failed <- watchMounts(o.Pinned) }()
	go func() {
		_, _ = io.Copy(io.Discard, os.NewFile(lifelineFD, "lifeline"))
		time.Sleep(grace)
		failed <- errors.New("told to end")
	}()
	go func() {
		var status syscall.WaitStatus
		for pid := 0; pid != cli; { // orphans are ours to bury too
			pid, _ = syscall.Wait4(-1, &status, 0, nil)
		}
		exited <- exitStatus(status)
	}()
	select {
	case status := <-exited:
		return status, nil
	case err := <-failed:
		return 1, err
	}
}

// openPorts hands the keeper its listeners, and lets the daemon in to the CLI's own port.
func openPorts(o orders) error {
	for i, port := range o.Ports {
		if err := handOver(port); err != nil && i == 0 {
			return err
		} else if err != nil { // one below 1024, which is then reached only by asking the proxy
			_, _ = unix.Write(lifelineFD, []byte{0})
		}
	}
	if o.Listens == 0 {
		return nil
	}
	file := os.NewFile(entranceFD, "entrance")
	defer file.Close()
	entrance, err := net.FileListener(file)
	if err == nil {
		go proxy.Relay(entrance, func() (net.Conn, error) { return net.Dial("tcp", loopback(o.Listens)) })
	}
	return err
}

func handOver(port int) error {
	listener, err := net.Listen("tcp", loopback(port))
	if err != nil {
		return err
	}
	defer listener.Close()
	raw, err := listener.(*net.TCPListener).SyscallConn()
	if err != nil {
		return err
	}
	var sendErr error
	err = raw.Control(func(fd uintptr) { sendErr = unix.Sendmsg(lifelineFD, []byte{1}, unix.UnixRights(int(fd)), nil, 0) })
	return errors.Join(err, sendErr)
}

// watchMounts returns when a path has lost its mount. The kernel drops one whose
// file is replaced from outside, as git does with its config, and the new file would lie open.
func watchMounts(paths []string) error {
	const table = "/proc/self/mountinfo"
	fd, err := unix.Open(table, unix.O_RDONLY|unix.O_CLOEXEC, 0)
	escape := strings.NewReplacer(" ", `\040`, "\t", `\011`, "\n", `\012`, `\`, `\134`)
	for err == nil || errors.Is(err, unix.EINTR) {
		text, readErr := os.ReadFile(table)
		if readErr != nil {
			return readErr
		}
		mounted := map[string]bool{}
		for line := range strings.Lines(string(text)) {
			if fields := strings.Split(line, " "); len(fields) > 4 {
				mounted[fields[4]] = true
			}
		}
		for _, path := range paths {
			if !mounted[escape.Replace(path)] {
				return fmt.Errorf("%s was replaced from outside, so the sandbox has to start again", path)
			}
		}
		_, err = unix.Poll([]unix.PollFd{{Fd: int32(fd), Events: unix.POLLPRI}}, -1)
	}
	return err
}
