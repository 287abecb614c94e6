package e2e

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"botmux/adapters/adaptertest"
	"botmux/control"
	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

// steered is what differs between the real CLIs when a topic chooses.
type steered struct {
	typed, asked, footer string // as it is typed, as the API gets it, and as the card shows it
	usual                string // is in the name of the model that the user's settings give
	efforts              bool
	write                string // has the model create {file}
	planning             string // is in what the model is sent in plan mode, if it has one
	editsButton          string
	savesCommands        bool // whenever it allows one for good, so that is not offered
	noOffer              bool // to allow edits for the session, which then takes /mode
}

func steeredCLIs() map[string]steered {
	return map[string]steered{
		"claude-code": {
			typed: "sonnet", asked: "claude-sonnet", footer: `Sonnet · xhigh · \d+% · \$\d\.\d\d`, usual: "opus", efforts: true,
			write: `[[tool Write {"file_path":"{file}","content":"x"}]]`, planning: "Plan mode is active", editsButton: "本会话允许编辑",
		},
		"codex": {
			typed: "gpt-6.2-sol", asked: "gpt-6.2-sol", footer: `gpt-6.2-sol · xhigh · \d+%`, usual: "astra", efforts: true,
			write: "[[run apply_patch <<'END'\n*** Begin Patch\n*** Add File: {file}\n+x\n*** End Patch\nEND]]", planning: "# Plan Mode",
		},
		"gemini": {
			typed: "gemini-2.5-flash-lite", asked: "flash-lite", footer: `flash-lite · `, usual: "pro",
			write: `[[tool write_file {"file_path":"{file}","content":"x"}]]`, planning: "Active Approval Mode: Plan", editsButton: "本会话允许编辑",
		},
		"opencode": {
			typed: "mock/deep", asked: "deep", footer: `deep · xhigh · `, usual: "mock", efforts: true,
			write: `[[tool write {"filePath":"{file}","content":"x"}]]`, planning: "Plan mode ACTIVE", editsButton: "本会话允许编辑",
		},
		"qwen": {
			typed: "qwen-max", asked: "qwen-max", usual: "mock", savesCommands: true,
			write: `[[tool write_file {"file_path":"{file}","content":"x"}]]`, planning: "Plan mode is active", editsButton: "本会话允许编辑",
		},
		"pi": {
			typed: "mock/deep", asked: "deep", footer: `deep · xhigh · `, usual: "mock", efforts: true, savesCommands: true, noOffer: true,
			write: `[[tool write {"path":"{file}","content":"x"}]]`,
		},
		"copilot": {
			typed: "gpt-5.4", asked: "gpt-5.4", footer: `gpt-5.4 · `, usual: "mock", savesCommands: true, noOffer: true,
			write: `[[tool apply_patch {"input":"*** Begin Patch\n*** Add File: {file}\n+x\n*** End Patch"}]]`, planning: "<plan_mode>",
		},
	}
}

// steering is a topic in which the user's settings are compared after each thing that is said.
type steering struct {
	*world
	steered
	topic    sim.Message
	settings string
	turns    int
}

func (w *world) userHome() string { return filepath.Join(filepath.Dir(w.work), "home") }

// hashSettings covers every file in which one of the CLIs saves a model, an effort, a mode or a permission.
func (w *world) hashSettings() string {
	var sums strings.Builder
	for _, dir := range []string{w.userHome(), w.work} {
		for _, pattern := range []string{
			".claude/settings*.json", ".codex/*.toml", ".codex/rules/*", ".gemini/settings.json", ".gemini/trustedFolders.json", ".gemini/policies/*",
			".config/opencode/opencode.json*", "opencode.json*", ".local/state/opencode/model.json", ".qwen/settings.json",
			".pi/agent/models.json", ".pi/agent/trust.json", ".pi/agent/settings.json", ".copilot/settings.json", ".copilot/permissions-config.json",
		} {
			paths, _ := filepath.Glob(filepath.Join(dir, pattern))
			for _, path := range paths {
				content, _ := os.ReadFile(path)
				fmt.Fprintf(&sums, "%s %x %s\n", path, sha256.Sum256(content), content[max(0, len(content)-200):])
			}
		}
	}
	return sums.String()
}

func (s *steering) unchanged(after string) {
	s.t.Helper()
	if now := s.hashSettings(); now != s.settings {
		s.t.Errorf("after %s the user's settings are\n%s\nand they were\n%s", after, now, s.settings)
		s.settings = now
	}
}

func (s *steering) command(text, want string) sim.Message {
	s.t.Helper()
	defer s.unchanged(text)
	return s.commandAnswers(s.ann, s.topic, text, want)
}

// turn clicks the buttons in order, each on a request of its own, and waits for the answer. Any further request would hold that up.
func (s *steering) turn(prompt string, buttons ...string) {
	s.t.Helper()
	s.turns++
	word := fmt.Sprintf("answer-%d-", s.turns)
	last := s.reply(s.topic, prompt+" [[say "+word+"]]")
	for _, button := range buttons {
		last = s.Wait(sim.Under(s.topic), sim.After(last), isRequestCard, sim.WithButton(button))
		s.Click(s.ann, last, button)
	}
	s.answer(s.topic, word)
	s.settled(s.topic)
	s.unchanged(prompt)
}

func (s *steering) writing(name string) string {
	return strings.ReplaceAll(s.write, "{file}", filepath.Join(s.work, name))
}

func (s *steering) made(name string) bool {
	_, err := os.Stat(filepath.Join(s.work, name))
	return err == nil
}

func (s *steering) row() (row control.Session) {
	var rows []control.Session
	must(s.t, json.Unmarshal([]byte(s.botmux("list", "--json")), &rows))
	return rows[slices.IndexFunc(rows, func(r control.Session) bool { return r.RootID == s.topic.ID })]
}

// prepareSettings gives the user a model, a status line, and whatever else the CLI would add at its first start.
func prepareSettings(t *testing.T, w *world) {
	adaptertest.Write(t, filepath.Join(w.userHome(), ".claude/settings.json"),
		`{"model":"opus","statusLine":{"type":"command","command":"grep -o 'claude-[a-z]*' | sed \"s/^claude-\\(sonnet\\)/it's \\1/\" | grep it.s"}}`)
	for _, change := range [][3]string{
		{".codex/config.toml", "[analytics]", "[tui]\nscreen_reader_detection_done = true\n\n[analytics]"},
		{".pi/agent/settings.json", `"defaultModel"`, `"lastChangelogVersion": "1.11.0", "defaultModel"`},
		{".qwen/settings.json", `"general"`, `"$version": 4, "general"`},
		{".config/opencode/opencode.json", `"autoupdate"`, `"$schema": "https://opencode.ai/config.json", "autoupdate"`},
		{".config/opencode/opencode.json", `"models": {`, `"models": {"deep": {"variants": {"xhigh": {"reasoningEffort": "xhigh"}}},`},
	} {
		path := filepath.Join(w.userHome(), change[0])
		if content, err := os.ReadFile(path); err == nil {
			adaptertest.Write(t, path, strings.Replace(string(content), change[1], change[2], 1))
		}
	}
}

func TestATopicIsSteeredOnEachRealCLIAndNoCommandChangesTheUsersSettings(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	eachRealCLI(t, func(t *testing.T, w *world) {
		prepareSettings(t, w)
		s := &steering{world: w, steered: steeredCLIs()[fmt.Sprint(w.bots[0]["cliId"])], settings: w.hashSettings()}
		s.topic = w.start().open("/model " + s.typed)
		s.answer(s.topic, s.typed)
		s.chooseModelAndEffort()
		s.chooseModes()
		s.goBackToTheDefaults()
		s.sayEveryCommand()
	})
}

func (s *steering) chooseModelAndEffort() {
	effort := ""
	if s.efforts {
		effort = "xhigh"
		s.Click(s.ann, s.command("/effort", "选择思考强度"), effort)
	} else {
		s.command("/effort low", "不支持")
	}
	if s.planning != "" {
		s.command("/mode plan", "计划")
	}
	s.kill()
	s.start()
	s.turn("remember the walrus")
	request, row := s.lastRequest(), s.row()
	expectIn(s.t, request.Model, s.asked)
	expect(s.t, "the effort that the API got", !s.efforts || request.Effort == effort, true)
	expect(s.t, "the model was told to plan", request.Contains(s.planning), true)
	expect(s.t, "model and effort in list", row.Model+" "+row.Effort, s.typed+" "+effort)
	if finished := s.Wait(sim.Under(s.topic), isTurnCard); !regexp.MustCompile(s.footer).MatchString(finished.Text) {
		s.t.Errorf("the footer is not %s in:\n%s", s.footer, finished.Text)
	}
	if row.CLI == "claude-code" {
		eventually(s.t, "the user's status line", func() bool { return strings.Contains(s.screen(s.pane()), "it's sonnet") })
	}
}

func (s *steering) chooseModes() {
	s.Click(s.ann, s.command("/mode", "选择权限模式"), "询问")
	if s.savesCommands {
		s.turn("[[run touch again]]", "允许")
	} else {
		s.turn("[[run touch again]][[run touch again]]", "总是允许")
	}
	expect(s.t, "the command ran", s.made("again"), true)
	expect(s.t, "the relaunch kept the conversation and the model", s.lastRequest().Contains("walrus") && strings.Contains(s.lastRequest().Model, s.asked), true)
	if s.editsButton != "" {
		s.turn(s.writing("one")+s.writing("two"), s.editsButton)
		s.command("/restart", "")
	} else {
		s.turn(s.writing("two"), map[bool]string{true: "允许", false: "本会话允许编辑这些文件"}[s.noOffer])
		s.command("/mode accept edits", "接受编辑")
	}
	s.turn(s.writing("three"))
	expect(s.t, "the edits were made", s.made("two") && s.made("three"), true)
	s.command("/mode ask", "询问")
	s.turn("[[run touch again]]"+s.writing("four"), "允许", "允许") // so nothing that was allowed has been saved
}

func (s *steering) goBackToTheDefaults() {
	s.command("/model default", "默认")
	s.command("/mode default", "跳过所有审批")
	if s.efforts {
		s.command("/effort default", "默认")
	}
	s.turn("[[run touch unasked]]")
	request := s.lastRequest()
	expectIn(s.t, request.Model, s.usual)
	expect(s.t, "it went on, unasked and at the usual effort", request.Contains("walrus") && s.made("unasked") && request.Effort != "xhigh", true)
}

// sayEveryCommand takes them from /help, so that none that is added later is left out.
func (s *steering) sayEveryCommand() {
	help := s.command("/help", "/model").Text
	commands := regexp.MustCompile(`(?m)(?:^|[ *：])(/[a-z-]+)`).FindAllStringSubmatch(strings.ReplaceAll(help, `\`, ""), -1)
	expect(s.t, "commands were found", len(commands) > 30, true)
	said := map[string]bool{}
	for _, match := range append(commands, []string{"", "/close"}) {
		if name := match[1]; !said[name] && (name != "/close" || match[0] == "") {
			said[name] = true
			s.reply(s.topic, "@Claude "+name)
			s.command("/help", "/model") // which waits its turn behind it
		}
	}
}
