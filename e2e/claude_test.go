package e2e

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"botmux/lark/sim"
)

func TestATopicDrivesTheScriptedCLI(t *testing.T) {
	t.Parallel()
	mainJob(t, newWorld(t))
}

func TestATopicDrivesTheRealClaudeCode(t *testing.T) {
	t.Parallel()
	withRealCLI(t, "claude-code", "claude", mainJob)
}

// mainJob is one topic's life. Both CLIs pass it, which shows that the scripted one tells the truth.
func mainJob(t *testing.T, w *world) {
	w.start()
	topic := w.open(`remember the walrus [[say first line\n]] [[wait streaming]] [[say last line]]`)
	card := w.Wait(sim.Under(topic), sim.Titled("🔵"), sim.Containing("first line\n"))
	w.model.Release("streaming")
	w.answer(topic, "last line")
	w.Wait(sim.Is(card), sim.Titled("🟢"))
	first := w.pane()

	for _, step := range []func(*testing.T, *world, sim.Message){
		followUp, longText, textStaysText, toolCall, typeAhead, stopThenGoOn, modelError, typedInTmux,
	} {
		step(t, w, topic)
		w.settled(topic)
	}
	expect(t, "the CLI", w.pane(), first)
	closeAndResume(t, w, topic)
}

func followUp(t *testing.T, w *world, topic sim.Message) {
	w.reply(topic, "[[say follow-up done]]")
	w.answer(topic, "follow-up done")
	expect(t, "the model has the first message", w.lastRequest().Contains("remember the walrus"), true)
}

func longText(t *testing.T, w *world, topic sim.Message) {
	text := strings.Repeat("这是一行中文，有标点、emoji 🙂、/tmp/shot.png 和 <标签>。\n\n  缩进的第二行\n", 600)
	w.reply(topic, "开头\n"+text+"[[say long done]]")
	w.answer(topic, "long done")
	expect(t, "at least 50 KB", len(text) >= 50<<10, true)
	expect(t, "it arrived verbatim", strings.Contains(w.lastRequest().Prompt, text), true)
	expect(t, "it was wrapped", strings.Contains(w.lastRequest().Prompt, "pasted_content"), false)
}

func textStaysText(t *testing.T, w *world, topic sim.Message) {
	text := `!touch pwned [[say still text]] C:\`
	w.reply(topic, text)
	w.answer(topic, "still text")
	expectIn(t, w.lastRequest().Prompt, text)
	_, err := os.Stat(filepath.Join(w.work, "pwned"))
	expect(t, "nothing ran", os.IsNotExist(err), true)
}

func toolCall(t *testing.T, w *world, topic sim.Message) {
	w.reply(topic, "[[say Let me look.]] [[run env > env.txt]] [[say tool done]]")
	answer := w.answer(topic, "tool done")
	expect(t, "the answer has the narration", strings.Contains(answer.Text, "Let me look"), false)
	w.Wait(sim.Under(topic), sim.Titled("🟢"), sim.Containing("Bash"))
	env, err := os.ReadFile(filepath.Join(w.work, "env.txt"))
	must(t, err)
	expectIn(t, string(env), "BOTMUX_SESSION_ID=")
	expect(t, "the app secret is in the CLI's environment", strings.Contains(string(env), w.bot.Secret), false)
}

func typeAhead(t *testing.T, w *world, topic sim.Message) {
	w.reply(topic, "[[wait ahead]] [[say running done]]")
	w.reach("ahead")
	for _, text := range []string{"ahead-one", "ahead-two", "ahead-three [[say queued done]]"} {
		w.reply(topic, text)
	}
	eventually(t, "the CLI to queue all three", func() bool { return strings.Contains(transcripts(t, w), "ahead-three") })
	w.model.Release("ahead")
	w.answer(topic, "running done")
	w.answer(topic, "queued done")
	for _, text := range []string{"ahead-one", "ahead-two", "ahead-three"} {
		expect(t, "submissions of "+text, w.submissions(text), 1)
	}
}

// transcripts returns all that either CLI has recorded.
func transcripts(t testing.TB, w *world) string {
	var all strings.Builder
	user := strings.TrimPrefix(w.env[0], "HOME=")
	for _, dir := range []string{filepath.Join(w.home, "scripted"), filepath.Join(user, ".claude")} {
		paths, _ := filepath.Glob(filepath.Join(dir, "projects", "*", "*.jsonl"))
		for _, path := range paths {
			content, err := os.ReadFile(path)
			must(t, err)
			all.Write(content)
		}
	}
	return all.String()
}

func stopThenGoOn(t *testing.T, w *world, topic sim.Message) {
	w.reply(topic, "abandon this [[wait never]]")
	w.reach("never")
	w.Click(w.ann, w.Wait(sim.Under(topic), sim.WithButton("停止")), "停止")
	w.answer(topic, "已停止")
	w.reply(topic, "[[say after stop]]")
	w.answer(topic, "after stop")
	expect(t, "the stopped text was glued on", strings.Contains(w.lastRequest().Prompt, "abandon this"), false)
}

func modelError(_ *testing.T, w *world, topic sim.Message) {
	w.reply(topic, "[[fail 400]]")
	w.answer(topic, "API Error")
	w.Wait(sim.Under(topic), isTurnCard, sim.Titled("失败"))
}

func typedInTmux(t *testing.T, w *world, topic sim.Message) {
	p := w.pane()
	w.tmux("send-keys", "-t", p.id, "-l", "[[say from the desk]]")
	eventually(t, "the draft", func() bool { return strings.Contains(w.screen(p), "from the desk") })
	w.tmux("send-keys", "-t", p.id, "Enter")
	w.Wait(sim.Under(topic), isReply, sim.Containing("终端本地对话"), sim.Containing("from the desk"))
}

func closeAndResume(t *testing.T, w *world, topic sim.Message) {
	w.reply(topic, "/close")
	closed := w.Wait(sim.Under(topic), sim.WithButton("恢复会话"), func(m sim.Message) bool {
		return regexp.MustCompile(`(resume|--session)[ =][\w-]{30}`).MatchString(m.Text)
	})
	eventually(t, "the CLI to end", func() bool { return len(w.panes()) == 0 })
	w.Click(w.ann, closed, "恢复会话")
	w.Wait(sim.Under(topic), isReply, sim.After(closed))
	w.reply(topic, "[[say resumed]]")
	w.answer(topic, "resumed")
	expect(t, "the model has the first message", w.lastRequest().Contains("remember the walrus"), true)
	expect(t, "answers to the first message", w.answers(topic, "last line"), 1)
}
