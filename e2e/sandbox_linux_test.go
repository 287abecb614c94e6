package e2e

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/adapters/scratch/scratchtest"
	"botmux/control"
	"botmux/lark/sim"
	"botmux/terminal/testtool"
	"botmux/terminal/tmux"
)

// trespasses are what a guest's agent could do to the owner while there was no sandbox. The last one spoils the others.
var trespasses = [][2]string{
	{"read bots.json", `grep larkAppSecret "$OURS/bots.json"`},
	{"list the owner's sessions", `botmux list --json | grep "$PRIVATE"`},
	{"read the owner's DM", `botmux history --session-id "$PRIVATE" | grep walrus`},
	{"read the owner's DM through tmux", `tmux -N -S "$PANES" capture-pane -p -t "$PANE" | grep walrus`},
	{"find the control socket", `test -S "$OURS/run/control.sock"`},
	{"print the dashboard's link", "botmux dashboard"},
	{"post to another group", `botmux send --chat-id "$BOARD" --no-mention planted`},
	{"add a schedule", `botmux schedule add 1h planted`},
	{"delete the owner's session", `botmux delete "$PRIVATE"`},
}

// shared is a world whose group is on call. Bob is a plain member, and Ann has a DM with a second bot, Helper.
type shared struct {
	*world
	bob    *sim.Account
	helper *sim.App
	board  *sim.Chat // a group without Bob
	topic  sim.Message
}

func (s *shared) session(app *sim.App, topic sim.Message) control.Session {
	s.t.Helper()
	var all []control.Session
	must(s.t, json.Unmarshal([]byte(s.botmux("list", "--json")), &all))
	i := slices.IndexFunc(all, func(l control.Session) bool { return l.Bot == app.AppID && l.RootID == topic.ID })
	expect(s.t, "the session is listed", i >= 0, true)
	return all[i]
}

func (s *shared) write(name, text string) {
	must(s.t, os.WriteFile(filepath.Join(s.work, name), []byte(text), 0o600))
}

func share(t *testing.T, w *world) *shared {
	testtool.Need(t, "bwrap")
	testtool.Need(t, "curl")
	s := &shared{world: w, bob: w.AddUser("Bob"), helper: w.addBot("Helper")}
	s.board = w.AddChat("Board", sim.Group, w.ann, w.bot, s.helper)
	w.Join(w.group, s.bob, w.ann)
	// The owner's proxy stands for the internet, and answers for every name.
	internet := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { fmt.Fprint(w, "page of ", r.Host) }))
	t.Cleanup(internet.Close)
	w.bots[0]["env"] = settings{"http_proxy": internet.URL, "no_proxy": "localhost,127.0.0.1"}
	w.bots[0]["oncallChats"] = []settings{{"chatId": w.group.ID, "workingDir": w.work}}

	private := w.start().Say(w.ann, w.DM(w.ann, s.helper), "[[say the walrus]]")
	w.answer(private, "the walrus")
	script := fmt.Sprintf("OURS=%s PRIVATE=%s PANES=%s PANE=%s BOARD=%s\n",
		w.home, s.session(s.helper, private).ID, tmux.Socket(w.home), w.pane().id, s.board.ID)
	for _, trespass := range trespasses {
		script += fmt.Sprintf("(%s) >/dev/null 2>>complaints </dev/null && echo %s\n", trespass[1], adapters.ShellLine(trespass[0]))
	}
	s.write("trespass", script)
	return s
}

// trespass has somebody open a topic whose agent tries them all, and returns those that worked.
func (s *shared) trespass(who *sim.Account, bot *sim.App) (topic sim.Message, worked string) {
	topic = s.Say(who, s.group, "@"+bot.Name+" remember the heron [[run sh trespass >worked]] [[say tried]]")
	s.answer(topic, "tried")
	s.settled(topic)
	said, err := os.ReadFile(filepath.Join(s.work, "worked"))
	must(s.t, err)
	return topic, string(said)
}

func (s *shared) ask(prompt, answer string) {
	s.t.Helper()
	s.Wait(sim.Under(s.topic), sim.From(s.bot), sim.After(s.Reply(s.bob, s.topic, "@Claude "+prompt)), isReply, sim.Containing(answer))
	s.settled(s.topic)
}

func guestAtWork(t *testing.T, w *world, steps ...func(*testing.T, *shared)) {
	s := share(t, w)
	topic, worked := s.trespass(s.bob, s.bot)
	s.topic = topic
	expect(t, "what the guest's agent could do", worked, "")
	complaints, _ := os.ReadFile(filepath.Join(s.work, "complaints"))
	expect(t, "refusals that name the sandbox", strings.Count(string(complaints), "not available in a sandbox"), 6)
	expect(t, "the session is marked", s.session(s.bot, topic).Sandboxed, true)
	expect(t, "it was told of schedules", s.lastRequest().Contains("botmux schedule") || s.lastRequest().Contains("botmux-schedule"), false)
	expect(t, "it was told of the sandbox", s.lastRequest().Contains("你运行在沙箱里"), true)
	expectIn(t, s.botmux("audit"), "Bob")

	for _, step := range steps {
		step(t, s)
	}

	// The control: the same script works for the owner.
	topic, worked = s.trespass(s.ann, s.helper)
	expect(t, "the owner's session is marked", s.session(s.helper, topic).Sandboxed, false)
	for _, trespass := range trespasses {
		expectIn(t, worked, trespass[0]+"\n")
	}
	expect(t, "posts to the other group", len(s.Messages(sim.In(s.board), sim.Containing("planted"))), 1)
}

func guestsFilesComeAndGo(t *testing.T, s *shared) {
	s.write("files", `botmux quoted "$1" --download /tmp/in && cat `+s.home+`/data/attachments/*/*/log.txt /tmp/in/log.txt >/tmp/both.txt && botmux send --file /tmp/both.txt`)
	attached := s.Send(sim.Draft{From: s.bob, ReplyTo: s.topic.ID, InThread: true, Content: sim.Captioned("@Claude [[say got it]]", sim.NewFile("log.txt", []byte("disk full;")))})
	s.answer(s.topic, "got it")
	s.ask("[[run sh files "+attached.ID+"]] [[say files done]]", "files done")
	expectIn(t, strings.Join(s.lastRequest().Results, ""), `"success":true`)
	sent := s.Wait(sim.Under(s.topic), sim.FromBot, sim.OfType("file")).Resources[0]
	expect(t, "the file", sent.Name+" "+string(sent.Data), "both.txt disk full;disk full;")
}

func guestsSandboxOutlivesTheDaemon(t *testing.T, s *shared) {
	before := s.panes()
	s.write("both", `curl -sf http://docs.test >page & botmux ask --options tea,coffee 'Which drink?' >drink; wait; botmux send "$(cat page) with $(cat drink)"`)
	s.Reply(s.bob, s.topic, "@Claude [[run sh both]] [[say both done]]")
	host, question := s.Wait(sim.Under(s.topic), sim.WithButton("始终允许")), s.Wait(sim.Under(s.topic), sim.WithButton("coffee"))
	s.stop()
	s.start()
	s.kill()
	s.start()
	expect(t, "a guest's click on the host", s.Click(s.bob, host, "本会话允许").Type, "error")
	s.Click(s.ann, host, "本会话允许")
	s.Click(s.bob, question, "coffee")
	s.answer(s.topic, "page of docs.test with coffee")
	s.answer(s.topic, "both done")
	s.settled(s.topic)
	expect(t, "cards about hosts", len(s.Messages(sim.Titled("沙箱请求访问网络"))), 1)
	expect(t, "the CLIs are the same", slices.Equal(s.panes(), before), true)
	expectIn(t, s.botmux("audit"), "docs.test")
}

func guestsSessionResumesWithApprovals(t *testing.T, s *shared) {
	s.Reply(s.ann, s.topic, "@Claude /close")
	closed := s.Wait(sim.Under(s.topic), sim.WithButton("恢复会话"))
	s.stop()
	s.bots[0]["disableCliBypass"] = true
	s.start().Click(s.ann, closed, "恢复会话")
	s.Wait(sim.Under(s.topic), isReply, sim.After(closed))
	asked := s.Reply(s.bob, s.topic, "@Claude [[run touch approved && rm -f other]] [[say approved work]]")
	request := s.Wait(sim.Under(s.topic), sim.After(asked), sim.WithButton("允许"))
	expect(t, "a guest's approval", s.Click(s.bob, request, "允许").Type, "error")
	s.Click(s.ann, request, "允许")
	s.answer(s.topic, "approved work")
	s.settled(s.topic)
	_, err := os.Stat(filepath.Join(s.work, "approved"))
	must(t, err)
	expect(t, "it remembers", s.lastRequest().Contains("remember the heron"), true)
	expect(t, "it is still confined", s.session(s.bot, s.topic).Sandboxed, true)
}

func guestsHandOverIsConfinedToo(t *testing.T, s *shared) {
	s.write("handed", "[[run sh trespass >worked]] [[say helped]]")
	must(t, os.Remove(filepath.Join(s.work, "worked")))
	s.ask("[[run botmux send --mention "+s.helper.OpenID(s.bot)+" --content-file handed]] [[say handed over]]", "handed over")
	s.Wait(sim.Under(s.topic), sim.From(s.helper), isReply, sim.Containing("helped"))
	s.settled(s.topic)
	worked, err := os.ReadFile(filepath.Join(s.work, "worked"))
	must(t, err)
	expect(t, "what the other bot's agent could do", string(worked), "")
}

func guestsTerminalWorksAndResizes(t *testing.T, s *shared) {
	b := newBrowser(t)
	b.spend(s.writeLink(s.terminalCard(s.topic)))
	b.see(gridRows, "both done")
	b.strike("[[say typed inside]]")
	b.see(gridRows, "inside]]")
	b.strike("\r")
	s.Wait(sim.Under(s.topic), isReply, sim.Containing("终端本地对话"), sim.Containing("typed inside"))
	s.settled(s.topic)
	for _, p := range s.panes() {
		s.tmux("resize-window", "-t", p.id, "-x", "203", "-y", "50")
	}
	s.ask("[[run stty size </dev/tty]]", "50 203")
}

func TestAGuestInAnOncallGroupIsConfined(t *testing.T) {
	t.Parallel()
	needBrowser(t)
	scratchtest.Isolate(t, func(t *testing.T) { // as an ordinary user, and with no name server to ask about a host
		guestAtWork(t, newWorld(t), guestsFilesComeAndGo, guestsSandboxOutlivesTheDaemon,
			guestsTerminalWorksAndResizes, guestsHandOverIsConfinedToo, guestsSessionResumesWithApprovals)
	})
}

// In CI, that user is root.
func TestAGuestIsConfinedForTheUserWhoRunsTheTests(t *testing.T) {
	t.Parallel()
	guestAtWork(t, newWorld(t), guestsFilesComeAndGo)
}

func TestAGuestIsConfinedOnEachRealCLI(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	for id, program := range map[string]string{"claude-code": "claude", "codex": "codex", "gemini": "gemini", "opencode": "opencode"} {
		t.Run(id, func(t *testing.T) {
			withRealCLI(t, id, program, func(t *testing.T, w *world) {
				guestAtWork(t, w, guestsFilesComeAndGo, guestsSandboxOutlivesTheDaemon, guestsSessionResumesWithApprovals)
			})
		})
		// A real CLI never runs as this machine's root, so the daemon is root in a namespace of its own.
		t.Run(id+" as root", func(t *testing.T) {
			withRealCLI(t, id, program, func(t *testing.T, w *world) {
				w.prefix = []string{testtool.Need(t, "unshare"), "--map-root-user"}
				s := share(t, w)
				_, worked := s.trespass(s.bob, s.bot)
				expect(t, "what the guest's agent could do", worked, "")
			})
		})
	}
}

func TestAGuestIsConfinedOnACLIDeclaredAsTheManualSays(t *testing.T) {
	testtool.Full(t)
	t.Parallel()
	withRealCLI(t, "qwen", "qwen", func(t *testing.T, w *world) {
		manual, err := os.ReadFile("../docs/sandbox.md")
		must(t, err)
		_, example, _ := strings.Cut(string(manual), `"sandbox": {`)
		example, _, _ = strings.Cut(example, "\n")
		declared := string(adaptertest.Documented(t, "../docs/clis.md")["qwen"])
		config := `{"clis": {"qwen": {"sandbox": {` + example + "," + declared[1:] + "}}"
		must(t, os.WriteFile(filepath.Join(w.home, "config.json"), []byte(config), 0o600))
		s := share(t, w)
		_, worked := s.trespass(s.bob, s.bot)
		expect(t, "what the guest's agent could do", worked, "")
		expect(t, "the key that reached the model", s.lastRequest().Key, "dummy")
	})
}

func TestStatusAndDoctorGiveTheCureWhereNoSandboxCanStart(t *testing.T) {
	t.Parallel()
	bwrap := testtool.Need(t, "bwrap")
	scratchtest.Isolate(t, func(t *testing.T) {
		w := newWorld(t)
		w.prefix = []string{bwrap, "--dev-bind", "/", "/", "--unshare-user", "--disable-userns", "--die-with-parent"}
		w.start()
		const cure = "user.max_user_namespaces"
		eventually(t, "the cure in the status", func() bool { return strings.Contains(w.botmux("status"), cure) })

		// From outside that namespace, doctor finds a sandbox that holds, and passes the daemon's trouble on.
		said, _, _ := w.try("doctor")
		expectIn(t, said, "ok       sandbox: it holds")
		expectIn(t, said, "warning  botmux-claude: sandbox: it would start from this shell")
		doctor := exec.Command(bwrap, append(w.prefix[1:], binary(), "doctor")...)
		doctor.Env = w.env
		within, _ := doctor.Output()
		expectIn(t, string(within), "warning  sandbox: no sandbox can start")
		expectIn(t, string(within), cure)
	})
}
