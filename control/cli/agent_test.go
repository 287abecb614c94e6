package cli

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"botmux/bridge"
	"botmux/control"
	"botmux/control/controltest"
	"botmux/lark"
	"botmux/lark/command"
	"botmux/lark/contacts"
	"botmux/lark/feature/agent"
	"botmux/lark/outbox"
	"botmux/lark/sim"
	"botmux/lark/sim/simtest"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
	"botmux/store/storetest"
)

// agentDesk is the agent's commands for one session, in a topic that Ann opened with Claude. Codex is ours too.
type agentDesk struct {
	*simtest.Feishu
	command.Sessions // only Info, List and Do are there

	t             *testing.T
	db            *store.DB
	home          config.Home
	parts         command.Parts
	claude, codex *sim.App
	ann           *sim.Account
	opener        sim.Message

	mu   sync.Mutex
	info session.Info
	sent []string // as noted for the session
}

func (d *agentDesk) Info(id string) (session.Info, error) {
	d.mu.Lock()
	defer d.mu.Unlock()
	if id != d.info.ID {
		return session.Info{}, session.ErrNotFound
	}
	return d.info, nil
}

func (d *agentDesk) List() ([]session.Info, error) {
	info, err := d.Info("s1")
	return []session.Info{info}, err
}

func (d *agentDesk) Do(_ context.Context, _ string, command session.Command) error {
	d.mu.Lock()
	defer d.mu.Unlock()
	d.sent = append(d.sent, command.(session.Sent).Text)
	return nil
}

func (d *agentDesk) change(fn func()) {
	d.mu.Lock()
	defer d.mu.Unlock()
	fn()
}

func newAgentDesk(t *testing.T) *agentDesk {
	t.Parallel()
	d := &agentDesk{Feishu: simtest.Start(t), t: t, db: storetest.Open(t)}
	d.claude, d.codex, d.ann = d.AddApp("Claude"), d.AddApp("Codex"), d.AddUser("Ann")
	chat := d.AddChat("Dev", sim.TopicGroup, d.ann, d.claude, d.codex)
	d.Send(sim.Draft{From: d.ann, Chat: chat, Content: sim.Text("earlier"), At: time.Now().Add(-time.Minute)})
	d.opener = d.Say(d.ann, chat, "@Claude fix it")
	d.info = session.Info{ID: "s1", Status: session.Working, PID: os.Getppid()}
	d.info.Asked = bridge.Origin{Ref: d.opener.ID, Sender: bridge.Sender{ID: d.ann.OpenID(d.claude), Name: "Ann"}}

	clients, bots := map[string]*lark.Client{}, &config.Config{}
	for _, app := range []*sim.App{d.claude, d.codex} {
		clients[app.AppID] = lark.NewClient(lark.Config{AppID: app.AppID, Secret: app.Secret, BaseURL: d.URL})
		bots.Bots = append(bots.Bots, config.Bot{AppID: app.AppID})
		d.update(func(tx *store.Tx) error {
			return contacts.SetSelf(tx, app.AppID, lark.Person{ID: app.OpenID(app), Name: app.Name})
		})
	}
	d.moveTo(outbox.Place{Chat: chat.ID, Root: d.opener.ID})
	out := outbox.New(outbox.Config{DB: d.db, Bot: func(app string) (outbox.Bot, bool) { return outbox.Bot{Client: clients[app]}, true }})
	done := make(chan error)
	go func() { done <- out.Run(t.Context()) }()
	t.Cleanup(func() {
		if err := <-done; err != nil {
			t.Error(err)
		}
	})
	apps := &contacts.Apps{}
	apps.Set(map[string]*contacts.App{d.claude.AppID: {Client: clients[d.claude.AppID]}, d.codex.AppID: {Client: clients[d.codex.AppID]}})
	d.parts = agent.Feature.New(command.Env{Home: config.Home{Dir: t.TempDir()}, DB: d.db, Outbox: out, Sessions: d, Bots: config.NewLive(bots), Apps: apps})
	d.home, _ = controltest.Serve(t, func(mux *control.Mux) { mux.Add(d.parts.Routes...) })
	return d
}

func (d *agentDesk) update(fn func(*store.Tx) error) {
	d.t.Helper()
	if err := d.db.Update(fn); err != nil {
		d.t.Fatal(err)
	}
}

func (d *agentDesk) moveTo(place outbox.Place) {
	place.App = d.claude.AppID
	d.update(func(tx *store.Tx) error { return topic.Bind(tx, "s1", place) })
}

type agentOutcome struct {
	status         int
	stdout, stderr string
}

// run runs botmux inside the session. Leading arguments of the form BOTMUX_X=y set variables.
func (d *agentDesk) run(ctx context.Context, stdin string, args ...string) agentOutcome {
	var stdout, stderr strings.Builder
	app := &App{Stdin: strings.NewReader(stdin), Stdout: &stdout, Stderr: &stderr, Environ: []string{"BOTMUX_HOME=" + d.home.Dir, "BOTMUX_SESSION_ID=s1"}}
	for strings.HasPrefix(args[0], "BOTMUX_") {
		app.Environ, args = append(app.Environ, args[0]), args[1:]
	}
	return agentOutcome{Main(ctx, app, args), stdout.String(), stderr.String()}
}

func agentJSON[T any](d *agentDesk, args ...string) (result T) {
	d.t.Helper()
	if got := d.run(d.t.Context(), "", args...); got.status != 0 || json.Unmarshal([]byte(got.stdout), &result) != nil {
		d.t.Fatalf("%q: %+v\n%s", args, got, d.Dump())
	}
	return result
}

func (d *agentDesk) send(args ...string) sim.Message {
	d.t.Helper()
	sent, _ := d.Message(agentJSON[agent.SendResult](d, append([]string{"send"}, args...)...).MessageID)
	return sent
}

func (d *agentDesk) file(name string, data []byte) string {
	path := filepath.Join(d.t.TempDir(), name)
	if err := os.WriteFile(path, data, 0o600); err != nil {
		d.t.Fatal(err)
	}
	return path
}

func TestSendSaysPlainlyThatItSucceededAndTellsTheSession(t *testing.T) {
	d := newAgentDesk(t)
	got := d.run(t.Context(), "", "send", "on", "it")
	sent := d.Wait(sim.Under(d.opener), sim.OfType("text"), sim.Containing("on it"), sim.Mentioning(d.ann))
	want := fmt.Sprintf(`{"success":true,"messageId":%q,"sessionId":"s1","quotedMessageId":null,"mentioned":[]}`+"\n", sent.ID)
	if got.status != 0 || got.stdout != want || !strings.Contains(got.stderr, "Do not send it again") {
		t.Errorf("got %+v", got)
	}
	if top := d.send("--top-level", "news"); top.RootID != "" || len(top.Mentions) > 0 {
		t.Errorf("got %v", top)
	}
	if d.change(func() {}); !slices.Equal(d.sent, []string{"on it"}) {
		t.Errorf("the session was told of %q", d.sent)
	}
}

func TestSendTakesItsTextFromAFileArgumentsOrStdin(t *testing.T) {
	d := newAgentDesk(t)
	if sent := d.send("ignored", "--content-file="+d.file("a.md", []byte("# 标题"))); sent.Card == nil || !strings.Contains(sent.Text, "标题") {
		t.Errorf("got %v", sent)
	}
	if sent := d.send("- one\n- two", "--text", "--no-mention"); sent.Text != "- one\n- two" {
		t.Errorf("got %v", sent)
	}
	d.run(t.Context(), "from\nstdin\n", "send", "--card")
	d.Wait(sim.OfType("interactive"), sim.Containing("from\nstdin"))
}

func TestSendUploadsImagesAndFiles(t *testing.T) {
	d := newAgentDesk(t)
	var picture bytes.Buffer
	if err := png.Encode(&picture, image.NewGray(image.Rect(0, 0, 2, 2))); err != nil {
		t.Fatal(err)
	}
	shot, svg := d.file("a,b.png", picture.Bytes()), d.file("c.svg", []byte("<svg/>"))
	sent := d.send("--image", svg, "--images", shot, "--image", shot, "--file", d.file("报告 v2.pdf", []byte("%PDF")), "see ![it](img:1) here")
	if len(sent.Resources) != 2 || !strings.Contains(sent.Text, "see ![it](img_") {
		t.Errorf("got %v", sent)
	}
	files := d.Messages(sim.Under(d.opener), sim.OfType("file"))
	if len(files) != 2 || files[0].Resources[0].Name != "报告 v2.pdf" || files[1].Resources[0].Name != "c.svg" {
		t.Error(d.Dump())
	}
}

func TestAgentCommandsRefuseBadInputAndSendNothing(t *testing.T) {
	d := newAgentDesk(t)
	d.change(func() { d.info.Asked = bridge.Origin{} })
	for _, c := range []struct {
		args   []string
		status int
		says   string
	}{
		{[]string{"send"}, 1, "nothing to send"},
		{[]string{"send", "x", "--file", "/no/such"}, 1, "/no/such"},
		{[]string{"send", "x", "--file", t.TempDir()}, 1, "not a regular file"},
		{[]string{"send", "x", "--image", d.file("empty", nil)}, 1, "is empty"},
		{[]string{"send", strings.Repeat("x", session.MaxText+1)}, 1, "256 KB"},
		{[]string{"send", "x", "--mention", "all"}, 1, "not an open_id"},
		{[]string{"send", "x", "--mention", d.codex.OpenID(d.codex)}, 1, "/introduce"},
		{[]string{"send", "**x**", "--mention", d.ann.OpenID(d.codex)}, 1, "/introduce"},
		{[]string{"send", "x", "--chat-id", "ann@example.com"}, 1, "oc_"},
		{[]string{"send", "x", "--session-id", "other"}, 1, "session other"},
		{[]string{"send", "x", "--mention-back"}, 2, "no known sender"},
		{[]string{"send", "x", "--mention-back", "--no-mention"}, 2, "cannot go with"},
		{[]string{"BOTMUX_REQUIRE_MENTION_DECISION=true", "send", "x"}, 2, "choose one"},
		{[]string{"BOTMUX_WORKFLOW=1", "send", "x"}, 2, "workflow"},
		{[]string{"BOTMUX_WORKFLOW=1", "ask", "--options=a,b", "x"}, 2, "workflow"},
		{[]string{"ask", "--options=a", "x"}, 1, "--options"},
		{[]string{"ask", "--options=a,b", "--timeout=0", "x"}, 1, "--timeout"},
		{[]string{"BOTMUX_SESSION_ID=", "BOTMUX_HOME=" + t.TempDir(), "ask", "--options=a,b", "x"}, 3, "not running"},
		{[]string{"history", "--limit=1001"}, 1, "1000"},
		{[]string{"quoted", "../x"}, 1, "om_"},
	} {
		if got := d.run(t.Context(), "", c.args...); got.status != c.status || got.stdout != "" || !strings.Contains(got.stderr, c.says) {
			t.Errorf("%.80q: %+v", c.args, got)
		}
	}
	if len(d.Messages(sim.FromBot)) > 0 {
		t.Error(d.Dump())
	}
}

func TestSendHandsWorkToABotWithARealMentionInANewTextMessage(t *testing.T) {
	d := newAgentDesk(t)
	mentionsCodex := func(m sim.Message) bool {
		return m.Type == "text" && slices.Equal(m.Mentions, []*sim.Account{d.codex.Account})
	}
	for _, args := range [][]string{{"@Codex review **this**"}, {"review **this**", "--mention", d.codex.OpenID(d.claude)}} {
		if sent := d.send(args...); !mentionsCodex(sent) {
			t.Errorf("%q: %v", args, sent)
		}
	}
	d.change(func() { d.info.Asked.Sender = bridge.Sender{ID: d.codex.OpenID(d.claude), Bot: true} })
	if sent := d.send("done", "--mention-back"); !mentionsCodex(sent) {
		t.Errorf("got %v", sent)
	}
	for _, args := range [][]string{{"thanks"}, {"`@Codex`"}, {"@Codex", "--no-mention"}} {
		if sent := d.send(args...); len(sent.Mentions) > 0 {
			t.Errorf("%q: %v", args, sent)
		}
	}
}

func TestABotsIDIsNeverGuessed(t *testing.T) {
	d := newAgentDesk(t)
	outsider := d.AddApp("Alerts")
	d.Join(d.opener.Chat, outsider, d.ann)
	describe := func(roster agent.Roster) (lines []string) {
		for _, b := range roster.Bots {
			lines = append(lines, strings.Join([]string{b.Name, b.OpenID, b.AppID, b.Source, b.MentionSource}, " "))
		}
		return lines
	}
	self := "Claude " + d.claude.OpenID(d.claude) + " " + d.claude.AppID + " configured self"
	want := []string{self, "Codex " + d.codex.OpenID(d.claude) + " " + d.codex.AppID + " configured cross-ref", "Alerts " + outsider.OpenID(d.claude) + "  introduce observed"}
	if got := agentJSON[agent.Roster](d, "bots", "list"); !slices.Equal(describe(got), want) || got.ChatID != d.opener.Chat.ID || got.Total != 3 {
		t.Errorf("got %q", describe(got))
	}

	d.Join(d.opener.Chat, d.AddApp("Codex"), d.ann)
	if got := d.run(t.Context(), "", "send", "@Codex hi"); got.status != 1 || !strings.Contains(got.stderr, "several bots") {
		t.Errorf("with a namesake: %+v", got)
	}

	d.Revoke(d.claude, sim.ScopeMembersRead)
	want = []string{self, "Codex  " + d.codex.AppID + " configured fallback"}
	if got := agentJSON[agent.Roster](d, "bots"); !slices.Equal(describe(got), want) || got.ChatID != "" || got.Note == "" {
		t.Errorf("without the scope: %+v", got)
	}
	if got := d.run(t.Context(), "", "send", "@Codex hi"); got.status != 1 || !strings.Contains(got.stderr, "/introduce") {
		t.Errorf("without the scope: %+v", got)
	}
}

func TestSendFindsItsSessionAndPlaceAtTheTimeOfTheCall(t *testing.T) {
	d := newAgentDesk(t)
	group := d.AddChat("Ops", sim.Group, d.ann, d.claude)
	asked := d.Say(d.ann, group, "and here?")
	d.moveTo(outbox.Place{Chat: group.ID})
	d.change(func() { d.info.Asked.Ref = asked.ID })

	got := agentJSON[agent.SendResult](d, "BOTMUX_SESSION_ID=", "send", "found by my parent process")
	if sent := d.Wait(sim.In(group), sim.FromBot); sent.ParentID != asked.ID || got.Quoted == nil || *got.Quoted != asked.ID {
		t.Errorf("got %+v, %v", got, sent)
	}
	if sent := d.send("--no-quote", "x"); sent.ParentID != "" {
		t.Errorf("got %v", sent)
	}
	if sent := d.send("--top-level", "--chat-id", d.opener.Chat.ID, "x"); sent.Chat != d.opener.Chat {
		t.Errorf("got %v", sent)
	}
	if got := d.run(t.Context(), "", "history", "--scope=ambient"); got.status != 1 || !strings.Contains(got.stderr, "needs a topic") {
		t.Errorf("got %+v", got)
	}
}

func TestHistoryKeepsTheNewestAndListsThemOldestFirst(t *testing.T) {
	d := newAgentDesk(t)
	for i := range 60 {
		d.Reply(d.ann, d.opener, fmt.Sprint("m", i))
	}
	d.send("a **card** of ours", "--no-mention")
	got := agentJSON[agent.History](d, "history", "--limit", "55")
	last := got.Messages[len(got.Messages)-1]
	if got.Total != 55 || got.Scope != "thread" || got.RootMessageID != d.opener.ID || got.Messages[0].Content != "m6" ||
		!strings.Contains(last.Content, "a **card** of ours") || last.SenderType != "app" || len(d.Calls(sim.List, sim.Get)) != 2 {
		t.Errorf("got %+v", got)
	}
	got = agentJSON[agent.History](d, "history", "--scope", "ambient")
	if got.Total != 1 || got.Messages[0].Content != "earlier" || got.Ambient.ExcludeRoot != d.opener.ID {
		t.Errorf("got %+v", got)
	}
}

func TestQuotedListsResourcesWithoutDownloadingThem(t *testing.T) {
	d := newAgentDesk(t)
	log := d.Send(sim.Draft{From: d.ann, Chat: d.opener.Chat, Content: sim.Captioned("the log", sim.NewFile("app.log", []byte("x")))})
	got := agentJSON[agent.Quoted](d, "quoted", log.ID)
	if !strings.Contains(got.Content, "the log") || got.SenderID != d.ann.OpenID(d.claude) || len(got.Resources) != 1 ||
		got.Resources[0].Name != "app.log" || len(d.Calls(sim.Download)) > 0 {
		t.Errorf("got %+v", got)
	}
}

// ask starts `botmux ask`, and returns its card and the way to wait for its end.
func (d *agentDesk) ask(ctx context.Context, question string, flags ...string) (sim.Message, <-chan agentOutcome) {
	outcome := make(chan agentOutcome, 1)
	go func() {
		outcome <- d.run(ctx, "", append([]string{"ask", "buttons", "--options", "red, blue", question}, flags...)...)
	}()
	return d.Wait(sim.Under(d.opener), sim.Containing(question)), outcome
}

func (d *agentDesk) click(by *sim.Account, asked sim.Message, label string, form map[string][]string) error {
	button, _ := asked.Card.Button(label)
	call := &command.Call{Bot: config.Bot{AppID: d.claude.AppID}, Sender: lark.Person{ID: by.OpenID(d.claude)}, Click: lark.Click{Form: form}}
	value, err := json.Marshal(button.Value)
	err = errors.Join(err, json.Unmarshal(value, &call.Action))
	_, refusal := d.parts.Buttons[0].Run(d.t.Context(), call)
	return errors.Join(err, refusal)
}

func TestAskPrintsTheFirstAnswer(t *testing.T) {
	d := newAgentDesk(t)
	asked, outcome := d.ask(t.Context(), "Colour?")
	if first, second := d.click(d.ann, asked, "blue", nil), d.click(d.ann, asked, "red", nil); first != nil || second == nil {
		t.Errorf("the clicks gave %v and %v", first, second)
	}
	if got := <-outcome; got.status != 0 || got.stdout != "blue\n" {
		t.Errorf("got %+v", got)
	}
	d.Wait(sim.Is(asked), sim.Containing("→ blue"), sim.Not(sim.WithButton("red")))

	bob := d.AddUser("Bob")
	asked, outcome = d.ask(t.Context(), "Shade?", "--json", "--approver", bob.OpenID(d.claude))
	typed := map[string][]string{"text_0": {"teal"}}
	if other, named := d.click(d.ann, asked, "提交", typed), d.click(bob, asked, "提交", typed); other == nil || named != nil {
		t.Errorf("the clicks gave %v and %v", other, named)
	}
	want := `{"selected":null,"answers":[[]],"by":"` + bob.OpenID(d.claude) + `","comment":"teal","timedOut":false}`
	if got := <-outcome; strings.Join(strings.Fields(got.stdout), "") != want {
		t.Errorf("got %+v", got)
	}
}

func TestAskClosesItsCardWhenTimeIsUpOrItsCallerLeaves(t *testing.T) {
	d := newAgentDesk(t)
	asked, outcome := d.ask(t.Context(), "Quick?", "--timeout=0.05", "--json")
	if got := <-outcome; got.status != 124 || !strings.Contains(got.stdout, `"timedOut": true`) {
		t.Errorf("got %+v", got)
	}
	d.Wait(sim.Is(asked), sim.Containing("已结束"))

	ctx, leave := context.WithCancel(t.Context())
	asked, outcome = d.ask(ctx, "Slow?")
	leave()
	<-outcome
	d.Wait(sim.Is(asked), sim.Containing("已结束"))
	if d.click(d.ann, asked, "red", nil) == nil {
		t.Error("a click that nobody hears was taken")
	}
}
