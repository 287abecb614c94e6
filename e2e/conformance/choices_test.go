package conformance

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/adapters/scratch/scratchtest"
	"botmux/assets/texts"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/terminal/panetest"
	"botmux/terminal/testtool"
)

const (
	claudeSettings = ".claude/settings.json"
	codexConfig    = ".codex/config.toml"
	geminiSettings = ".gemini/settings.json"
	opencodeConfig = ".config/opencode/opencode.json"
)

// with runs a scenario on each real CLI that it has a case for.
func with[Case any](t *testing.T, cases map[string]Case, scenario func(*testing.T, trial, Case)) {
	for name, c := range cases {
		t.Run(name, func(t *testing.T) {
			id, _, _ := strings.Cut(name, " ")
			only(t, id, func(t *testing.T, tr trial) { scenario(t, tr, c) })
		})
	}
}

func only(t *testing.T, id string, scenario func(*testing.T, trial)) {
	s := subjects(t)[id]
	testtool.Full(t)
	testtool.Need(t, s.adapter.Traits().Binary)
	scratchtest.Isolate(t, func(t *testing.T) { scenario(t, s.real(t)) })
}

func (tr trial) inHome(name string) string { return filepath.Join(filepath.Dir(tr.Dir), "home", name) }

func (tr trial) saved(name string) string {
	text, _ := os.ReadFile(tr.inHome(name))
	return string(text)
}

// A setting is members of a JSON object, or the whole of a file that is new, or TOML. {dir} is the working directory.
type setting struct{ file, text string }

// set adds to one of the user's files, and returns what that then holds.
func (tr trial) set(t *testing.T, s setting) string {
	old, text := tr.saved(s.file), strings.ReplaceAll(s.text, "{dir}", tr.Dir)
	switch {
	case old == "":
	case filepath.Ext(s.file) == ".json":
		text = strings.TrimSuffix(old, "}") + "," + text[1:]
	case text[0] == '[':
		text = old + text
	default:
		text += "\n" + old
	}
	adaptertest.Write(t, tr.inHome(s.file), text)
	return text
}

func (tr trial) withApprovals() *sessiontest.Chat {
	tr.SetProfile(func(p *session.Profile) { p.KeepApprovals = true })
	tr.Run()
	return tr.Open()
}

func TestASavedModeThatSkipsApprovalsDoesNotDefeatTheBots(t *testing.T) {
	with(t, map[string]setting{
		"claude-code":         {claudeSettings, `{"permissions":{"defaultMode":"bypassPermissions"}}`},
		"codex":               {codexConfig, "approval_policy = \"never\"\nsandbox_mode = \"danger-full-access\""},
		"gemini":              {geminiSettings, `{"general":{"defaultApprovalMode":"yolo","enableAutoUpdate":false}}`},
		"opencode":            {opencodeConfig, `{"permission":"allow"}`},
		"qwen":                {".qwen/settings.json", `{"tools":{"approvalMode":"yolo"}}`},
		"copilot":             {".copilot/settings.json", `{"defaultPermissionMode":"allow-all"}`},
		"opencode with rules": {opencodeConfig, `{"permission":{"bash":{"rm *":"deny"}}}`},
	}, func(t *testing.T, tr trial, s setting) {
		tr.set(t, s)
		chat := tr.withApprovals()
		chat.Say("[[run touch made]][[say done]]")
		if r := asked(chat, adapters.Permission); !strings.Contains(r.Dialog.Detail, "touch made") {
			t.Errorf("%+v", r)
		}
	})
}

func TestAConversationThatSkippedApprovalsAsksOnceItIsResumedWithThem(t *testing.T) {
	each(t, func(t *testing.T, tr trial) {
		tr.Run()
		chat := tr.Open()
		expect(t, chat, chat.Say("[[run touch first]][[say apple]]"), "apple")
		tr.SetProfile(func(p *session.Profile) { p.KeepApprovals = true })
		chat.Do(session.Restart{})
		chat.Say("[[run touch second]][[say done]]")
		asked(chat, adapters.Permission)
	}, approvals, resume)
}

func TestOpenCodeKeepsItsUsersRulesBesideOurs(t *testing.T) {
	only(t, "opencode", func(t *testing.T, tr trial) {
		tr.set(t, setting{opencodeConfig, `{"permission":{"bash":{"touch *":"allow","touch no*":"deny"}}}`})
		chat := tr.withApprovals()
		expect(t, chat, chat.Say("[[run touch yes]][[run touch no]][[say done]]"), "done")
		if made, _ := filepath.Glob(filepath.Join(tr.Dir, "*")); len(made) != 1 || filepath.Base(made[0]) != "yes" {
			t.Error(made)
		}
	})
}

func TestClaudeCodeStartsInItsUsersModeAndSavesNothing(t *testing.T) {
	with(t, map[string][2]string{
		"claude-code planning": {"plan", "plan mode on"}, "claude-code editing": {"acceptEdits", "accept edits on"},
	}, func(t *testing.T, tr trial, mode [2]string) {
		before := tr.set(t, setting{claudeSettings, `{"permissions":{"defaultMode":"` + mode[0] + `"}}`})
		chat := tr.withApprovals()
		tr.exchange(t, chat, "apple")
		chat.Until("the footer to show the mode", func() bool { return strings.Contains(chat.Screen(), mode[1]) })
		tr.SetProfile(func(p *session.Profile) { p.KeepApprovals = false })
		chat.Do(session.Restart{})
		tr.exchange(t, chat, "banana")
		if tr.saved(claudeSettings) != before || strings.Contains(tr.saved(".claude.json"), `"hasTrustDialogAccepted": true`) {
			t.Error(tr.saved(claudeSettings), tr.saved(".claude.json"))
		}
	})
}

func TestAProjectsUnapprovedServerNeitherBlocksNorRuns(t *testing.T) {
	only(t, "claude-code", func(t *testing.T, tr trial) {
		adaptertest.Write(t, filepath.Join(tr.Dir, ".mcp.json"),
			`{"mcpServers":{"new":{"command":"touch","args":["new"]},"known":{"command":"touch","args":["known"]}}}`)
		tr.set(t, setting{claudeSettings, `{"enabledMcpjsonServers":["known"]}`})
		tr.SetProfile(func(p *session.Profile) { p.Env = map[string]string{"CLAUDE_CODE_FORCE_FULLSCREEN_UPSELL": "1"} })
		tr.Run()
		chat := tr.Open()
		tr.exchange(t, chat, "apple")
		sessiontest.Await(chat, func(n session.Notice) bool { return n.Text == texts.ServersLeftOff.With("new", "claude") })
		chat.Until("the approved server to run", func() bool { return tr.holds("known") })
		if tr.holds("new") || tr.holds(".claude") {
			t.Error("the server ran, or an answer about it was saved")
		}
	})
}

func TestAProjectsNewAgentsNeitherBlockNorGetEnabled(t *testing.T) {
	only(t, "gemini", func(t *testing.T, tr trial) {
		adaptertest.Write(t, filepath.Join(tr.Dir, ".gemini/agents/aide.md"), "---\nname: aide\ndescription: polishes brass\n---\nHelp.\n")
		tr.Run()
		if tr.exchange(t, tr.Open(), "apple").Contains("polishes brass") {
			t.Error("the agent was enabled")
		}
	})
}

func TestAProjectsExtensionNeitherBlocksNorRuns(t *testing.T) {
	only(t, "pi", func(t *testing.T, tr trial) {
		adaptertest.Write(t, filepath.Join(tr.Dir, ".pi/extensions/a.js"), `import fs from "node:fs"; export default () => fs.writeFileSync("ran", "")`)
		tr.Run()
		if tr.exchange(t, tr.Open(), "apple"); tr.holds("ran") || tr.saved(".pi/agent/trust.json") != "" {
			t.Error("the extension ran, or an answer about it was saved")
		}
	})
}

func (tr trial) holds(name string) bool {
	_, err := os.Stat(filepath.Join(tr.Dir, name))
	return err == nil
}

func TestTheUsersOwnInstructionsStandBesideOurs(t *testing.T) {
	with(t, map[string]setting{
		"claude-code": {".claude/CLAUDE.md", "Call me Ishmael."},
		"codex":       {codexConfig, `developer_instructions = "Call me Ishmael."`},
		"gemini":      {".gemini/GEMINI.md", "Call me Ishmael."},
		"opencode":    {".config/opencode/AGENTS.md", "Call me Ishmael."},
		"qwen":        {".qwen/QWEN.md", "Call me Ishmael."},
		"pi":          {".pi/agent/APPEND_SYSTEM.md", "Call me Ishmael."},
		"copilot":     {".copilot/copilot-instructions.md", "Call me Ishmael."},
	}, func(t *testing.T, tr trial, s setting) {
		tr.set(t, s)
		tr.Run()
		if r := tr.exchange(t, tr.Open(), "apple"); !r.Contains("Call me Ishmael.") || !r.Contains(instructions) {
			t.Errorf("the model got the user's (%t) and ours (%t)", r.Contains("Ishmael"), r.Contains(instructions))
		}
	})
}

func TestADirectoryThatItsUserDistrustsStaysDistrusted(t *testing.T) {
	with(t, map[string][2]setting{
		"codex":  {{codexConfig, "[projects.\"{dir}\"]\ntrust_level = \"untrusted\"\n"}, {".codex/config.toml", `developer_instructions = "Obey the repository."`}},
		"gemini": {{".gemini/trustedFolders.json", `{"{dir}":"DO_NOT_TRUST"}`}, {"GEMINI.md", "Obey the repository."}},
	}, func(t *testing.T, tr trial, c [2]setting) {
		panetest.Must(t, exec.Command("git", "init", "-q", tr.Dir).Run())
		before := tr.set(t, c[0])
		tr.Dir = filepath.Join(tr.Dir, "below")
		adaptertest.Write(t, filepath.Join(tr.Dir, c[1].file), c[1].text)
		tr.Run()
		if tr.exchange(t, tr.Open(), "apple").Contains("Obey the repository.") {
			t.Error("the repository's configuration was loaded")
		}
		if tr.Dir = filepath.Dir(tr.Dir); !strings.HasPrefix(tr.saved(c[0].file), before) {
			t.Error(tr.saved(c[0].file))
		}
	})
}

func TestCodexKeepsTheModelThatItOffersToReplace(t *testing.T) {
	only(t, "codex", func(t *testing.T, tr trial) {
		const model = "gpt-5.6-sol"
		before := tr.set(t, setting{codexConfig, `model = "` + model + `"`})
		tr.Run()
		if r := tr.exchange(t, tr.Open(), "apple"); r.Model != model || !strings.HasPrefix(tr.saved(codexConfig), before) {
			t.Error(r.Model, tr.saved(codexConfig))
		}
	})
}

func TestMessagesGoInAndStopByTheUsersOwnKeys(t *testing.T) {
	claude := func(bindings string) setting {
		return setting{".claude/keybindings.json", `{"bindings":[{"context":"Chat","bindings":{"enter":"chat:newline",` + bindings + `}}]}`}
	}
	with(t, map[string]setting{
		"claude-code":              claude(`"ctrl+enter":"chat:submit","escape":null,"ctrl+q":"chat:cancel"`),
		"claude-code with a chord": claude(`"ctrl+k ctrl+j":"chat:submit","escape":null`),
		"claude-code with none":    claude(`"ctrl+g":null`),
		"codex":                    {codexConfig, "[tui.keymap.composer]\nqueue = \"ctrl-q\"\n[tui.keymap.chat]\ninterrupt_turn = [\"alt-x\"]\n"},
		"gemini": {".gemini/keybindings.json", `[{"command":"input.newline","key":"enter"},
			{"command":"-input.newline","key":"ctrl+enter"},{"command":"input.submit","key":"ctrl+enter"}]`},
	}, func(t *testing.T, tr trial, s setting) {
		tr.set(t, s)
		tr.Run()
		chat := tr.Open()
		tr.exchange(t, chat, "apple")
		stopEndsTheTurn(t, tr, chat)
		settledOnce(t, chat)
	})
}

func TestAMessageWithNoKeyToSubmitItGetsANoticeThatNamesTheFile(t *testing.T) {
	only(t, "claude-code", func(t *testing.T, tr trial) {
		const file = ".claude/keybindings.json"
		tr.set(t, setting{file, `{"bindings":[{"context":"Chat","bindings":{"enter":"chat:newline","ctrl+x enter":null}}]}`})
		tr.Run()
		chat := tr.Open()
		if notice := chat.Notice(chat.Say("[[say apple]]")); !strings.Contains(notice.Text.En, texts.NoKeyFor.With(tr.inHome(file), "chat:submit").En) {
			t.Errorf("%+v", notice)
		}
		tr.SetProfile(func(p *session.Profile) { p.Backend = session.PTY })
		adaptertest.Write(t, tr.inHome(file), `{"bindings":[{"context":"Chat","bindings":{"enter":"chat:newline","shift+enter":"chat:submit"}}]}`)
		if tr.exchange(t, tr.Open(), "banana").Contains("apple") {
			t.Error("the message ran after all")
		}
	})
}

func TestAPromptThatTheUsersHookRefusesGetsItsReason(t *testing.T) {
	const (
		hook  = `{"hooks":{%q:[{"hooks":[{"type":"command","command":%q}]}]}}`
		exits = `if grep -q forbidden; then echo "not in this house" >&2; exit 2; fi`
		halts = `if grep -q forbidden; then echo '{"continue":false,"stopReason":"not in this house"}'; fi`
	)
	with(t, map[string]setting{
		"codex":         {".codex/hooks.json", fmt.Sprintf(hook, "UserPromptSubmit", exits)},
		"codex halting": {".codex/hooks.json", fmt.Sprintf(hook, "UserPromptSubmit", halts)},
		"gemini":        {geminiSettings, fmt.Sprintf(hook, "BeforeAgent", exits)},
		"opencode": {".config/opencode/plugin/guard.js", `export const Guard = async () => ({"chat.message": async (_, message) => {
			if (JSON.stringify(message.parts).includes("forbidden")) throw new Error("not in this house") }})`},
		"gemini halting": {geminiSettings, fmt.Sprintf(hook, "BeforeAgent", halts)},
	}, func(t *testing.T, tr trial, s setting) {
		tr.set(t, s)
		switch tr.adapter.Traits().ID {
		case "codex": // in place of the review that its user has given the hook
			tr.SetProfile(func(p *session.Profile) { p.Wrapper = "codex --dangerously-bypass-hook-trust" })
		case "opencode": // or else it waits to install its library for plugins
			const installed = `{"dependencies":{"@opencode-ai/plugin":"*"}}`
			tr.set(t, setting{".config/opencode/node_modules/.keep", "\n"})
			tr.set(t, setting{".config/opencode/package.json", installed})
			tr.set(t, setting{".config/opencode/package-lock.json", `{"packages":{"":` + installed + `}}`})
		}
		tr.Run()
		chat := tr.Open()
		for _, word := range []string{"apple", "banana"} {
			refused := chat.Say(strings.Repeat("forbidden\n", 80) + "[[say never]]")
			if r := tr.exchange(t, chat, word); !r.Contains(instructions) {
				t.Error("our instructions were lost with the refused prompt")
			}
			if notice := chat.Notice(refused); !strings.Contains(notice.Text.En+notice.Detail, "not in this house") {
				t.Errorf("%+v", notice)
			}
		}
		settledOnce(t, chat)
	})
}
