package sandbox

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"net"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/session/sandbox/proxy"
	"botmux/session/shellenv"
	"botmux/store/agentfile"
)

// SocketVar names the session's own socket inside.
const SocketVar = "BOTMUX_SESSION_SOCKET"

// The owner's variables that go inside, separated by spaces. What pathVariables name is shown too.
const (
	plainVariables = "PATH SHELL USER LOGNAME LANG LANGUAGE LC_ALL LC_CTYPE LC_MESSAGES TZ TERM COLORTERM NO_COLOR DO_NOT_TRACK GOTOOLCHAIN GORACE"
	pathVariables  = "SSL_CERT_FILE SSL_CERT_DIR NODE_EXTRA_CA_CERTS GOROOT JAVA_HOME RUSTUP_HOME PYENV_ROOT NVM_DIR VOLTA_HOME"
)

// Settings are a bot's.
type Settings struct {
	// The members of sandboxPaths, as absolute paths.
	ReadWrite, ReadOnly, Deny []string
	Network                   proxy.Network
	Hosts                     []string
}

// Spec is one launch of a CLI. All paths are absolute.
type Spec struct {
	Settings
	Adapter  adapters.Adapter
	Adapters adapters.Set // all that the owner might later run in Dir

	Dir         string
	Botmux      string   // botmux's home
	Secrets     []string // botmux's files that lie elsewhere
	State       string   // a folder for this session alone, kept for as long as it can be resumed
	RunDir      string   // a folder for this launch alone
	Attachments string
	Socket      string // the session's own, alone in a folder that exists; or ""
	Self        string // the botmux binary

	Env   map[string]string // what the CLI would get outside
	Given []string          // the names in Env that the bot or botmux set, and which so go inside
}

// A Box is a sandbox that is ready for its adapter's Launch, which must be given these fields.
type Box struct {
	Env    map[string]string
	RunDir string

	spec  Spec
	needs adapters.Confinement
	git   gitSettings
	plan  plan
}

// plan is what the keeper needs. It holds secrets, so it lies outside, and only until it is read.
type plan struct {
	Policy      Policy
	Argv, Env   []string
	Port        int // of the proxy
	Listens     int // a port of the CLI's that the daemon must reach, or 0
	Socket      string
	Network     proxy.Network
	Hosts       []string
	Models      []adapters.Model
	Placeholder string
}

// Home is the HOME of the session whose Spec.State is state.
func Home(state string) string { return filepath.Join(locate(state).Path, agentfile.Folder, "home") }

// WorkDir returns dir, unless a sandbox never gets that. Then it returns an empty directory of the session's own.
func WorkDir(dir, home, botmux, state string) (string, error) {
	if !refused(locate(dir).Path, locate(home).Path, locate(botmux).Path) {
		return dir, nil
	}
	return emptyDir(state), os.MkdirAll(emptyDir(state), 0o700)
}

func emptyDir(state string) string {
	return filepath.Join(locate(state).Path, StandIn)
}

// StandIn is the directory, below a sandbox's state, in which a session works whose own must not be given to it.
const StandIn = agentfile.Folder + "/work"

// CheckCLI returns nil if a CLI that would get env outside can run confined, and otherwise a texts.Text with the cure.
func CheckCLI(adapter adapters.Adapter, env map[string]string) error {
	_, err := needsOf(adapter, adapters.ConfineSpec{Dir: "/", Env: env})
	return err
}

func needsOf(adapter adapters.Adapter, spec adapters.ConfineSpec) (adapters.Confinement, error) {
	cli, confinable := adapter.(adapters.Confinable)
	if !confinable {
		return adapters.Confinement{}, texts.SandboxUndeclared.With(adapter.Traits().Name)
	}
	needs, err := cli.Confine(spec)
	if err != nil {
		return needs, texts.Of(err)
	}
	return needs, nil
}

// Prepare furnishes the session's HOME. If trying again would not help, its error is a texts.Text.
func Prepare(ctx context.Context, spec Spec) (*Box, error) {
	port, err := freePort()
	if err != nil {
		return nil, err
	}
	b := &Box{spec: spec, RunDir: filepath.Join(locate(spec.RunDir).Path, agentfile.Folder)}
	b.plan = plan{Port: port, Socket: spec.Socket, Network: spec.Network, Placeholder: "botmux-placeholder-" + rand.Text()}
	gateway := fmt.Sprint("http://127.0.0.1:", port)
	needs, err := needsOf(spec.Adapter, adapters.ConfineSpec{Dir: spec.Dir, Env: spec.Env, Gateway: gateway, Placeholder: b.plan.Placeholder})
	if err != nil {
		return nil, err
	}
	b.plan.Models, b.plan.Hosts = needs.Models, hostsOf(spec.Settings, needs)
	if _, err := proxy.ParseHosts(b.plan.Hosts); err != nil {
		return nil, err
	}
	home := Home(spec.State)
	if err := errors.Join(os.MkdirAll(home, 0o700), os.MkdirAll(b.RunDir, 0o700), os.MkdirAll(questionsDir(spec.RunDir), 0o700)); err != nil {
		return nil, err
	}
	git := readGit(ctx, spec.Dir, spec.Env)
	b.Env, b.needs, b.git = environment(spec, needs, git, gateway), needs, git
	return b, furnish(home, spec.Env["HOME"], needs)
}

func freePort() (int, error) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return 0, fmt.Errorf("find a port for the sandbox's proxy: %w", err)
	}
	return listener.Addr().(*net.TCPAddr).Port, listener.Close()
}

func hostsOf(settings Settings, needs adapters.Confinement) []string {
	hosts := slices.Clone(needs.Hosts)
	for _, model := range needs.Models {
		if u, err := url.Parse(model.URL); err == nil && u.Host != "" {
			hosts = append(hosts, net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), map[string]string{"http": "80"}[u.Scheme], "443")))
		}
	}
	if settings.Network == proxy.ModelOnly {
		return hosts
	}
	return append(hosts, settings.Hosts...)
}

// environment is built from nothing.
func environment(spec Spec, needs adapters.Confinement, git gitSettings, gateway string) map[string]string {
	env := map[string]string{}
	for _, role := range []string{"AUTHOR", "COMMITTER"} { // the owner's .gitconfig may hold tokens, so it stays outside
		env["GIT_"+role+"_NAME"] = cmp.Or(git.values["user.name"], "botmux")
		env["GIT_"+role+"_EMAIL"] = cmp.Or(git.values["user.email"], "botmux@localhost")
	}
	for _, name := range slices.Concat(strings.Fields(plainVariables+" "+pathVariables), spec.Given) {
		if value, set := spec.Env[name]; set {
			env[name] = value
		}
	}
	for _, name := range slices.Concat(spec.Adapter.Traits().PathVars, needs.Withheld, []string{"ALL_PROXY", "all_proxy"}) {
		delete(env, name)
	}
	maps.Copy(env, needs.Env)
	for name, value := range env { // a key may go by a second name
		if slices.ContainsFunc(needs.Models, func(m adapters.Model) bool { return m.Secret != "" && m.Secret == value }) {
			delete(env, name)
		}
	}
	for name, value := range map[string]string{"http_proxy": gateway, "https_proxy": gateway, "no_proxy": "localhost,127.0.0.1,::1"} {
		env[name], env[strings.ToUpper(name)] = value, value
	}
	env["HOME"], env["PWD"], env["TMPDIR"] = Home(spec.State), locate(spec.Dir).Path, "/tmp"
	if runtime.GOOS == "darwin" { // where /tmp is everybody's
		env["TMPDIR"] = env["HOME"]
	}
	if spec.Socket != "" {
		env[SocketVar] = spec.Socket
	}
	return env
}

// furnish writes the CLI's settings into its home, and links to what is shared. The agent has had its way there before.
func furnish(home, owners string, needs adapters.Confinement) (err error) {
	shared := adapters.Share("", owners, strings.Fields(toolchains)...)
	maps.Copy(shared, needs.Shared)
	for name, target := range shared {
		if !locate(target).Missing {
			err = errors.Join(err, agentfile.Symlink(target, filepath.Join(home, name)))
		}
	}
	for name, content := range needs.Files {
		err = errors.Join(err, agentfile.Write(filepath.Join(home, name), bytes.NewReader(content)))
	}
	return err
}

func (b *Box) layout(program string) (Layout, error) {
	spec := b.spec
	s := &survey{accepted: spec.ReadWrite, Layout: Layout{
		Dir: locate(spec.Dir).Path, Home: locate(spec.Env["HOME"]).Path, Botmux: locate(spec.Botmux).Path, Links: map[string]string{},
	}}
	if s.Dir != filepath.Clean(spec.Dir) {
		s.Links[filepath.Clean(spec.Dir)] = s.Dir
	}
	if s.allow(&s.Write, Home(spec.State)); s.Dir == emptyDir(spec.State) {
		s.allow(&s.Write, s.Dir)
	}
	if b.needs.WritesRunDir {
		s.allow(&s.Write, b.RunDir)
	} else {
		s.allow(&s.Read, b.RunDir)
	}
	s.allow(&s.ReadWrite, spec.ReadWrite...)
	s.allow(&s.ReadOnly, spec.ReadOnly...)
	for _, path := range adapters.AlsoInWorktree(spec.Dir, spec.Deny) {
		s.Deny = append(s.Deny, locate(path))
	}
	for _, path := range spec.Secrets {
		s.Secret = append(s.Secret, locate(path))
	}
	for _, adapter := range spec.Adapters { // a CLI's files may have been moved out of the home, to where they would show
		for _, name := range adapter.Traits().PathVars {
			if filepath.IsAbs(spec.Env[name]) {
				s.Secret = append(s.Secret, locate(spec.Env[name]))
			}
		}
	}
	s.repository(b.git)
	s.project(append(slices.Clip(spec.Adapters), spec.Adapter))
	s.tools(spec.Env)
	s.program(program)
	s.program(shellenv.Env(spec.Env).LookPath(spec.Adapter.Traits().Binary)) // which a wrapper would run
	s.allow(&s.Read, spec.Self, spec.Attachments)
	s.allow(&s.Read, slices.Collect(maps.Values(b.needs.Shared))...)
	if spec.Socket != "" {
		s.allow(&s.Read, filepath.Dir(spec.Socket)) // the folder, since each daemon makes the socket anew
	}
	return s.Layout, s.err
}

// Command returns what the pane runs in place of argv and the arguments of launch. The first word of argv is an absolute path.
// The pane gets Spec.Env, from which the keeper takes the owner's own proxy.
func (b *Box) Command(argv []string, launch adapters.Launch) ([]string, error) {
	layout, err := b.layout(argv[0])
	if err != nil {
		return nil, err
	}
	p, env := b.plan, shellenv.Env(maps.Clone(b.Env))
	if p.Policy, err = Decide(layout); err != nil {
		return nil, err
	}
	env.Add(launch.Env)
	p.Argv, p.Env = slices.Concat(argv, launch.Args), env.List()
	if flag := adapters.Flags(launch.Args, b.needs.PortFlag); b.needs.PortFlag != "" && len(flag) > 1 {
		p.Listens, _ = strconv.Atoi(flag[1]) // the adapter wrote it
	}
	record, err := json.Marshal(p)
	if err != nil {
		return nil, err
	}
	return []string{b.spec.Self, Subcommand, keepVerb, b.spec.RunDir}, os.WriteFile(filepath.Join(b.spec.RunDir, planFile), record, 0o600)
}
