package sandbox

import (
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"path/filepath"
	"syscall"
	"time"

	"botmux/session/sandbox/proxy"
)

// Subcommand is the hidden botmux subcommand that runs Main.
const Subcommand = "__sandbox"

const (
	keepVerb   = "keep"   // outside, as the pane's process
	insideVerb = "inside" // the first process within
	dialVerb   = "dial"   // for Probe
	planFile   = "sandbox.json"
)

// Main is the Subcommand.
func Main(args []string) int {
	status, err := 1, errors.New("botmux runs this command itself")
	switch {
	case len(args) < 2:
	case args[0] == keepVerb:
		status, err = keep(args[1])
	case args[0] == insideVerb:
		status, err = inside(args[1], args[2:])
	case args[0] == errandVerb:
		status, err = runErrand(args[1], args[2:])
	case args[0] == dialVerb:
		status = 0
		_, err = net.DialTimeout("tcp", args[1], 5*time.Second)
	}
	if err != nil {
		fmt.Fprintln(os.Stderr, "botmux sandbox:", err)
		return 1
	}
	return status
}

// keep runs a sandbox to its end, and returns the CLI's exit status.
func keep(runDir string) (int, error) {
	var p plan
	record, err := os.ReadFile(filepath.Join(runDir, planFile))
	if err == nil {
		err = errors.Join(json.Unmarshal(record, &p), os.Remove(filepath.Join(runDir, planFile)))
	}
	if err != nil {
		return 1, err
	}
	hosts, err := proxy.ParseHosts(p.Hosts)
	if err != nil {
		return 1, err
	}
	// A pane's terminal is set by whatever starts the pane, so only we can know it.
	for _, name := range []string{"TERM", "COLORTERM"} {
		if value, set := os.LookupEnv(name); set {
			p.Env = append(p.Env, name+"="+value)
		}
	}
	outlive(syscall.SIGINT, syscall.SIGQUIT)
	ending := make(chan os.Signal, 1)
	signal.Notify(ending, syscall.SIGTERM, syscall.SIGHUP)
	return confine(p, ending, &proxy.Proxy{
		Network: p.Network, Hosts: hosts, Models: p.Models, Placeholder: p.Placeholder, Ask: (&asker{dir: questionsDir(runDir)}).ask,
		Upstream: http.ProxyFromEnvironment, Lookup: net.DefaultResolver.LookupNetIP, Dial: (&net.Dialer{Timeout: time.Minute}).DialContext,
	})
}

// outlive lets signals that are meant for the CLI pass this process by. If it ignored them, so would its children.
func outlive(signals ...os.Signal) { signal.Notify(make(chan os.Signal, 1), signals...) }

func loopback(port int) string { return fmt.Sprint("127.0.0.1:", port) }

func exitStatus(status syscall.WaitStatus) int {
	if status.Signaled() {
		return 128 + int(status.Signal())
	}
	return status.ExitStatus()
}
