package e2e

import (
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"botmux/lark/sim"
	"botmux/terminal/testtool"
)

const greeting = `package main

import "fmt"

/* Greets whoever is named,
   and says how often. */
func greet(name string, times int) {
	for i := 0; i < times; i++ {
		fmt.Println("你好，世界", name) // one line for each
	}
}
`

// commitAll makes dir a repository whose one commit has all its files, in one pack as a clone has them.
func commitAll(t testing.TB, dir string) {
	testtool.Need(t, "git")
	cmd := exec.Command("sh", "-ec", `git init -qb main; git config user.name Ann; git config user.email ann@example.com
		git -c core.bigFileThreshold=1 add -A; git -c gc.auto=0 -c maintenance.auto=false commit -qm first`)
	cmd.Dir, cmd.Env = dir, append(os.Environ(), "GIT_CONFIG_GLOBAL="+os.DevNull)
	if out, err := cmd.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
}

// diffLinks has the agent change a repository, and returns the read-only link and the comment link of its diff.
func (w *world) diffLinks() (topic sim.Message, read, write string) {
	must(w.t, os.WriteFile(filepath.Join(w.work, "main.go"), []byte(greeting), 0o644))
	must(w.t, os.WriteFile(filepath.Join(w.work, "old.txt"), []byte("moves\n"), 0o644))
	edited := strings.NewReplacer("times", "count", "世界", "朋友", "one line for each", "<img src=x onerror=alert(1)> "+strings.Repeat("long ", 20)).Replace(greeting)
	must(w.t, os.WriteFile(filepath.Join(w.home, "edited"), []byte(edited), 0o644))
	commitAll(w.t, w.work)
	topic = w.start().open(`[[run cp $BOTMUX_HOME/edited main.go; mv old.txt 新名字.txt; printf '\0' >logo.png; seq 4000 >rows.txt]]`)
	w.Click(w.ann, w.Wait(sim.Under(topic), isTurnCard, sim.Containing("4 个文件 +4003 −3")), "查看改动")
	shown := w.Wait(sim.Under(topic), sim.WithButton("获取评论链接"))
	w.Click(w.ann, shown, "获取评论链接")
	private := w.Wait(sim.Not(sim.In(w.group)), sim.WithButton("打开并评论"))
	return topic, buttonURL(w.t, shown, "在网页中查看（本机）"), buttonURL(w.t, private, "打开并评论")
}

func TestOnlyAnOperatorsBrowserCommentsOnADiff(t *testing.T) {
	t.Parallel()
	w := newWorld(t)
	topic, read, write := w.diffLinks()
	jar, err := cookiejar.New(nil)
	must(t, err)
	anns, others := &http.Client{Jar: jar}, &http.Client{}
	visit := func(client *http.Client, link, part, body string) string {
		method := map[bool]string{true: http.MethodGet, false: http.MethodPost}[body == ""]
		request, err := http.NewRequestWithContext(t.Context(), method, strings.Replace(link, "/?", "/"+part+"?", 1), strings.NewReader(body))
		must(t, err)
		response, err := client.Do(request)
		must(t, err)
		defer response.Body.Close()
		text, err := io.ReadAll(response.Body)
		must(t, err)
		return fmt.Sprint(response.StatusCode, " ", string(text))
	}
	const comments = `{"id":"1","comments":[{"path":"main.go","line":{"new":7,"text":"func greet"},"text":"[[say renamed]]"}]}`
	expectIn(t, visit(others, read, "files", ""), "新名字.txt")
	expectIn(t, visit(others, read+"x", "files", ""), "403 ")
	expectIn(t, visit(others, read, "comments", comments), "Only operators")
	expectIn(t, visit(anns, write, "comments", comments), "403 ") // not before the link is spent
	expectIn(t, visit(anns, write, "access", "{}"), `"write"`)
	expectIn(t, visit(others, write, "comments", comments), "403 ")
	for _, link := range []string{read, write} {
		expectIn(t, visit(anns, strings.Replace(link, "/diff/?", "/access?", 1), "", ""), "403 ") // neither opens the terminal
		expectIn(t, visit(anns, link, "comments", comments), "200 ")
	}
	w.answer(topic, "对改动的评论（1 条）")
	w.Wait(sim.Under(topic), isReply, sim.Containing("renamed"), sim.Mentioning(w.ann))
	w.reply(topic, "[[say after]]")
	w.answer(topic, "after")
	expect(t, "prompts with the comment", w.submissions("main.go:7"), 1)

	w.reply(topic, "/close")
	eventually(t, "the link to end", func() bool { return strings.Contains(visit(anns, read, "files", ""), "The session is closed") })
}

func TestTheDiffPageOnAPhone(t *testing.T) {
	testtool.Full(t)
	w := newWorld(t)
	topic, read, write := w.diffLinks()
	b := newBrowser(t)
	b.open(read)
	b.see(".added mark", "count")
	b.screenshot("diff-desktop")
	b.phone()
	b.see(".removed mark", "世界")
	b.see(".keyword", "func")
	b.see("code .comment", "and says how often")
	b.see(".added", "<img src=x")
	b.see(".file", "old.txt → 新名字.txt")
	b.see(".badge", "二进制")
	expect(t, "marks on unchanged words", b.count("mark", "你好")+b.count("mark", "greet"), 0)
	expect(t, "buttons to send, for a reader", b.count("footer button", ""), 0)
	b.fitsWidth()
	b.click("summary", "rows.txt")
	b.see(".remark", "没有显示完")

	b.open(write)
	b.click(".claim button", "")
	b.click(".added", "func greet")
	b.insert("[[say 改好了]]")
	b.open(read) // the draft outlasts a reload, and the browser may now comment through either link
	b.see("footer", "1 条评论")
	b.screenshot("diff-phone")
	b.fitsWidth()
	b.click("footer button", "")
	b.see(".toast", "已发给智能体")
	w.Wait(sim.Under(topic), sim.Containing("改好了"), sim.Mentioning(w.ann))
	expectIn(t, w.lastRequest().Prompt, "main.go:7")
}

func TestClaudeCodesEditsAreUndoneAndCommitted(t *testing.T) {
	testtool.Full(t)
	withRealCLI(t, "claude-code", "claude", func(t *testing.T, w *world) {
		file := filepath.Join(w.work, "main.go")
		must(t, os.WriteFile(file, []byte(greeting), 0o644))
		commitAll(t, w.work)
		holds := func() string {
			content, err := os.ReadFile(file)
			must(t, err)
			return string(content)
		}
		topic := w.start().open(fmt.Sprintf(`[[tool Read {"file_path":%[1]q}]] [[tool Edit {"file_path":%[1]q,"old_string":"世界","new_string":"朋友"}]] `+
			`[[run echo note >notes.txt]] [[say edited]]`, file))
		w.answer(topic, "edited")
		w.reply(topic, "/undo") // at once, though the turn's end may not be on record yet
		w.Wait(sim.Under(topic), sim.Titled("已撤销第 1 轮"))
		w.Wait(sim.Under(topic), isTurnCard, sim.Containing("2 个文件 +2 −1"))
		expect(t, "the file", holds(), greeting)

		// A person saves the very file that the agent has edited, while the turn goes on.
		w.reply(topic, "[[run echo // agent >>main.go]] [[wait save]] [[say second]]")
		w.reach("save")
		expect(t, "the agent was told of the undo", w.lastRequest().Contains("undid the file changes of turn 1"), true)
		eventually(t, "the file system's clock to pass the step's end", func() bool {
			must(t, os.WriteFile(file, []byte(strings.TrimSuffix(holds(), "// person\n")+"// person\n"), 0o644))
			info, err := os.Stat(file)
			must(t, err)
			return info.ModTime().Sub(w.lastRequest().At).Milliseconds() > 100
		})
		w.model.Release("save")
		w.answer(topic, "second")
		w.reply(topic, "/undo")
		w.Wait(sim.Under(topic), sim.Titled("撤销第 2 轮？"))
		w.reply(topic, "/commit")
		w.Wait(sim.Under(topic), sim.Titled("已提交"))
	})
}
