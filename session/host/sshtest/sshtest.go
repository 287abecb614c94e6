// Package sshtest gives a test another machine: a real sshd in a network namespace of its own, which sees this
// machine's programs but none of its temporary files, and can write only the folders that it is given. It needs Linux.
package sshtest

import (
	"errors"
	"fmt"
	"io"
	"net"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hashicorp/yamux"

	"botmux/adapters"
	"botmux/session/host"
	"botmux/terminal/panetest"
	"botmux/terminal/testtool"
)

const (
	subcommand = "__sshd"
	inside     = "127.0.0.1:2222"
)

// Options describe a Box.
type Options struct {
	Env   []string // of a login. If it names no HOME, the Box makes one
	Dirs  []string // further folders that are the Box's
	Model string   // the URL of a server on this machine's loopback, which is the same there
}

// Box is a machine with one user, dev. ssh knows it by any name that begins with box.
type Box struct {
	*Wire
	Dir    string // holds all that the Box has made
	Home   string // dev's
	Config string // the file for ssh -F
	Bin    string // has an ssh that reads Config, for the front of a PATH
}

// Start returns a running Box, which ends with the test. The test's TestMain must call Dispatch.
func Start(t testing.TB, options Options) *Box {
	t.Helper()
	bwrap, sshd := testtool.Need(t, "bwrap"), testtool.Need(t, "sshd")
	dir, err := os.MkdirTemp("", "box") // short, because it holds sockets
	panetest.Must(t, err)
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	b := &Box{Dir: dir, Home: filepath.Join(dir, "dev"), Bin: t.TempDir()}
	for _, variable := range options.Env {
		if home, is := strings.CutPrefix(variable, "HOME="); is {
			b.Home = home
		}
	}
	model, err := url.Parse(options.Model)
	panetest.Must(t, err)
	self, err := os.Executable()
	panetest.Must(t, err)
	argv := []string{
		"--unshare-user", "--uid", "1000", "--gid", "1000", "--unshare-net", "--ro-bind", "/", "/", "--dev", "/dev", "--bind", "/proc", "/proc",
		"--tmpfs", "/tmp", "--tmpfs", os.TempDir(), "--ro-bind", filepath.Join(dir, "passwd"), "/etc/passwd", "--ro-bind", self, "/tmp/box-init", "--chdir", "/",
	}
	for _, own := range append([]string{dir, b.Home}, options.Dirs...) {
		panetest.Must(t, os.MkdirAll(own, 0o700))
		argv = append(argv, "--bind", own, own)
	}
	b.Wire = newWire(t)
	b.furnish(t, options.Env)
	b.boot(t, exec.Command(bwrap, append(argv, "/tmp/box-init", subcommand, model.Host, sshd, "-D", "-e", "-f", filepath.Join(dir, "sshd_config"))...), model.Host)
	return b
}

// furnish makes the keys and the settings of both sides.
func (b *Box) furnish(t testing.TB, env []string) {
	hostKey, userKey := filepath.Join(b.Dir, "host_key"), filepath.Join(b.Bin, "key")
	public := map[string]string{}
	for _, key := range []string{hostKey, userKey} {
		panetest.Must(t, exec.Command(testtool.Need(t, "ssh-keygen"), "-q", "-t", "ed25519", "-N", "", "-f", key).Run())
		content, err := os.ReadFile(key + ".pub")
		panetest.Must(t, err)
		public[key] = string(content)
	}
	b.Config = filepath.Join(b.Bin, "config")
	_, port, _ := net.SplitHostPort(b.listener.Addr().String())
	for path, content := range map[string]string{
		filepath.Join(b.Dir, "passwd"):          fmt.Sprintf("dev:x:1000:1000::%s:%s/login\n", b.Home, b.Dir),
		filepath.Join(b.Dir, "authorized_keys"): public[userKey],
		filepath.Join(b.Dir, "login"): "#!/bin/sh\necho Welcome; printf 'no line break'; echo 'You have mail.' >&2\n" +
			"export SHELL=/bin/sh " + adapters.ShellLine(env...) + "\nexec /bin/sh \"$@\"\n",
		filepath.Join(b.Dir, "sshd_config"): fmt.Sprintf("ListenAddress %s\nHostKey %s\nAuthorizedKeysFile %s/authorized_keys\n"+
			"StrictModes no\nUsePAM no\nPidFile none\nMaxStartups 100\nPasswordAuthentication no\nKbdInteractiveAuthentication no\n", inside, hostKey, b.Dir),
		filepath.Join(b.Bin, "known_hosts"): "box " + public[hostKey],
		b.Config: fmt.Sprintf("Host box*\nHostName 127.0.0.1\nPort %s\nUser dev\nHostKeyAlias box\nIdentityFile %s\nIdentitiesOnly yes\nIdentityAgent none\n"+
			"UserKnownHostsFile %s/known_hosts\nGlobalKnownHostsFile /dev/null\nUpdateHostKeys no\n", port, userKey, b.Bin),
		filepath.Join(b.Bin, "ssh"): "#!/bin/sh\nexec " + adapters.ShellLine(testtool.Need(t, "ssh"), "-F", b.Config) + " \"$@\"\n",
	} {
		panetest.Must(t, os.WriteFile(path, []byte(content), 0o700))
	}
}

// boot starts the namespace. All that enters or leaves it goes through the standard input and output of its first process.
func (b *Box) boot(t testing.TB, cmd *exec.Cmd, model string) {
	log, err := os.Create(filepath.Join(b.Dir, "sshd.log"))
	panetest.Must(t, err)
	defer log.Close()
	cmd.Env, cmd.Stderr = []string{"PATH=" + os.Getenv("PATH"), "GORACE=atexit_sleep_ms=0"}, log
	in, err := cmd.StdinPipe()
	out, err2 := cmd.StdoutPipe()
	panetest.Must(t, errors.Join(err, err2, cmd.Start()))
	mux, err := yamux.Client(pipes{out, in}, quiet())
	panetest.Must(t, err)
	go forward(mux, dialer(model))
	go b.serve(mux.Open)
	t.Cleanup(func() {
		b.Cut()
		_, _ = mux.Close(), cmd.Wait()
		for _, home := range b.Workers() {
			panetest.Socket(filepath.Join(home, "tmux", "socket")).KillServer()
			if logged, _ := os.ReadFile(filepath.Join(home, "logs", "botmux.log")); t.Failed() {
				t.Logf("the worker logged:\n%s", logged[max(0, len(logged)-4<<10):])
			}
		}
		if logged, _ := os.ReadFile(log.Name()); t.Failed() {
			t.Logf("sshd logged:\n%s", logged[max(0, len(logged)-2<<10):])
		}
	})
	panetest.Eventually(t, func() string {
		if logged, _ := os.ReadFile(log.Name()); !strings.Contains(string(logged), "Server listening") {
			return "sshd does not listen: " + string(logged)
		}
		return ""
	})
}

// Workers lists the homes of the workers that have run on the Box.
func (b *Box) Workers() []string {
	homes, _ := filepath.Glob(filepath.Join(b.Home, ".botmux", "workers", "*"))
	return homes
}

// Dispatch goes first in TestMain. It takes over when the test binary is run as a Box's first process.
func Dispatch() {
	if len(os.Args) < 4 || os.Args[1] != subcommand {
		return
	}
	err := run(os.Args[2], os.Args[3:])
	fmt.Fprintln(os.Stderr, "the box has ended:", err)
	os.Exit(0)
}

func run(model string, argv []string) error {
	mux, err := yamux.Server(pipes{os.Stdin, os.Stdout}, quiet())
	if err != nil {
		return err
	}
	if model != "" {
		listener, err := net.Listen("tcp", model)
		if err != nil {
			return err
		}
		go forward(listener, mux.Open)
	}
	sshd := exec.Command(argv[0], argv[1:]...)
	sshd.Stderr = os.Stderr
	if err := sshd.Start(); err != nil {
		return err
	}
	forward(mux, dialer(inside))
	return errors.Join(sshd.Process.Kill(), sshd.Wait())
}

func dialer(address string) func() (net.Conn, error) {
	return func() (net.Conn, error) { return net.Dial("tcp", address) }
}

func forward(from net.Listener, open func() (net.Conn, error)) {
	for conn, err := from.Accept(); err == nil; conn, err = from.Accept() {
		go func(conn net.Conn) {
			defer conn.Close()
			if other, err := open(); err == nil {
				host.Splice(conn, other)
			}
		}(conn)
	}
}

func quiet() *yamux.Config {
	config := yamux.DefaultConfig()
	config.LogOutput, config.EnableKeepAlive, config.MaxStreamWindowSize = io.Discard, false, 4<<20
	return config
}

type pipes struct {
	io.ReadCloser
	in io.WriteCloser
}

func (p pipes) Write(b []byte) (int, error) { return p.in.Write(b) }
func (p pipes) Close() error                { return errors.Join(p.in.Close(), p.ReadCloser.Close()) }
