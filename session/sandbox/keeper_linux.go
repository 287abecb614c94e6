package sandbox

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"net"
	"os"
	"os/exec"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/sys/unix"

	"botmux/assets/texts"
	"botmux/session/sandbox/proxy"
)

// The descriptors that the first process inside inherits.
const (
	lifelineFD = 3 // on it, the listeners come out; when it closes, the sandbox ends
	entranceFD = 4 // listens outside, on orders.Listens
)

// orders are for the first process inside.
type orders struct {
	Ports   []int // to listen on for the keeper; the first is the proxy's
	Listens int
	Pinned  []string
	Absent  []string // what has no stand-in, and must not appear
}

// bubblewrap prefers the system's, which is the one that AppArmor's profile names.
func bubblewrap() (string, error) {
	for _, name := range []string{"/usr/bin/bwrap", "bwrap"} {
		if path, err := exec.LookPath(name); err == nil {
			return path, nil
		}
	}
	return "", texts.SandboxNeedsPackage
}

// Check returns nil if a sandbox can start here, and otherwise a texts.Text with the cure.
func Check(ctx context.Context) error {
	program, err := bubblewrap()
	if err != nil {
		return err
	}
	args := slices.Concat([]string{"--ro-bind", "/", "/"}, namespaces(os.Geteuid() == 0), []string{"/bin/sh", "-c", ":"})
	out, err := exec.CommandContext(ctx, program, args...).CombinedOutput()
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	restricted, _ := os.ReadFile("/proc/sys/kernel/apparmor_restrict_unprivileged_userns")
	return cure(strings.TrimSpace(string(out)+"\n"+err.Error()), strings.TrimSpace(string(restricted)) == "1" && os.Geteuid() != 0)
}

func cure(complaint string, appArmor bool) texts.Text {
	if complaint, _, _ = strings.Cut(complaint, "\n"); appArmor {
		return texts.SandboxNeedsProfile.With(complaint)
	}
	return texts.SandboxNeedsNamespaces.With(complaint)
}

func confine(p plan, ending <-chan os.Signal, way *proxy.Proxy) (int, error) {
	program, err := bubblewrap()
	if err != nil {
		return 1, err
	}
	self, err := os.Executable()
	if err != nil {
		return 1, err
	}
	// A signal ends bubblewrap at once, while the CLI is still saving its state. We then inherit it, and so can wait.
	if err := unix.Prctl(unix.PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0); err != nil {
		return 1, err
	}
	_ = unix.CloseRange(3, math.MaxUint32, unix.CLOSE_RANGE_CLOEXEC) // a pane has no others; an old kernel lacks this
	o := orders{Ports: append([]int{p.Port}, way.Hosts.LocalPorts()...), Listens: p.Listens}
	p.Policy.Rules = slices.DeleteFunc(p.Policy.Rules, func(rule Rule) bool {
		if rule.Fragile {
			o.Absent = append(o.Absent, rule.Path)
		}
		return rule.Fragile
	})
	defer setAside(o.Absent)
	var held standIns
	defer held.release()
	if p.Policy.Rules, err = held.take(p.Policy.Rules); err != nil {
		return 1, err
	}
	for _, rule := range p.Policy.Rules {
		if rule.Pinned || rule.Access == Hidden {
			o.Pinned = append(o.Pinned, rule.Path)
		}
	}
	lifeline, inherited, err := descriptors(p.Listens)
	if err != nil {
		return 1, err
	}
	encoded, _ := json.Marshal(o) // of numbers and strings
	cmd := exec.Command(program, slices.Concat(p.Policy.Bubblewrap(os.Geteuid() == 0), []string{"--", self, Subcommand, insideVerb, string(encoded)}, p.Argv)...)
	cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr, cmd.ExtraFiles = p.Env, os.Stdin, os.Stdout, os.Stderr, inherited
	if err := cmd.Start(); err != nil {
		return 1, err
	}
	for _, file := range inherited {
		_ = file.Close()
	}
	go func() {
		serve(lifeline, o.Ports, way)
		<-ending
		_ = lifeline.Close()
	}()
	for last := 1; ; {
		var status syscall.WaitStatus
		if _, err := syscall.Wait4(-1, &status, 0, nil); err == nil {
			last = exitStatus(status)
		} else if !errors.Is(err, syscall.EINTR) {
			return last, nil
		}
	}
}

// descriptors returns our end of the lifeline, and what the first process inside inherits.
func descriptors(listens int) (lifeline *net.UnixConn, inherited []*os.File, err error) {
	pair, err := unix.Socketpair(unix.AF_UNIX, unix.SOCK_SEQPACKET|unix.SOCK_CLOEXEC, 0)
	if err != nil {
		return nil, nil, err
	}
	ours := os.NewFile(uintptr(pair[0]), "lifeline")
	defer ours.Close()
	conn, err := net.FileConn(ours)
	if err != nil {
		return nil, nil, err
	}
	lifeline, inherited = conn.(*net.UnixConn), []*os.File{os.NewFile(uintptr(pair[1]), "lifeline")}
	if listens == 0 {
		return lifeline, inherited, nil
	}
	listener, err := net.Listen("tcp", loopback(listens))
	if err != nil {
		return nil, nil, err
	}
	defer listener.Close()
	entrance, err := listener.(*net.TCPListener).File()
	return lifeline, append(inherited, entrance), err
}

// serve takes over the listeners that were opened inside. Their connections so reach us with no process in between.
func serve(lifeline *net.UnixConn, ports []int, way *proxy.Proxy) {
	for i, port := range ports {
		listener := receive(lifeline)
		switch {
		case listener == nil:
		case i == 0:
			go func() { _ = way.Serve(listener) }() // it ends with this process
		default:
			go proxy.Relay(listener, func() (net.Conn, error) { return way.DialLocal(context.Background(), port) })
		}
	}
}

// receive returns nil for a port that could not be opened.
func receive(lifeline *net.UnixConn) net.Listener {
	rights := make([]byte, unix.CmsgSpace(4))
	_, n, _, _, _ := lifeline.ReadMsgUnix(make([]byte, 1), rights)
	messages, _ := unix.ParseSocketControlMessage(rights[:max(n, 0)])
	if len(messages) != 1 {
		return nil
	}
	fds, _ := unix.ParseUnixRights(&messages[0])
	if len(fds) != 1 {
		return nil
	}
	file := os.NewFile(uintptr(fds[0]), "listener")
	defer file.Close()
	listener, _ := net.FileListener(file)
	return listener
}
