package daemon

import (
	"context"
	"log/slog"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/control"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/rights"
	"botmux/lark/sim"
	"botmux/lark/sim/simtest"
	"botmux/store"
	"botmux/store/config"
	"botmux/store/storetest"
)

// Who may use a row. The oncall roles act in a bound group, the others in one that is not. The oncall
// owner and the oncall operator are operators; the asker is a grantee whom the row concerns.
const (
	botOwner  = "bot owner"
	operators = botOwner + ", operator, oncall operator, oncall owner"
	concerned = operators + ", asker"
	talkers   = concerned + ", grantee, oncall member, our bot"
	binders   = botOwner + ", operator, oncall owner"
)

// allowed has an entry for every command and button. A stranger and an outside bot are in none.
var allowed = map[string]string{
	"/help": talkers, "/introduce": talkers, "/oncall status": talkers,
	"/stop": concerned, "/screen": concerned, "/status": operators, "/restart": operators, "/close": operators, "/card": operators,
	"/oncall bind": binders, "/oncall unbind": binders, "/grant": botOwner, "/revoke": botOwner,
	"/repo": operators, "/cd": operators, "/adopt": operators, "/schedule": operators,
	"/relay": operators, "/relay --create": operators, "/group": operators,
	"/workflow run": operators, "/workflow cancel": operators, "/workflow list": operators,

	"stop": concerned, "restart": operators, "close": operators, "resume": operators, "get_write_link": operators,
	"key": operators, "decide": operators, "answer": concerned, "ask": concerned,
	"late_message": concerned, "doctor": concerned + ", grantee, oncall member", "grant": botOwner,
	"repo_pick": concerned, "repo_browse": concerned, "relay_browse": operators, "relay_confirm": operators,
	"adopt_select": operators, "disconnect": operators, "takeover": operators,
	"workflow_approve": operators, "workflow_reject": operators, "workflow_cancel": operators,
}

type role struct {
	name string
	who  *sim.Account
	chat *sim.Chat
}

// stage is a wired daemon whose handlers only note that they were reached.
type stage struct {
	*simtest.Feishu
	*daemon
	app   *sim.App
	roles []role
	ran   sync.Map // by row and open_id
}

func newStage(t *testing.T) *stage {
	s := &stage{Feishu: simtest.Start(t)}
	s.Configure(func(r *sim.Rules) { r.DropOffline = true })
	s.app = s.AddApp("Claude")
	ours, outside := s.AddApp("Ours"), s.AddApp("Outside")
	plain, bound := s.AddChat("Plain", sim.TopicGroup, s.app, ours, outside), s.AddChat("Bound", sim.TopicGroup, s.app)
	s.roles = []role{{"our bot", ours.Account, plain}, {"outside bot", outside.Account, plain}}
	id := map[string]string{}
	for _, name := range []string{"stranger", "grantee", "asker", "operator", botOwner, "oncall member", "oncall operator", "oncall owner"} {
		r := role{name, s.AddUser(strings.ReplaceAll(name, " ", "")), plain}
		if strings.HasPrefix(name, "oncall") {
			r.chat = bound
		}
		s.Join(r.chat, r.who, s.app)
		s.roles, id[name] = append(s.roles, r), r.who.OpenID(s.app)
	}
	bot := config.Bot{
		AppID: s.app.AppID, AppSecret: s.app.Secret, LarkBaseURL: s.URL, GlobalGrants: []string{id["grantee"], id["asker"]},
		AllowedUsers: []string{id[botOwner], id["operator"], id["oncall operator"], id["oncall owner"]},
	}
	s.wireUp(t, bot, config.Bot{AppID: ours.AppID, AppSecret: ours.Secret, LarkBaseURL: s.URL})
	if err := s.db.Update(func(tx *store.Tx) error {
		return rights.Bind(tx, bot, bound.ID, "/", lark.Person{ID: id["oncall owner"]})
	}); err != nil {
		t.Fatal(err)
	}
	s.disarm(id["asker"])
	var running sync.WaitGroup
	running.Go(func() { _ = s.bots.Run(t.Context()) })
	t.Cleanup(running.Wait)
	s.WaitOnline(s.app, ours)
	return s
}

func (s *stage) wireUp(t *testing.T, bots ...config.Bot) {
	dir, log := t.TempDir(), slog.New(slog.DiscardHandler)
	home := config.Home{Dir: dir, Env: map[string]string{"HOME": dir, "TMUX_TMPDIR": dir, "WEB_HOST": "127.0.0.1", "BOTMUX_WEB_PROXY_BASE_PORT": "0"}}
	s.daemon = &daemon{
		Options: Options{Home: home}, log: log, db: storetest.Open(t), api: control.NewMux(log),
		config: config.NewLive(&config.Config{}),
	}
	s.adopt(&config.Config{Bots: bots})
	if err := s.wire(t.Context()); err != nil {
		t.Fatal(err)
	}
}

func (s *stage) disarm(asker string) {
	stub := func(name string, run *command.Handler, concerns *func(*command.Call) string) {
		*run = func(_ context.Context, call *command.Call) (texts.Text, error) {
			s.ran.Store(name+call.Sender.ID, true)
			return texts.Text{}, nil
		}
		if *concerns != nil {
			*concerns = func(*command.Call) string { return asker }
		}
	}
	for i := range s.table.Commands {
		c := &s.table.Commands[i]
		stub(c.Name, &c.Run, &c.Concerns)
	}
	for i := range s.table.Buttons {
		b := &s.table.Buttons[i]
		stub(b.Name, &b.Run, &b.Concerns)
	}
}

func (s *stage) try(t *testing.T, r role) {
	for _, command := range s.table.Commands {
		s.Say(r.who, r.chat, "@Claude "+command.Name)
	}
	var buttons []card.Button
	for _, button := range s.table.Buttons {
		buttons = append(buttons, card.Button{Label: button.Name, Action: card.Action{Name: button.Name}})
	}
	client, _ := s.bots.Client(s.app.AppID)
	all := card.Card{Body: []card.Element{card.Buttons(buttons...)}}
	sent, err := client.Send(t.Context(), r.chat.ID, lark.Outgoing{Type: "interactive", Content: all.JSON()})
	if err != nil {
		t.Fatal(err)
	}
	posted, _ := s.Message(sent.ID)
	for _, button := range buttons {
		s.Click(r.who, posted, button.Label)
	}
}

func (s *stage) awaitEmptyInbox(t *testing.T) {
	s.WaitAcked()
	for waiting, deadline := 1, time.Now().Add(s.Timeout); waiting > 0; time.Sleep(10 * time.Millisecond) {
		err := s.db.View(func(tx *store.Tx) error {
			waiting = len(store.Bucket[struct{}]("inbox").Keys(tx, ""))
			return nil
		})
		if err != nil || time.Now().After(deadline) {
			t.Fatalf("%d messages still wait: %v", waiting, err)
		}
	}
}

func TestEveryRoleAgainstEveryCommandAndButton(t *testing.T) {
	s := newStage(t)
	for _, r := range s.roles {
		s.try(t, r)
	}
	s.awaitEmptyInbox(t)
	manual, err := os.ReadFile("../../docs/chat.md")
	if err != nil {
		t.Fatal(err)
	}
	for name, rule := range s.table.Rules() {
		if _, listed := allowed[rule.Name]; !listed {
			t.Errorf("%s has no entry in this test's table", rule.Name)
		}
		if name == rule.Name && strings.HasPrefix(name, "/") && !strings.Contains(string(manual), "`"+name) {
			t.Errorf("%s is not in docs/chat.md", name)
		}
	}
	for row, who := range allowed {
		for _, r := range s.roles {
			_, ran := s.ran.Load(row + r.who.OpenID(s.app))
			if want := slices.Contains(strings.Split(who, ", "), r.name); ran != want {
				t.Errorf("%s by the %s: ran is %v, want %v", row, r.name, ran, want)
			}
		}
	}
}
