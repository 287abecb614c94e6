package alerts

import (
	"fmt"
	"strings"
	"testing"

	"botmux/lark"
	"botmux/lark/sim"
	"botmux/store/config"
)

const alertCard = `{"schema":"2.0","header":{"title":{"tag":"plain_text","content":"P1 orders are failing"}},"body":{"elements":[
	{"tag":"markdown","content":"error rate 40%"},
	{"tag":"button","text":{"tag":"plain_text","content":"Logs"},"behaviors":[{"type":"open_url","default_url":"https://logs.example.com/q/7"}]}]}}`

func (w *world) listen(l Listener) (monitor *sim.App) {
	monitor = w.AddApp("Monitor")
	w.Join(w.Group, monitor, w.Ann)
	w.Change(w.Claude, func(b *config.Bot) { b.Further = []any{&Settings{map[string]Listener{w.Group.ID: l}}} })
	return monitor
}

func (w *world) postCard(from *sim.App) sim.Message {
	return w.Send(sim.Draft{From: from, Chat: w.Group, Content: sim.Raw("interactive", alertCard)})
}

func TestAnotherBotsCardGetsATopicAndATurnWithNoMention(t *testing.T) {
	w := newWorld(t)
	w.Grant(w.Claude, sim.ScopeGroupBots)
	monitor := w.listen(Listener{Prompt: "Find the cause", CardTitle: "On call", Mention: []string{w.Ann.Email}})
	w.Start()
	alert := w.postCard(monitor)
	got := w.turns(1)[0]
	w.Contains(got.Context, "P1 orders are failing", "https://logs.example.com/q/7", alert.ID)
	if !got.Guest || got.Text != "Find the cause" || got.Title != "On call" || got.Sender.ID != "" || got.Notify != w.Ann.OpenID(w.Claude) {
		t.Errorf("%+v", got)
	}
	w.Reply(monitor, alert, "acknowledged")
	w.Say(w.Bob, w.World.Topics, "no listener here")
	if asked := w.Input(w.Claude, w.Reply(w.Ann, alert, "@Claude go on")); asked.Session.ID != got.Session.ID {
		t.Error("the alert's topic is not the session's")
	}
	if asked := w.Input(w.Claude, w.Say(w.Ann, w.Group, "@Claude hello")); asked.Guest || asked.Text != "hello" {
		t.Errorf("a mention was taken for an alert: %+v", asked)
	}
	w.Say(w.Ann, w.Group, "the site is slow")
	if got := w.turns(4)[3]; !got.Guest || got.Sender.ID != w.Ann.OpenID(w.Claude) {
		t.Errorf("%+v", got)
	}
}

func TestWithoutTheScopeTheOwnerIsToldAndPollingHearsEachCardOnce(t *testing.T) {
	w := newWorld(t)
	monitor := w.listen(Listener{Prompt: "p"})
	w.Start()
	w.Wait(sim.In(w.DM(w.Ann, w.Claude)), sim.Containing(sim.ScopeGroupBots))
	bot, _ := w.Bots.Bot(w.Claude.AppID)
	w.Must(w.poll(t.Context(), bot, w.Group.ID))
	w.postCard(monitor)
	w.turns(0)
	for range 2 {
		w.Must(w.poll(t.Context(), bot, w.Group.ID))
	}
	w.turns(1)
}

func TestWhichMessagesAListenerWants(t *testing.T) {
	bot, person := lark.Person{ID: "ou_bot", Bot: true}, lark.Person{ID: "ou_ann"}
	listed := lark.Person{ID: "cli_bot", Bot: true}
	for name, c := range map[string]struct {
		Listener
		m                lark.Message
		colleague, wants bool
	}{
		"any":              {m: lark.Message{Sender: bot}, wants: true},
		"off":              {Listener: Listener{Enabled: new(false)}, m: lark.Message{Sender: bot}},
		"an image":         {m: lark.Message{Sender: bot, Type: "image"}},
		"only cards":       {Listener: Listener{MessagePolicy: MessagePolicy{Types: []string{"interactive"}}}, m: lark.Message{Sender: bot}},
		"only bots":        {Listener: Listener{SenderPolicy: SenderPolicy{IncludeTypes: []string{"Bot"}}}, m: lark.Message{Sender: person}},
		"no bots":          {Listener: Listener{SenderPolicy: SenderPolicy{ExcludeTypes: []string{"bot"}}}, m: lark.Message{Sender: bot}},
		"excluded":         {Listener: Listener{SenderPolicy: SenderPolicy{Exclude: []string{"ou_bot"}}}, m: lark.Message{Sender: bot}},
		"perhaps excluded": {Listener: Listener{SenderPolicy: SenderPolicy{Exclude: []string{"ou_x"}}}, m: lark.Message{Sender: listed}},
		"not that person": {
			Listener: Listener{SenderPolicy: SenderPolicy{Exclude: []string{"ou_x"}, ExcludeKinds: map[string]string{"ou_x": "user"}}},
			m:        lark.Message{Sender: listed}, wants: true,
		},
		"not included": {Listener: Listener{SenderPolicy: SenderPolicy{Mode: "include_only"}}, m: lark.Message{Sender: bot}},
		"included": {
			Listener: Listener{SenderPolicy: SenderPolicy{Mode: "include_only", Include: []string{"ou_bot"}}},
			m:        lark.Message{Sender: listed, SenderBot: "ou_bot"}, colleague: true, wants: true,
		},
		"our other bot": {m: lark.Message{Sender: bot}, colleague: true},
		"one keyword":   {Listener: Listener{ContentPolicy: ContentPolicy{Keywords: []string{"p0", "p1"}}}, m: lark.Message{Sender: bot}, wants: true},
		"all keywords":  {Listener: Listener{ContentPolicy: ContentPolicy{[]string{"p0", "p1"}, "all"}}, m: lark.Message{Sender: bot}},
	} {
		if c.m.Type == "" {
			c.m.Type = "text"
		}
		if got := c.matches(c.m, lark.Body{Text: "P1 告警"}, c.colleague); got != c.wants {
			t.Errorf("%s: %v", name, got)
		}
	}
}

func TestNodesListenersLoadAndABrokenOneIsNamed(t *testing.T) {
	for listener, want := range map[string]string{
		`"oc_1": {"enabled": true, "prompt": "p", "name": "n", "replyCardTitle": "t", "workingDir": "~", "messagePolicy": {"includeMsgTypes": ["text"], "scope": "top_level"},
			"replyPolicy": {"mode": "thread", "sessionMode": "per_message"},
			"senderPolicy": {"mode": "all_except_excluded", "excludeSelf": true, "excludeSenderOpenIds": ["ou_1"], "excludeSenderKinds": {"ou_1": "user"}}}`: "",
		`"oc_1": {"enabled": false}`: "",
		`"oc_1": {"enabled": true}`:  `needs a "prompt"`,
		`"Oncall": {"prompt": "p"}`:  "begins with oc_",
		`"oc_1": {"prompt": "p", "senderPolicy": {"includeSenderTypes": ["robot"]}}`: `"user" or "bot"`,
	} {
		home := config.Home{Dir: t.TempDir(), Env: map[string]string{"HOME": t.TempDir()}}
		entry := `[{"larkAppId": "cli_a", "larkAppSecret": "s", "allowedUsers": ["ou_1"], "messageListeners": {` + listener + `}}]`
		if err := config.WriteFile(home.BotsFile(), []byte(entry), 0o600); err != nil {
			t.Fatal(err)
		}
		c, err := config.Load(home, Feature.Settings)
		if got := fmt.Sprint(err, c.Refused); want == "" && (len(c.Bots) != 1 || len(c.Warnings) > 0) || !strings.Contains(got, want) {
			t.Errorf("%s: %s %v", listener, got, c.Warnings)
		}
	}
}
