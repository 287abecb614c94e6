package sandbox

import (
	"fmt"
	"maps"
	"slices"
	"strings"
)

// namespaces are bubblewrap's arguments for all but the files. There is no --new-session,
// with which a resize never arrives, and no --die-with-parent, with which a CLI cannot save its state.
func namespaces(root bool) []string {
	args := []string{"--unshare-all", "--unshare-user", "--cap-drop", "ALL", "--as-pid-1", "--dev", "/dev", "--proc", "/proc"}
	if root {
		// The CLIs and their own sandboxes want an ordinary user. To the kernel it is still
		// root, who needs no capability to change the machine's settings through /proc.
		args = append(args, "--uid", "1000", "--gid", "1000",
			"--ro-bind", "/proc/sys", "/proc/sys", "--ro-bind-try", "/proc/sysrq-trigger", "/proc/sysrq-trigger")
	}
	return args
}

// Bubblewrap returns the arguments that precede the command. Each Pinned place must exist by then.
func (p Policy) Bubblewrap(root bool) []string {
	args := append(namespaces(root), "--tmpfs", "/tmp", "--tmpfs", "/var/tmp")
	seal := []string{"--remount-ro", "/"}
	for _, rule := range p.Rules {
		switch {
		case rule.Access == Write:
			args = append(args, "--bind", rule.Path, rule.Path)
		case rule.Access == Read:
			args = append(args, "--ro-bind", rule.Path, rule.Path)
		case rule.File:
			args = append(args, "--ro-bind", "/dev/null", rule.Path)
		default:
			args, seal = append(args, "--tmpfs", rule.Path), append(seal, "--remount-ro", rule.Path)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(p.Links)) {
		args = append(args, "--symlink", p.Links[name], name)
	}
	return slices.Concat(args, seal, []string{"--chdir", p.Dir})
}

// Openings are the ways in and out of a Seatbelt sandbox, which has no network or terminals of its own.
type Openings struct {
	Connect, Listen []int // ports on loopback
	Socket          string
	Terminal        string
}

const seatbeltBase = `(version 1)
(deny default)
(allow process-exec process-fork)
(allow signal process-info* (target same-sandbox))
(allow sysctl-read)
(deny sysctl-read (sysctl-name-prefix "kern.procargs"))
(allow ipc-posix-sem pseudo-tty)
(allow mach-lookup (global-name "com.apple.system.opendirectoryd.libinfo" "com.apple.system.logger" "com.apple.logd" "com.apple.trustd.agent" "com.apple.bsd.dirhelper" "com.apple.FSEvents"))
(allow file-read-metadata)
(allow file-read* (literal "/" "/dev/random" "/dev/urandom"))
(allow file-read* file-write-data file-ioctl (literal "/dev/null" "/dev/zero" "/dev/tty" "/dev/ptmx") (subpath "/dev/fd"))
(allow file-read* file-write* file-ioctl (require-all (regex #"^/dev/ttys[0-9]+$") (extension "com.apple.sandbox.pty")))
`

// Seatbelt returns a profile for sandbox-exec, in which the last rule that matches decides.
func (p Policy) Seatbelt(open Openings) string {
	profile := []byte(seatbeltBase)
	add := func(format, text string) {
		profile = fmt.Appendf(profile, format+"\n", `"`+strings.NewReplacer(`\`, `\\`, `"`, `\"`).Replace(text)+`"`)
	}
	// A rule that names an operation beats a later one with a wildcard, so what one denies by name, the others allow by name.
	for _, rule := range p.Rules {
		add(map[Access]string{
			Write:  "(allow file-read* file-read-data file-read-xattr file-write* (subpath %[1]s))",
			Read:   "(allow file-read* file-read-data file-read-xattr (subpath %[1]s))\n(deny file-write* (subpath %[1]s))",
			Hidden: "(deny file-read-data file-read-xattr file-write* (subpath %[1]s))",
		}[rule.Access], rule.Path)
		if rule.Access == Write {
			add("(deny file-write-unlink (literal %s))", rule.Path)
		}
	}
	if open.Terminal != "" {
		add("(allow file-read* file-write-data file-ioctl (literal %s))", open.Terminal)
	}
	if open.Socket != "" {
		add("(allow system-socket (socket-domain AF_UNIX))\n(allow network-outbound (remote unix-socket (path-literal %s)))", open.Socket)
	}
	for _, port := range open.Listen {
		add("(allow network-bind network-inbound (local ip %s))", fmt.Sprint("localhost:", port))
	}
	for _, port := range slices.Concat(open.Connect, open.Listen) {
		add("(allow network-outbound (remote ip %s))", fmt.Sprint("localhost:", port))
	}
	return string(profile)
}
