package demo

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"botmux/adapters"
	"botmux/adapters/scratch"
	"botmux/adapters/scripted"
	"botmux/assets/texts"
	"botmux/session/shellenv"
	"botmux/store/config"
	"botmux/terminal/process"
	"botmux/terminal/tmux"
)

// mode is what answers behind the bots.
type mode string

const (
	modeReal     mode = "real"
	modeMock     mode = "mock"
	modeScripted mode = "scripted"
)

// ChooseCLI returns the CLI with that id or, without an id, the first real one
// on PATH, or else the scripted one. With mock it must be one that the mock model can serve.
func ChooseCLI(all adapters.Set, id string, mock bool) (adapters.Adapter, error) {
	if id == scripted.ID {
		return all.Find(id)
	}
	if id != "" {
		cli, err := all.Find(id)
		if err != nil {
			return nil, err
		}
		return cli, usable(cli.Traits(), mock)
	}
	for _, cli := range all {
		if traits := cli.Traits(); traits.ID != scripted.ID && usable(traits, mock) == nil {
			return cli, nil
		}
	}
	if mock {
		return nil, errors.New("--mock-model needs a real CLI that it can serve, and none is on PATH; leave it out to use the scripted CLI")
	}
	return all.Find(scripted.ID)
}

func usable(cli adapters.Traits, mock bool) error {
	if mock && !scratch.Supports(cli.ID) {
		return fmt.Errorf("%s cannot run against the mock model; leave out --mock-model or choose another --cli", cli.Name)
	}
	if _, err := exec.LookPath(cli.Binary); err != nil {
		return fmt.Errorf("%s is not installed (%s is not on PATH); install it, or try --cli %s", cli.Name, cli.Binary, scripted.ID)
	}
	return nil
}

func (o Options) mode() mode {
	switch {
	case o.CLI.Traits().ID == scripted.ID:
		return modeScripted
	case o.MockModel:
		return modeMock
	default:
		return modeReal
	}
}

// Describe says what will answer in the demo.
func (o Options) Describe() string {
	return map[mode]string{
		modeScripted: "the scripted CLI, a stand-in with no AI behind it",
		modeMock:     "the real " + o.CLI.Traits().Name + " with a mock model, in a scratch HOME",
		modeReal:     "the real " + o.CLI.Traits().Name + " on your own account, with approvals on",
	}[o.mode()]
}

// environment returns the daemon's, which its CLIs inherit. Only a CLI on the user's own account gets the user's.
func (d *demo) environment(dir, modelURL string, user []string) ([]string, error) {
	ours := []string{"BOTMUX_HOME=" + d.home.Dir, "WEB_HOST=127.0.0.1", webPortVar + "=0"}
	switch d.mode {
	case modeScripted:
		return append(ours, "HOME="+dir, "PATH="+os.Getenv("PATH"), "SHELL=/bin/sh", "LANG=C.UTF-8", scripted.ModelVar+"="+modelURL), nil
	case modeMock:
		home, err := scratch.New(d.cli.ID, filepath.Join(dir, "cli"), modelURL)
		return append(ours, scratch.Subscribed(home.Env)...), err
	default:
		return append(ours, slices.DeleteFunc(slices.Clone(user), steersDaemon)...), nil
	}
}

// steersDaemon picks the variables that would lead the demo's daemon to the user's own files, address or service.
func steersDaemon(variable string) bool {
	name, _, _ := strings.Cut(variable, "=")
	return config.Reserved(name) || strings.HasPrefix(name, "WEB_") ||
		slices.Contains([]string{"BOTS_CONFIG", "SESSION_DATA_DIR", "NOTIFY_SOCKET", "INVOCATION_ID"}, name)
}

// addHost writes a config.json with a host to try, which is this machine again: a real worker behind env, in place of ssh.
// It finds the daemon's own botmux on its PATH, and so needs no copy.
func (d *demo) addHost(env []string) error {
	path := "PATH=" + d.home.BinDir() + string(os.PathListSeparator) + shellenv.Parse(env)["PATH"]
	settings, err := json.Marshal(map[string]any{"hosts": map[string]any{
		texts.DemoHostName: map[string]any{"command": []string{"/usr/bin/env", path}, "home": d.home.Dir},
	}})
	if err != nil {
		return err
	}
	return config.WriteFile(d.home.SettingsFile(), settings, 0o600)
}

// cleanUp ends the CLIs, which outlive a daemon and a worker, and removes the demo's files.
func (d *demo) cleanUp(ctx context.Context, dir string) error {
	d.tenant.Close()
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	homes, failures := []config.Home{d.home}, []error{}
	workers, _ := os.ReadDir(d.home.Path("workers")) // none before the host is first reached
	for _, worker := range workers {
		homes = append(homes, config.Home{Dir: d.home.Path("workers", worker.Name())})
	}
	for _, home := range homes {
		failures = append(failures, endCLIs(ctx, home))
	}
	for _, home := range homes { // a socket whose path would be too long lies outside the home
		failures = append(failures, os.RemoveAll(filepath.Dir(home.Socket(strings.Repeat("long", 50)))))
	}
	return errors.Join(append(failures, os.RemoveAll(dir))...)
}

func endCLIs(ctx context.Context, home config.Home) error {
	ourTmux := func(args ...string) string {
		// It fails where there is no tmux, or no server was ever started.
		out, _ := exec.CommandContext(ctx, "tmux", append([]string{"-N", "-S", tmux.Socket(home.Dir)}, args...)...).Output()
		return string(out)
	}
	var failures []error
	for field := range strings.FieldsSeq(ourTmux("list-panes", "-a", "-F", "#{?pane_dead,,#{pane_pid}}")) {
		if pid, err := strconv.Atoi(field); err == nil {
			failures = append(failures, process.EndSession(ctx, pid, false))
		}
	}
	ourTmux("kill-server")
	return errors.Join(failures...)
}
