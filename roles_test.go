package main

import (
	"context"
	"os"
	"slices"
	"strings"
	"sync"
	"testing"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/lark/command"
	"botmux/lark/feature/featuretest"
	"botmux/lark/rights"
	"botmux/lark/sim"
	"botmux/store"
	"botmux/store/config"
)

// Who may use a row. The oncall roles act in a bound group, the others in one that is not. The oncall
// owner and the oncall operator are operators; the asker is a grantee whom the row concerns.
const (
	botOwner  = "bot owner"
	operators = botOwner + ", operator, oncall operator, oncall owner"
	concerned = operators + ", asker"
	people    = concerned + ", grantee, oncall member" // a bot cannot click
	talkers   = people + ", our bot"
	binders   = botOwner + ", operator, oncall owner"
)

// allowed has an entry for every command and button. A stranger and an outside bot are in none.
var allowed = map[string]string{
	"/help": talkers, "/introduce": talkers, "/oncall status": talkers,
	"/stop": concerned, "/screen": concerned, "/status": operators, "/restart": operators, "/close": operators, "/card": operators,
	"/sessions": talkers, "sessions_browse": people, "/rename": concerned, "drop": concerned, "keep_running": operators,
	"/resume": operators, "/fork": operators, "resume_browse": operators, "resume_pick": operators, "adopt_process": operators,
	"/oncall bind": binders, "/oncall unbind": binders, "/grant": botOwner, "/revoke": botOwner,
	"/sandbox": talkers, "/sandbox on": operators, "/sandbox off": operators, "sandbox_rule": operators,
	"/reply-mode": talkers, "/reply-mode chat-topic": operators, "/reply-mode new-topic": operators, "/reply-mode chat": operators,
	"/reply-mode shared": operators, "/reply-mode topic": operators, "/reply-mode default": operators,
	"/host": operators, "host_pick": operators, "/repo": operators, "/cd": operators, "/adopt": operators, "/schedule": operators,
	"/relay": operators, "/relay --create": operators, "/group": operators, "/role": operators,
	"/workflow run": operators, "/workflow cancel": operators, "/workflow list": operators,

	"stop": concerned, "restart": operators, "close": operators, "resume": operators, "get_write_link": operators,
	"key": operators, "decide": operators, "answer": operators, "ask": operators, // and the asker: see the last test
	"late_message": concerned, "doctor": people, "grant": botOwner,
	"repo_pick": concerned, "repo_browse": concerned, "relay_browse": operators, "relay_confirm": operators,
	"/diff": talkers, "/undo": concerned, "/redo": concerned, "/commit": operators, "changes_diff": people,
	"changes_undo": concerned, "changes_redo": concerned, "changes_keep": concerned, "changes_commit": operators, "changes_comment": operators,
	"adopt_select": operators, "disconnect": operators, "takeover": operators,
	"workflow_approve": operators, "workflow_reject": operators, "workflow_cancel": operators,

	"/sandbox hosts": operators, "/sandbox forget": operators, "sandbox_host": operators, "alerts_investigate": operators,
	"/worktree": operators, "/repo wt": operators, "worktree_again": operators, "worktree_share": operators,
	"/merge": operators, "merge": operators, "merge_anew": operators, "merge_resolve": operators, "/pr": operators,
	"/discard": operators, "discard": operators, "discard_ask": operators, "discard_not": operators,
	"/model": talkers, "/effort": talkers, "/mode": talkers,
	"model_card": people, "model_choose": people, "effort_choose": people, "mode_choose": people,
	"/usage": talkers, "retry": concerned, "limit_try_now": people, "limit_cancel": people,
}

type role struct {
	name string
	who  *sim.Account
	chat *sim.Chat
}

// stage has all the features, with handlers that only note that they were reached.
type stage struct {
	*featuretest.World
	app   *sim.App
	roles []role
	ran   sync.Map // by row and open_id
}

func newStage(t *testing.T) *stage {
	s := &stage{World: featuretest.New(t, features()...)}
	s.app = s.Claude
	ours, outside := s.AddBot("Ours"), s.AddApp("Outside")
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
	s.Change(s.app, func(b *config.Bot) {
		b.GlobalGrants = []string{id["grantee"], id["asker"]}
		b.AllowedUsers = []string{id[botOwner], id["operator"], id["oncall operator"], id["oncall owner"]}
	})
	bot, _ := s.Set.Bots.Bot(s.app.AppID)
	if err := s.Rig.DB.Update(func(tx *store.Tx) error {
		return rights.Bind(tx, bot, bound.ID, "/", lark.Person{ID: id["oncall owner"]})
	}); err != nil {
		t.Fatal(err)
	}
	s.disarm(id["asker"])
	s.Start(ours)
	return s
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
	for i := range s.Set.Table.Commands {
		c := &s.Set.Table.Commands[i]
		stub(c.Name, &c.Run, &c.Concerns)
	}
	for i := range s.Set.Table.Buttons {
		b := &s.Set.Table.Buttons[i]
		stub(b.Name, &b.Run, &b.Concerns)
	}
}

func (s *stage) try(t *testing.T, r role) {
	for _, command := range s.Set.Table.Commands {
		s.Say(r.who, r.chat, "@Claude "+command.Name)
	}
	var buttons []card.Button
	for _, button := range s.Set.Table.Buttons {
		buttons = append(buttons, card.Button{Label: button.Name, Action: card.Action{Name: button.Name}})
	}
	client, _ := s.Set.Apps.Client(s.app.AppID)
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

func TestEveryRoleAgainstEveryCommandAndButton(t *testing.T) {
	s := newStage(t)
	for _, r := range s.roles {
		s.try(t, r)
	}
	s.Inputs()
	manual, err := os.ReadFile("docs/chat.md")
	if err != nil {
		t.Fatal(err)
	}
	for name, rule := range s.Set.Table.Rules() {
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

// The test above shows that the same guest is refused where the CLI is unconfined and guests are not trusted.
func TestATrustedGuestAnswersTheQuestionsThatAreTheirs(t *testing.T) {
	s := newStage(t)
	s.Change(s.app, func(b *config.Bot) { b.TrustGuests = true })
	for _, r := range s.roles {
		if r.name != "asker" && r.name != "grantee" {
			continue
		}
		s.try(t, r)
		for _, button := range []string{"answer", "ask"} {
			if _, ran := s.ran.Load(button + r.who.OpenID(s.app)); ran != (r.name == "asker") {
				t.Errorf("%s by the %s: ran is %v", button, r.name, ran)
			}
		}
	}
}
