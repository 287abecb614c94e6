package host

import (
	"context"
	"errors"
	"io"
	"regexp"
	"slices"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/store/config"
)

// A Transport is a way to run a program on a host.
type Transport interface {
	// Command returns the words that run the program after them there, with our standard input and output.
	// session is empty unless this is a Fleet.
	Command(session string) []string
}

// A Dialer is a Transport that reaches a running worker by itself, as in tests.
type Dialer interface {
	Dial(ctx context.Context, session string) (io.ReadWriteCloser, error)
}

// Reach returns the Transport of an entry that has ssh or a command.
func Reach(_ string, entry config.Host) (Transport, error) {
	switch {
	case len(entry.SSH) > 0:
		return ssh(words(entry.SSH)), nil
	case len(entry.Command) > 0:
		return command(words(entry.Command)), nil
	}
	return nil, errors.ErrUnsupported
}

// words takes a single text for a command line.
func words(list []string) []string {
	if len(list) == 1 && !strings.HasPrefix(list[0], "/") {
		return strings.Fields(list[0])
	}
	return list
}

type command []string

func (c command) Command(string) []string { return c }

// ssh holds the user's arguments.
type ssh []string

func (s ssh) arguments() []string {
	args := slices.Clone(s)
	if len(args) > 1 && args[0] == "ssh" {
		args = args[1:]
	}
	if last := &args[len(args)-1]; regexp.MustCompile(`^[^:/]+:\d+$`).MatchString(*last) {
		*last = "ssh://" + *last // ssh itself knows a port only in this form
	}
	return args
}

// Of two values for an option, ssh takes the first, so these hold whatever the user's config says.
func (s ssh) Command(string) []string {
	argv := []string{"ssh", "-T"}
	for _, option := range []string{
		"BatchMode=yes", "StrictHostKeyChecking=yes", "ConnectTimeout=15", "RemoteCommand=none", "ClearAllForwardings=yes",
		"ControlMaster=no",       // we end our ssh when it stalls, which must not end the user's own connections
		"ServerAliveInterval=60", // ends an ssh that outlives a killed daemon
	} {
		argv = append(argv, "-o", option)
	}
	return append(argv, s.arguments()...)
}

// cure knows what to do about some of ssh's complaints.
func (s ssh) cure(complaint string) (cure texts.Text, known bool) {
	byHand := adapters.ShellLine(append([]string{"ssh"}, s.arguments()...)...)
	switch {
	case strings.Contains(complaint, "Host key verification failed"):
		return checkHostKey.With(byHand), true
	case strings.Contains(complaint, "Permission denied ("):
		return needsKey.With(byHand), true
	}
	return cure, false
}
