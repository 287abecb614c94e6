// Package conformance holds every adapter to the same scenarios, each with its
// CLI in real tmux and the mock model: the real CLI where it can be installed, and otherwise the scripted one in its guise.
package conformance

import (
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"botmux/adapters"
	"botmux/adapters/claude"
	"botmux/adapters/codex"
	"botmux/adapters/declared"
	"botmux/adapters/gemini"
	"botmux/adapters/mockmodel"
	"botmux/adapters/opencode"
	"botmux/adapters/scratch/scratchtest"
	"botmux/adapters/scripted"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/terminal/panetest"
	"botmux/terminal/testtool"
)

const instructions = "You are in a chat. The password is swordfish."

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	dispatchAfar()
	os.Exit(m.Run())
}

// A scenario that needs an ability runs for the CLIs that have it.
type ability string

const (
	steps     ability = "steps"
	failures  ability = "failures"
	approvals ability = "approvals"
	questions ability = "questions"
	surveys   ability = "surveys" // several questions at once
	plans     ability = "plans"
	skills    ability = "skills"
	resume    ability = "resume"
	compact   ability = "compact"
	adoption  ability = "adoption"
	limits    ability = "limits"
)

type subject struct {
	adapter adapters.Adapter // nil for the scripted CLI as itself
	guise   *scripted.Guise
	can     []ability
	byHand  string // how a person starts it
	asking  string // a slash command without which it asks no question that waits
	// askTool is its question tool, and the further members of a question with one answer and with many.
	askTool  [3]string
	proposal string // has the model propose {plan}
}

func subjects(t *testing.T) map[string]subject {
	with := func(more ...ability) []ability {
		return append(more, steps, failures, approvals, questions, resume, compact, limits)
	}
	builtin := func(id string) adapters.Adapter {
		adapter, err := declared.Builtin().Find(id)
		panetest.Must(t, err)
		return adapter
	}
	declarable := []ability{steps, failures, approvals, resume, compact, adoption}
	return map[string]subject{
		"scripted": {can: with()},
		"claude-code": {
			adapter: claude.New(), can: with(surveys, skills, adoption), byHand: "env CLAUDE_CODE_SANDBOXED=1 claude --permission-mode manual",
			askTool: [3]string{"AskUserQuestion", `"multiSelect":false,`, `"multiSelect":true,`},
		},
		"codex": {
			adapter: codex.Adapter{}, can: with(surveys, plans, adoption), byHand: "codex --no-daemon", asking: "/plan",
			askTool:  [3]string{"request_user_input", `"id":"b",`, `"id":"a",`},
			proposal: `[[say <proposed_plan>\n{plan}\n</proposed_plan>]]`,
		},
		"gemini": {
			adapter: gemini.Adapter{}, can: with(surveys, plans, adoption), byHand: "gemini --skip-trust",
			askTool:  [3]string{"ask_user", `"type":"choice",`, `"type":"choice","multiSelect":true,`},
			proposal: `[[tool exit_plan_mode {"plan_filename":"plan.md"}]]`,
		},
		"opencode": {
			adapter: opencode.Adapter{}, can: with(surveys, skills, adoption), byHand: "opencode",
			askTool: [3]string{"question", "", `"multiple":true,`},
		},
		"qwen":    {adapter: builtin("qwen"), can: declarable, byHand: "qwen"},
		"pi":      {adapter: builtin("pi"), can: declarable, byHand: "pi"},
		"copilot": {adapter: builtin("copilot"), can: declarable, byHand: "env COPILOT_ALLOW_ALL=true copilot"},
		"cursor": {adapter: builtin("cursor"), can: []ability{resume}, guise: &scripted.Guise{
			Idle: "Add a follow-up", Busy: "Add a follow-up   ctrl+c to stop", Bypass: "--force",
			Transcript: ".cursor/projects/work/agent-transcripts/{conversation}/{conversation}.jsonl",
			Prompt:     `{"role":"user","message":{"content":[{"type":"text","text":"<user_query>"},{"type":"text","text":{text}}]}}`,
			Said:       `{"role":"assistant","message":{"content":[{"type":"text","text":{text}},{"type":"text","text":"[REDACTED]"}]}}`,
		}},
		"coco": {adapter: builtin("coco"), can: []ability{resume}, guise: &scripted.Guise{
			Idle: "⏵⏵", Busy: "⏵⏵", Bypass: "--yolo",
			Transcript: ".cache/coco/sessions/{conversation}/events.jsonl",
			Prompt:     `{"message":{"message":{"content":{text},"extra":{"is_original_user_input":true}}}}`,
			Said:       `{"message":{"message":{"content":{text},"response_meta":{"finish_reason":"stop"}}}}`,
		}},
		"antigravity": {adapter: builtin("antigravity"), can: []ability{resume}, guise: &scripted.Guise{
			Idle: "? for shortcuts", Busy: "esc to cancel", Bypass: "--dangerously-skip-permissions",
			Transcript: ".gemini/antigravity-cli/brain/{conversation}/.system_generated/logs/transcript.jsonl",
			Prompt:     `{"type":"USER_INPUT","content":{text}}`,
			Said:       `{"type":"PLANNER_RESPONSE","content":{text}}`,
		}},
		"aiden": {adapter: builtin("aiden"), guise: &scripted.Guise{Idle: ">", Bypass: "agentFull"}},
	}
}

// A trial is a subject, ready to be talked to.
type trial struct {
	subject
	*sessiontest.Rig
	model *mockmodel.Server
}

func (s subject) has(a ability) bool { return slices.Contains(s.can, a) }

// each runs a scenario on every subject that has the abilities.
func each(t *testing.T, scenario func(*testing.T, trial), needs ...ability) {
	for id, s := range subjects(t) {
		if slices.ContainsFunc(needs, func(a ability) bool { return !s.has(a) }) {
			continue
		}
		s.alsoOverSSH(t, id, scenario)
		t.Run(id, func(t *testing.T) {
			if s.guise != nil && id != "cursor" { // one stand-in keeps declarations in the short run
				testtool.Full(t)
			}
			if s.adapter == nil || s.guise != nil {
				t.Parallel()
				scenario(t, s.standIn(t))
				return
			}
			testtool.Full(t)
			testtool.Need(t, s.adapter.Traits().Binary)
			scratchtest.Isolate(t, func(t *testing.T) { scenario(t, s.real(t)) })
		})
	}
}

func (s subject) real(t *testing.T) trial {
	home, model := scratchtest.Home(t, s.adapter.Traits().ID)
	rig := sessiontest.New(t)
	rig.Dir = home.Work
	rig.UseCLI(s.adapter, home.Env)
	rig.SetProfile(func(p *session.Profile) { p.Instructions = instructions })
	return trial{s, rig, model}
}

func (s subject) standIn(t *testing.T) trial {
	rig := sessiontest.New(t)
	rig.SetProfile(func(p *session.Profile) { p.Instructions = instructions })
	if s.guise != nil {
		guise := *s.guise
		if guise.Transcript != "" {
			guise.Transcript = filepath.Join(rig.Home, guise.Transcript)
		}
		encoded, _ := json.Marshal(guise)
		self, err := os.Executable()
		panetest.Must(t, err)
		rig.UseCLI(s.adapter, append(rig.Environ, scripted.GuiseVar+"="+string(encoded)))
		rig.SetProfile(func(p *session.Profile) { p.Wrapper = self + " " + scripted.Subcommand })
	}
	return trial{s, rig, rig.Model}
}
