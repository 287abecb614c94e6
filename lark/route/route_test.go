package route

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/store/config"
)

var (
	self = lark.Person{ID: "ou_self", Name: "Claude", Bot: true}
	twin = lark.Person{ID: "ou_twin", Name: "Claude 分身", Bot: true}
	ann  = lark.Person{ID: "ou_ann", Name: "Ann"}
	bob  = lark.Person{ID: "ou_bob", Name: "Bob"}
)

type change func(*Event, *Facts)

// decide routes text from Ann, an operator, at the top level of an ordinary group of many.
func decide(text string, changes ...change) Decision {
	e := Event{Message: lark.Message{ID: "om_new", Chat: "oc_chat", Sender: ann, Type: "text"}}
	for i, who := range []lark.Person{twin, self, bob} {
		if key := fmt.Sprint("@_user_", i+1); strings.Contains(text, "@"+who.Name) {
			text, e.Mentions = strings.ReplaceAll(text, "@"+who.Name, key), append(e.Mentions, lark.Mention{Key: key, Person: who})
		}
	}
	content, _ := json.Marshal(map[string]string{"text": text})
	e.Content = string(content)
	e.Body = e.Message.Body(texts.En)
	f := Facts{
		Bot: config.Bot{AppID: "cli_self", Passthrough: []string{"/mine", "/close"}}, Self: self,
		Access: Access{Owner: ann.ID, Operators: []string{ann.ID}},
		Chat:   &lark.Chat{Users: 5, Bots: 2}, Fresh: true,
		Rules: map[string]Rule{
			"/close": {Name: "/close", Right: Operate, Halts: true}, "close": {Name: "close", Right: Operate},
			"/schedule":  {Name: "/schedule", Right: Operate, Multiline: true},
			"/oncall":    {Name: "/oncall status", Right: Talk},
			"/oncall 绑定": {Name: "/oncall bind", Right: Bind},
			"/grant":     {Name: "/grant", Right: Own, Mentioned: true},
			"/introduce": {Name: "/introduce", Right: Talk, Quiet: true},
		},
	}
	for _, change := range changes {
		change(&e, &f)
	}
	return Decide(e, f)
}

func direct(e *Event, _ *Facts)     { e.Direct = true }
func opener(e *Event, _ *Facts)     { e.Thread = "omt_1" }
func quote(e *Event, _ *Facts)      { e.Root, e.Parent = "om_quoted", "om_quoted" }
func reply(e *Event, f *Facts)      { e.Thread, e.Root, f.Topic = "omt_1", "om_root", "om_root" }
func ours(_ *Event, f *Facts)       { f.Ours = true }
func topicGroup(_ *Event, f *Facts) { f.Chat.Topics = true }
func alone(_ *Event, f *Facts)      { f.Chat.Users, f.Chat.Bots = 1, 1 }
func unknown(_ *Event, f *Facts)    { f.Chat = &lark.Chat{} }
func unasked(_ *Event, f *Facts)    { f.Chat, f.Fresh = nil, false }
func cached(_ *Event, f *Facts)     { f.Fresh = false }
func autoStart(_ *Event, f *Facts)  { f.Bot.AutoStartOnNewTopic = true }
func oneDMChat(_ *Event, f *Facts)  { f.Bot.P2PMode = config.P2PChat }
func openDMs(_ *Event, f *Facts)    { f.Bot.P2POpen = true }
func colleague(_ *Event, f *Facts)  { f.Colleague = true }
func ownerless(_ *Event, f *Facts)  { f.Access = Access{} }
func granted(e *Event, f *Facts)    { f.Access.Granted = []string{e.Sender.ID} }

func mode(m string) change        { return func(_ *Event, f *Facts) { f.Bot.MentionMode = m } }
func from(who lark.Person) change { return func(e *Event, _ *Facts) { e.Sender = who } }

type example struct {
	text    string
	changes []change
	want    string
}

func when(changes ...change) []change { return changes }

func check(t *testing.T, show func(Decision) string, examples []example) {
	t.Helper()
	for i, c := range examples {
		if got := show(decide(c.text, c.changes...)); got != c.want {
			t.Errorf("example %d, %q: got %q, want %q", i, c.text, got, c.want)
		}
	}
}

func TestWhereTheSessionLives(t *testing.T) {
	check(t, func(d Decision) string { return string(d.Verdict) + " " + d.Anchor }, []example{
		{"@Claude hi", nil, "prompt oc_chat"},
		{"@Claude hi", when(quote), "prompt oc_chat"},
		{"@Claude hi", when(unknown), "prompt oc_chat"},
		{"@Claude hi", when(cached), "recheck "},
		{"@Claude hi", when(topicGroup), "prompt om_new"},
		{"@Claude hi", when(opener, unasked), "prompt om_new"},
		{"@Claude hi", when(reply, unasked), "prompt om_root"},
		{"@Claude /T hi", when(unasked), "prompt om_new"},
		{"@Claude /t hi", when(reply), "prompt om_root"},
		{"@Claude /t", nil, "refuse om_new"},
		{"hi", when(direct, unasked), "prompt om_new"},
		{"hi", when(direct, oneDMChat, unasked), "prompt oc_chat"},
		{"/topic hi", when(direct, oneDMChat), "prompt om_new"},
		{"hi", when(direct, oneDMChat, reply), "prompt om_root"},
	})
}

func verdict(d Decision) string { return string(d.Verdict) }

func TestWhenAMentionIsNeeded(t *testing.T) {
	topic, never, ambient := mode(config.MentionTopic), mode(config.MentionNever), mode(config.MentionAmbient)
	check(t, verdict, []example{
		{"hi", when(reply, ours), "ignore"},
		{"hi", when(unasked), "look up"},
		{"hi", when(alone), "prompt"},
		{"hi", when(unknown), "ignore"},
		{"@Claude 分身 hi", when(alone, reply, ours), "ignore"},
		{"@Bob hi", when(unasked), "ignore"},
		{"hi", when(topic, reply, ours, unasked), "prompt"},
		{"hi", when(topic, reply), "ignore"},
		{"@Claude 分身 hi", when(topic, reply, ours), "ignore"},
		{"@Bob hi", when(never), "prompt"},
		{"@Claude 分身 hi", when(never), "ignore"},
		{"hi", when(ambient), "prompt"},
		{"@Bob hi", when(ambient), "ignore"},
		{"hi", when(autoStart, opener, topicGroup), "prompt"},
		{"hi", when(autoStart, opener), "ignore"},
		{"hi", when(autoStart, reply, topicGroup), "ignore"},
		{"hi", when(never, from(twin), colleague), "ignore"},
		{"@Claude hi", when(from(twin), colleague), "prompt"},
		{"@Claude hi", when(from(self), colleague), "ignore"},
		{"/grant", when(never), "refuse"},
	})
}

func TestWhoMayTalk(t *testing.T) {
	check(t, verdict, []example{
		{"@Claude hi", when(from(bob), unasked), "request"},
		{"@Claude /close", when(from(bob)), "request"},
		{"@Claude hi", when(from(twin), reply, ours), "request"},
		{"hi", when(from(bob), mode(config.MentionNever)), "ignore"},
		{"hi", when(from(bob), direct), "stranger"},
		{"@Claude @Claude 分身 /introduce", when(from(bob)), "stranger"},
		{"@Claude hi", when(ownerless), "stranger"},
		{"@Claude hi", when(from(bob), granted), "prompt"},
		{"@Claude /context", when(from(bob), granted), "pass"},
		{"@Claude /close", when(from(bob), granted), "refuse"},
		{"hi", when(from(bob), direct, openDMs), "prompt"},
		{"/close", when(from(bob), direct, openDMs), "refuse"},
		{"@Claude hi", when(from(bob), openDMs), "request"},
	})
}

func TestAClickWithoutASenderOrARuleIsRefused(t *testing.T) {
	click := func(button string) change { return func(e *Event, _ *Facts) { e.Button = button } }
	check(t, verdict, []example{
		{"", when(click("close")), "run"},
		{"", when(click("close"), from(lark.Person{}), ownerless), "refuse"},
		{"", when(click("/grant"), from(lark.Person{}), ownerless), "refuse"},
		{"", when(click("unheard of")), "refuse"},
	})
}

func TestWhatCountsAsACommand(t *testing.T) {
	check(t, func(d Decision) string { return fmt.Sprintf("%s|%s|%s", d.Verdict, d.Rule, d.Text) }, []example{
		{"@Claude fix it", nil, "prompt||fix it"},
		{"@Claude", nil, "prompt||@Claude"},
		{"@Claude @Claude 分身 compare", nil, "prompt||@Claude @Claude 分身 compare"},
		{"@Claude @Claude 分身 /CLOSE", nil, "run|/close|"},
		{"/close @Claude", nil, "run|/close|"},
		{"@Claude @Claude 分身 /t one\ntwo", nil, "prompt||one\ntwo"},
		{"@Claude /t /close", nil, "run|/close|"},
		{"@Claude /t close", nil, "prompt||close"},
		{"@Claude /oncall 绑定 ~/my project", nil, "run|/oncall bind|~/my project"},
		{"@Claude /oncall", nil, "run|/oncall status|"},
		{"@Claude /schedule 9:00 a\nb", nil, "run|/schedule|9:00 a\nb"},
		{"@Claude /schedule 9:00 is 1 < 2 > 0", nil, "run|/schedule|9:00 is 1 < 2 > 0"},
		{"@Claude /schedule <when> is odd", nil, "prompt||/schedule <when> is odd"},
		{"@Claude /schedule a\n/close b", nil, "prompt||/schedule a\n/close b"},
		{"@Claude /etc/hosts is wrong", nil, "prompt||/etc/hosts is wrong"},
		{"@Claude /Plugin List", nil, "pass||/plugin List"},
		{"@Claude /mine", nil, "pass||/mine"},
	})
}

func TestOnlyOperatorsPassWhatChangesSettingsOrDiscardsTheConversation(t *testing.T) {
	opened := func(_ *Event, f *Facts) {
		f.Bot.Passthrough, f.Bot.PassthroughForAll = []string{"/mine", "/plugin"}, true
	}
	examples := []example{
		{"@Claude /compact", when(from(bob), granted), "pass"},
		{"@Claude /mine", when(from(bob), granted), "refuse"},
		{"@Claude /mine", when(from(bob), granted, opened), "pass"},
	}
	for _, command := range []string{"/plugin marketplace add x", "/fast", "/mcp", "/clear", "/new", "／Clear", "/t /clear"} {
		examples = append(examples,
			example{"@Claude " + command, nil, "pass"},
			example{"@Claude " + command, when(from(bob), granted, opened), "refuse"},
			example{"@Claude " + command, when(from(twin), colleague), "refuse"},
		)
	}
	check(t, verdict, examples)
}

func TestANearCommandRunsOrIsRefusedAloud(t *testing.T) {
	show := func(d Decision) string { return fmt.Sprintf("%s|%s|%s%s", d.Verdict, d.Rule, d.Text, d.Why.En) }
	var examples []example
	for _, text := range []string{
		"@Claude \u200b/close", "@Claude /close\u200b", "@Claude /clo\u00adse", "@Claude \ufeff/close\ufe0f", "@Claude \u202a/close\u202c",
		"\u200b@Claude /close", "@Claude\u00a0/close\u3000", "@Claude /close\n\u200b", "@Claude /close \u2060", "@Claude /close @Claude\u200b",
		"@Claude ／close", "@Claude ／ＣＬＯＳＥ", "@Claude 、close", "@Claude \u3164/close",
	} {
		examples = append(examples, example{text, nil, "run|/close|"})
	}
	refused := func(why texts.Text, name string) string { return "refuse||" + why.With(name).En }
	check(t, show, append(examples, []example{
		{"@Claude ／oncall\u3000绑定\u200b ～/店（旧）", nil, "run|/oncall bind|～/店（旧）"},
		{"@Claude ／plugin\u200b List", nil, "pass||/plugin List"},
		{"@Claude /schedule 9:00 read\n/var/log/x", nil, "run|/schedule|9:00 read\n/var/log/x"},
		{"@Claude /schedule 9:00 check the <title>", nil, "run|/schedule|9:00 check the <title>"},
		{"@Claude ／t fix the <div>\n/src/a.html", nil, "prompt||fix the <div>\n/src/a.html"},
		{"@Claude /compact keep\nthe tests", nil, refused(texts.CommandTakesOneLine, "/compact")},
		{"@Claude /clear\r!rm x", nil, refused(texts.CommandTakesOneLine, "/clear")},
		{"@Claude /close\nwhat does it do?", nil, refused(texts.CommandTakesOneLine, "/close")},
		{"@Claude /close or /cd <path>?", nil, refused(texts.CommandHasPlaceholder, "/close")},
		{"@Claude /close。", nil, refused(texts.CommandRunsOn, "/close")},
		{"@Claude /close？", nil, refused(texts.CommandRunsOn, "/close")},
		{"@Claude /btw这是什么", nil, refused(texts.CommandRunsOn, "/btw")},
		{"@Claude /t帮我看看", nil, refused(texts.CommandRunsOn, "/t")},
		{"@Claude /close.html is blank", nil, "prompt||/close.html is blank"},
		{"@Claude /diff/a.go", nil, "prompt||/diff/a.go"},
		{"@Claude /new项目/a.go", nil, "prompt||/new项目/a.go"},
		{"@Claude ／etc 是什么", nil, "prompt||／etc 是什么"},
	}...))
}

func FuzzDecide(f *testing.F) {
	for _, seed := range []string{"@Claude /t /close", "@Claude /oncall 绑定 x", "/grant @Claude", "@Claude /clear <x>\n/y"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		if d := decide(text, from(bob)); d.Verdict != Ignore && d.Verdict != Request && d.Verdict != Stranger {
			t.Errorf("a stranger got %+v", d)
		}
		d := decide(text, from(bob), granted)
		if d.Verdict == Run && d.Rule != "/oncall status" && d.Rule != "/introduce" || d.Verdict == Pass && strings.Contains(d.Text, "\n") {
			t.Errorf("a grantee got %+v", d)
		}
	})
}
