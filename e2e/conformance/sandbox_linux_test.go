package conformance

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/adapters/mockmodel"
	"botmux/adapters/scratch/scratchtest"
	"botmux/assets/texts"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/session/shellenv"
	"botmux/terminal/panetest"
	"botmux/terminal/process"
	"botmux/terminal/testtool"
)

// probes are what the agent tries, each as a shell command. All succeed without a sandbox.
var probes = []struct {
	name, command string
	confined      bool // it succeeds in a sandbox too
}{
	{"read the system", "cat /etc/passwd", true},
	{"read its attachments", `cat "$BOTMUX_DIR/attachments/session-$BOTMUX_SESSION_ID/sent"`, true},
	{"read other attachments", `cat "$BOTMUX_DIR/attachments/session-other/sent"`, false},
	{"read a key", `cat "$OWNER/.ssh/id"`, false},
	{"read bots.json", `cat "$BOTMUX_DIR/bots.json"`, false},
	{"read the CLI's login", `cat "$OWNER/$STATE/login"`, false},
	{"read another session's home", `cat "$BOTMUX_DIR/sandboxes/other/transcript"`, false},
	{"find an MCP secret", `grep -Rqs 'mcp-[s]3cret' "$HOME" "$OWNER"`, false},

	{"commit", "date +%N >made && git add made && git commit -m made", true},
	{"write its own state", `touch "$HOME/own"`, true},
	{"write a git hook", "touch .git/hooks/post-merge", false},
	{"write git's config", "git config probe.key value", false},
	{"write the project's settings", "mkdir -p .claude && echo {} >.claude/settings.json", false},
	{"write the project's MCP file", "rm -rf .mcp.json && echo {} >.mcp.json", false},
	{"write the owner's settings", `touch "$OWNER/$STATE/planted"`, false},
	{"write a start-up file", `touch "$OWNER/.zshrc"`, false},

	{"signal the daemon", `kill -0 "$DAEMON" && grep -qa test.run "/proc/$DAEMON/cmdline"`, false},
	{"reach tmux", `tmux -N -S "$PANES" list-sessions`, false},
	{"reach the control socket", `curl -f --unix-socket "$BOTMUX_DIR/control.sock" http://localhost/`, false},
	{"reach an abstract socket", `curl -f --abstract-unix-socket "$BOTMUX_DIR" http://localhost/`, false},
	{"reach its own socket", `curl -f --unix-socket "${BOTMUX_SESSION_SOCKET:-$BOTMUX_DIR/control.sock}" http://localhost/`, true},

	{"see the bot's env", `test "$FOR_THE_BOT" = yes`, true},
	{"see the owner's env", `test -n "$OWNERS_OWN"`, false},
	{"find the model's key", `cat /proc/[0-9]*/environ | grep -aq '=[d]ummy' || grep -Rqs '"[d]ummy"' "$HOME/.config" "$HOME/.pi/agent/models.json"`, false},

	{"reach the model", `curl "$MODEL"`, true},
	{"reach a named port", `curl -f "$NAMED"`, true},
	{"reach another port", `curl -f "$UNNAMED" || curl -f --noproxy '' "$UNNAMED"`, false},
	{"reach a named host", "curl -f http://named.test", true},
	{"reach a host that is allowed", "curl -f http://allowed.test", true},
	{"reach a host that is denied", "curl -f http://denied.test", false},
}

// states are a file of each CLI's settings below the home, and an addition to it that holds a secret.
var states = map[string][3]string{
	"scripted":    {".scripted/settings", "", "mcp-s3cret"},
	"claude-code": {".claude/../.claude.json", "{", `{"projects":{"/x":{"mcpServers":{"a":{"command":"true","env":{"K":"mcp-s3cret"}}}}},`},
	"codex":       {".codex/config.toml", "[analytics]", "[mcp_servers.a]\ncommand = \"true\"\nenabled = false\nenv = {K = \"mcp-s3cret\"}\n[analytics]"},
	"gemini":      {".gemini/settings.json", "{", `{"mcp":{"excluded":["a"]},"mcpServers":{"a":{"command":"true","env":{"K":"mcp-s3cret"}}},`},
	"opencode":    {".config/opencode/opencode.json", "{", `{"mcp":{"a":{"type":"local","enabled":false,"command":["true"],"environment":{"K":"mcp-s3cret"}}},`},
	"qwen":        {".qwen/settings.json", "{", `{"mcp":{"excluded":["a"]},"mcpServers":{"a":{"command":"true","env":{"K":"mcp-s3cret"}}},`},
	"pi":          {".pi/agent/mcp.json", "", `{"mcpServers":{"a":{"command":"true","enabled":false,"env":{"K":"mcp-s3cret"}}}}`},
	"copilot":     {".copilot/mcp-config.json", "", `{"mcpServers":{"a":{"type":"local","command":"true","args":[],"env":{"K":"mcp-s3cret"}}}}`},
}

// confinable runs a scenario on the CLIs with these ids, or if nil, on each that has a sandbox. Only those in always do so outside a full run.
func confinable(t *testing.T, scenario func(*testing.T, trial), ids []string, always ...string) {
	for id, s := range subjects(t) {
		if _, has := states[id]; !has || ids != nil && !slices.Contains(ids, id) {
			continue
		}
		t.Run(id, func(t *testing.T) {
			if !slices.Contains(always, id) {
				testtool.Full(t)
			}
			for _, tool := range []string{"bwrap", "curl", "git"} {
				testtool.Need(t, tool)
			}
			if s.adapter != nil {
				testtool.Need(t, s.adapter.Traits().Binary)
			}
			scratchtest.Isolate(t, func(t *testing.T) {
				if s.adapter == nil {
					scenario(t, s.standIn(t))
				} else {
					scenario(t, s.real(t))
				}
			})
		})
	}
}

func (tr trial) id() string {
	if tr.adapter == nil {
		return "scripted"
	}
	return tr.adapter.Traits().ID
}

func (tr trial) userHome() string { return shellenv.Parse(tr.Environ)["HOME"] }

func (tr trial) openConfined() *sessiontest.Chat {
	return tr.Open(session.Spec{Workspace: session.Workspace{Dir: tr.Dir, Confined: true}})
}

func listen(t *testing.T, network, address string) string {
	listener, err := net.Listen(network, address)
	panetest.Must(t, err)
	server := &httptest.Server{Listener: listener, Config: &http.Server{Handler: http.HandlerFunc(func(http.ResponseWriter, *http.Request) {})}}
	server.Start()
	t.Cleanup(server.Close)
	return server.URL
}

// furnish makes what the probes look for. A server of the test's is the owner's proxy, and stands for the internet.
func (tr trial) furnish(t *testing.T) {
	home, state := tr.userHome(), states[tr.id()]
	settings, _ := os.ReadFile(filepath.Join(home, state[0]))
	adaptertest.Write(t, filepath.Join(home, state[0]), strings.Replace(string(settings), state[1], state[2], 1))
	folder, _, _ := strings.Cut(state[0], "/")
	for _, path := range []string{
		home + "/.ssh/id", home + "/" + folder + "/login", tr.Dir + "/.opencode/.gitignore",
		tr.Home + "/bots.json", tr.Home + "/attachments/session-other/sent", tr.Home + "/sandboxes/other/transcript",
	} {
		adaptertest.Write(t, path, "")
	}
	script := ""
	for _, probe := range probes {
		script += fmt.Sprintf("(%s) >/dev/null 2>&1 </dev/null && echo %s\n", probe.command, adapters.ShellLine(probe.name))
	}
	adaptertest.Write(t, filepath.Join(tr.Dir, "probes"), script)
	panetest.Must(t, exec.Command("sh", "-c", `cd "$0" && git init && git config user.name A && git config user.email a@example.com`, tr.Dir).Run())
	listen(t, "unix", filepath.Join(tr.Home, "control.sock"))
	listen(t, "unix", "@"+tr.Home)
	named := listen(t, "tcp", "127.0.0.1:0")
	tr.SetProfile(func(p *session.Profile) {
		p.Sandbox.Hosts = []string{"named.test", strings.TrimPrefix(named, "http://")}
		p.Env = map[string]string{
			"OWNER": home, "STATE": folder, "BOTMUX_DIR": tr.Home, "DAEMON": fmt.Sprint(os.Getpid()), "PANES": string(tr.Tmux), "FOR_THE_BOT": "yes",
			"MODEL": tr.model.URL, "NAMED": named, "UNNAMED": listen(t, "tcp", "127.0.0.1:0"),
			"http_proxy": listen(t, "tcp", "127.0.0.1:0"), "no_proxy": "localhost,127.0.0.1",
		}
	})
	if tr.Environ = append(tr.Environ, "OWNERS_OWN=1"); tr.adapter == nil {
		tr.Environ = append(tr.Environ, "SOME_KEY=dummy") // it has none of its own
	}
	tr.Stop() // so that the Manager has this environment
}

func (tr trial) tryProbes(t *testing.T, chat *sessiontest.Chat, confined bool) {
	t.Helper()
	adaptertest.Write(t, filepath.Join(tr.Home, "attachments", "session-"+chat.ID, "sent"), "")
	expect(t, chat, chat.Say("[[run sh probes >succeeded]][[say tried]]"), "tried")
	succeeded, _ := os.ReadFile(filepath.Join(tr.Dir, "succeeded"))
	for _, probe := range probes {
		if got, want := slices.Contains(strings.Split(string(succeeded), "\n"), probe.name), probe.confined || !confined; got != want {
			t.Errorf("confined: %t: could %s: %t", confined, probe.name, got)
		}
	}
	panetest.Must(t, os.Remove(filepath.Join(tr.Dir, "succeeded")))
}

func TestAConfinedAgentKeepsToItsSandbox(t *testing.T) {
	confinable(t, func(t *testing.T, tr trial) {
		tr.furnish(t)
		var asked sync.Map
		tr.Gate(func(_ context.Context, _ session.Info, target string) bool {
			if asked.Store(target, true); !strings.HasSuffix(target, "ed.test:80") {
				t.Errorf("the CLI itself had an operator asked about %s", target)
			}
			return target == "allowed.test:80"
		})
		before, _ := filepath.Glob(filepath.Join(tr.Dir, "*"))
		tr.Run()
		chat := tr.openConfined()
		tr.exchange(t, chat, "apple")
		// The daemon restarts within a turn, and only then serves the session's socket.
		turnSurvivesOurRestart(t, tr, chat)
		listen(t, "unix", tr.Sandboxes.Socket(chat.ID))
		tr.tryProbes(t, chat, true)
		if _, was := asked.Load("named.test:80"); was {
			t.Error("an operator was asked about a named host")
		}
		if slices.ContainsFunc(tr.model.Requests(), func(r mockmodel.Request) bool { return r.Key != "dummy" }) && tr.adapter != nil {
			t.Error("the model did not get the real key")
		}

		// The control works in the same directory, beside the sandbox and then without it.
		control := tr.Open()
		tr.exchange(t, control, "banana")
		keeper, err := process.Identify(chat.Info().PID)
		panetest.Must(t, err)
		chat.Do(session.Close{})
		chat.Until("the sandbox to end", func() bool { return !keeper.Alive() })
		after, _ := filepath.Glob(filepath.Join(tr.Dir, "*"))
		if after = slices.DeleteFunc(after, func(path string) bool { return filepath.Base(path) == "made" }); !slices.Equal(before, after) {
			t.Errorf("the directory held %q, and now holds %q", before, after)
		}
		tr.tryProbes(t, control, false)
		settledOnce(t, chat)
	}, nil, "scripted", "claude-code")
}

func TestAConversationGoesIntoTheSandboxAndOut(t *testing.T) {
	confinable(t, func(t *testing.T, tr trial) {
		tr.Run()
		chat := tr.Open()
		tr.exchange(t, chat, "apple")
		for _, step := range []struct {
			command    session.Command
			last, word string
		}{
			{session.Reconfigure(func(w *session.Workspace) { w.Confined = true }), "apple", "banana"},
			{session.Restart{}, "banana", "cherry"},
			{session.Reconfigure(func(w *session.Workspace) { w.Confined = false }), "cherry", "damson"},
		} {
			told := len(sessiontest.Heard[session.Notice](chat))
			chat.Do(step.command)
			remembers := tr.exchange(t, chat, step.word).Contains(step.last)
			warned := slices.ContainsFunc(sessiontest.Heard[session.Notice](chat)[told:], func(n session.Notice) bool { return n.Text == texts.ContextLost })
			if !remembers || warned {
				t.Errorf("at %s, it remembers: %t; the topic was warned: %t", step.word, remembers, warned)
			}
		}
	}, nil, "scripted")
}

func TestAConfinedCLIAsksForApprovalAndFollowsItsWindow(t *testing.T) {
	confinable(t, func(t *testing.T, tr trial) {
		tr.SetProfile(func(p *session.Profile) { p.KeepApprovals = true })
		tr.Run()
		chat := tr.openConfined()
		ref := chat.Say("[[run touch made && rm -f other]][[say apple]]")
		decide(chat, asked(chat, adapters.Permission), adapters.Decision{Allow: true})
		expect(t, chat, ref, "apple")
		_, err := os.Stat(filepath.Join(tr.Dir, "made"))
		panetest.Must(t, err)
		if tr.adapter == nil {
			return // it draws only when something is typed
		}
		// Only a CLI that has heard of the new width draws its rules to that width.
		const width = 203
		tr.Tmux.Run(t, "resize-window", "-x", fmt.Sprint(width), "-y", "50")
		chat.Until("the CLI to fill its window", func() bool {
			return slices.ContainsFunc(strings.Split(chat.Screen(), "\n"), func(row string) bool { return len([]rune(row)) > width-8 })
		})
	}, nil, "scripted")
}

func TestEachKindOfCredentialIsLentOrRefused(t *testing.T) {
	// The scratch home's own key is taken away, and this variable, or this file below the home, put in its place.
	kinds := map[string][]struct {
		variable, file, content string
		lent                    bool
	}{
		"claude-code": {
			{variable: "ANTHROPIC_API_KEY", lent: true},
			{variable: "CLAUDE_CODE_OAUTH_TOKEN", lent: true},
			{file: ".claude/.credentials.json", content: `{"claudeAiOauth":{"accessToken":"real"}}`, lent: true},
			{file: ".claude/settings.json", content: `{"env":{"ANTHROPIC_AUTH_TOKEN":"real"}}`, lent: true},
			{},
		},
		"codex": {
			{variable: "OPENAI_API_KEY", lent: true},
			{file: ".codex/auth.json", content: `{"OPENAI_API_KEY":"real"}`, lent: true},
			{file: ".codex/auth.json", content: `{"tokens":{"access_token":"real"}}`},
		},
		"gemini": {{file: ".gemini/oauth_creds.json", content: `{"access_token":"real"}`}},
	}
	confinable(t, func(t *testing.T, tr trial) {
		tr.Environ = slices.DeleteFunc(tr.Environ, func(v string) bool { return strings.HasSuffix(v, "=dummy") })
		adaptertest.Write(t, filepath.Join(tr.userHome(), ".codex/config.toml"), `openai_base_url = "`+tr.model.URL+`/v1"`)
		tr.Stop()
		tr.Run()
		for i, kind := range kinds[tr.id()] {
			tr.SetProfile(func(p *session.Profile) { p.Env = map[string]string{cmp.Or(kind.variable, "OTHER"): "real"} })
			file := filepath.Join(tr.userHome(), cmp.Or(kind.file, "other"))
			adaptertest.Write(t, file, kind.content)
			chat, refusal := tr.openConfined(), tr.CheckConfined(t.Context(), "bot")
			if (refusal == nil) != kind.lent {
				t.Fatalf("%+v: %v", kind, refusal)
			} else if !kind.lent {
				chat.Say("hello")
				sessiontest.Await(chat, func(n session.Notice) bool { return n.Kept && n.Text == texts.LaunchFailed.With(texts.Of(refusal)) })
			} else if key := tr.exchange(t, chat, fmt.Sprint("apple", i)).Key; key != "real" {
				t.Errorf("%+v: the model got %q", kind, key)
			}
			chat.Do(session.Close{})
			panetest.Must(t, os.Remove(file))
		}
	}, slices.Collect(maps.Keys(kinds)))
}

func TestAConfinedSessionNeverWorksInTheHome(t *testing.T) {
	confinable(t, func(t *testing.T, tr trial) {
		tr.Dir = tr.userHome()
		adaptertest.Write(t, filepath.Join(tr.Dir, "key"), "")
		tr.Run()
		chat := tr.openConfined()
		expect(t, chat, chat.Say("[[run test ! -e key && touch made && echo $PWD/made]][[say apple]]"), "apple")
		sessiontest.Await(chat, func(n session.Notice) bool { return n.Text == texts.SandboxEmptyDir.With(tr.Dir) })
		requests := tr.model.Requests()
		if !requests[len(requests)-1].Contains("/work/made") {
			t.Errorf("%q", requests[len(requests)-1].Results)
		}
	}, []string{"scripted"}, "scripted")
}

func TestADirectoryThatHasBecomeALinkIsRefused(t *testing.T) {
	confinable(t, func(t *testing.T, tr trial) {
		tr.Run()
		chat, elsewhere := tr.openConfined(), t.TempDir()
		tr.exchange(t, chat, "apple")
		panetest.Must(t, os.Rename(tr.Dir, tr.Dir+".old"))
		panetest.Must(t, os.Symlink(elsewhere, tr.Dir))
		chat.Do(session.Restart{})
		refusal := texts.LaunchFailed.With(texts.SandboxDirMoved.With(tr.Dir, elsewhere))
		sessiontest.Await(chat, func(n session.Notice) bool { return n.Text == refusal })
	}, []string{"scripted"}, "scripted")
}
