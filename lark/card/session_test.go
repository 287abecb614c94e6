package card

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/session"
)

func someSession() Session {
	info := session.Info{ID: "0b1f3c1e-7b40-4d55-9a10-0c2d4e6f8a1b", CLIName: "Claude Code", ResumeCommand: "claude --resume 7"}
	info.Dir = "/srv/api"
	return Session{Info: info, TerminalURL: "http://box.example:8800/s/1"}
}

func buttons(c Card) (labels []string, actions map[string]Action) {
	actions = map[string]Action{}
	rewrite(c.Body, func(e Element) Element {
		if e.Tag == "button" {
			labels = append(labels, e.Text.Content)
			actions[e.Text.Content] = e.Behaviors[0].Value
		}
		return e
	})
	return labels, actions
}

func TestALiveCardOffersWhatItsStateAllows(t *testing.T) {
	const keys = " Esc Enter Tab Space ↑ ↓ ← → Ctrl+C"
	adopted, bare := someSession(), someSession()
	adopted.Info.Foreign, bare.TerminalURL, bare.Lang = &session.Foreign{Adopted: true}, "", texts.En
	for _, c := range []struct {
		s              Session
		status         session.Status
		title, buttons string
	}{
		{someSession(), session.Starting, "🟡 启动中", "停止 打开终端 获取操作链接 重启 CLI 关闭会话"},
		{someSession(), session.Working, "🔵 工作中", "停止 打开终端 获取操作链接 重启 CLI 关闭会话" + keys},
		{someSession(), session.Ready, "🟢 就绪", "打开终端 获取操作链接 重启 CLI 关闭会话"},
		{adopted, session.NeedsInput, "🟠 等待输入", "停止 打开终端 获取操作链接 🔄 接管 断开" + keys},
		{bare, session.Failed, "🔴 Failed", "Restart CLI Close session"},
	} {
		live := c.s.Live(session.View{Turn: "t1", Status: c.status})
		if labels, _ := buttons(live); live.Title != c.title+" · Claude Code" || strings.Join(labels, " ") != c.buttons {
			t.Errorf("%s: %q with %q", c.status, live.Title, labels)
		}
	}
}

func TestALiveCardShowsTextStepsAndFooter(t *testing.T) {
	started := time.Date(2027, 3, 10, 10, 0, 0, 0, time.UTC)
	view := session.View{
		Title: "fix\nthe *build*", Status: session.Ready, Text: "Looking.", Tokens: 12345, Earlier: 2,
		Steps:   []bridge.Step{{Tool: "Bash", Detail: "ls *", State: bridge.StepDone}, {Tool: "Read", State: bridge.StepFailed}},
		Started: started, Finished: started.Add(75 * time.Second),
	}
	want := "🟢 就绪 · Claude Code\nfix the *build*\n更多\n📁 /srv/api\nLooking.\n🛠️ 工具调用（4）\n… 前面还有 2 步\n✅ **Bash** ls *\n❌ **Read**\n⏱ 1m15s · 12.3k tokens"
	if diff := cmp.Diff(want, someSession().Live(view).Plain()); diff != "" {
		t.Error(diff)
	}
}

func TestALiveCardShowsOnlyStopAndTheTerminalAndBothAboveItsText(t *testing.T) {
	live := someSession().Live(session.View{Status: session.Working, Text: "streamed"})
	first, _ := buttons(Card{Body: live.Body[:1]})
	unfolded := Card{Body: slices.DeleteFunc(slices.Clone(live.Body), func(e Element) bool { return e.Tag == "collapsible_panel" })}
	if all, _ := buttons(unfolded); !slices.Equal(first, []string{"停止", "打开终端"}) || len(all) != 2 || strings.Contains(unfolded.Plain(), "/srv/api") {
		t.Errorf("got %s", live.JSON())
	}
	if labels, _ := buttons(live.Bare("refused")); !slices.Contains(labels, "关闭会话") {
		t.Errorf("a card whose content was refused keeps only %q", labels)
	}
}

func TestATopicThatWaitsForACLIShowsItsPlaceInLine(t *testing.T) {
	if shown := plainTexts(someSession().Live(session.View{Status: session.Starting, InLine: 3})); len(shown) != 1 || !strings.Contains(shown[0].Content, "第 3 位") {
		t.Errorf("got %v", shown)
	}
}

func TestALinkThatOpensOnlyHereSaysSo(t *testing.T) {
	s := someSession()
	s.TerminalURL, s.Lang = "http://127.0.0.1:8800/s/1", texts.En
	for _, c := range []Card{s.Live(session.View{Status: session.Ready}), s.Request(session.Request{Dialog: adapters.Dialog{Kind: adapters.Unknown}})} {
		if labels, _ := buttons(c); !slices.Contains(labels, "Open terminal (local only)") || !strings.Contains(c.Plain(), "WEB_HOST") || !strings.Contains(c.Plain(), "/screen") {
			t.Errorf("got %s", c.JSON())
		}
	}
}

func TestALiveCardTellsTheTimeInTheBotsZone(t *testing.T) {
	s := someSession()
	s.Zone = time.FixedZone("EST", -5*60*60)
	live := s.Live(session.View{Status: session.Working, Started: time.Date(2027, 1, 10, 15, 0, 0, 0, time.UTC)})
	if !strings.Contains(live.Plain(), "10:00:00 EST") {
		t.Errorf("got %s", live.Plain())
	}
}

func TestNoFormCanBeAgreedToByEnter(t *testing.T) {
	for name, c := range map[string]Card{
		"a plan":        someSession().Request(session.Request{Dialog: adapters.Dialog{Kind: adapters.Plan, Detail: "plan"}}),
		"two questions": someSession().Request(session.Request{Dialog: adapters.Dialog{Kind: adapters.Questions, Questions: twoQuestions()}}),
	} {
		var boxes, submits []Element
		rewrite(c.Body, func(e Element) Element {
			if e.Tag == "input" {
				boxes = append(boxes, e)
			} else if e.FormActionType == "submit" {
				submits = append(submits, e)
			}
			return e
		})
		oneLine := slices.ContainsFunc(boxes, func(e Element) bool { return e.InputType != "multiline_text" })
		if len(boxes) == 0 || oneLine || submits[0].Value.Args[ArgAllow] == "true" {
			t.Errorf("%s: %s", name, c.JSON())
		}
	}
}

func TestALiveCardKeepsTheNewestOutputAndAlwaysFits(t *testing.T) {
	for _, unit := range []string{"汉", "<", "\"", "a\u2028", "| a |\n|---|\n\n"} {
		long := strings.Repeat(unit, 20_000)
		s := someSession()
		s.Info.Dir, s.Info.CLIName = long, long
		view := session.View{Turn: s.Info.ID, Title: long, Status: session.Working, Text: "oldest\n\n" + long + "\n\nnewest"}
		view.Steps = slices.Repeat([]bridge.Step{{Tool: long, Detail: long}}, 100)
		live := s.Live(view)
		if words := live.Plain(); live.Size() > MaxSize || strings.Contains(words, "oldest") || !strings.Contains(words, "newest") {
			t.Errorf("%q: %d bytes, or the wrong end", unit, live.Size())
		}
	}
}

func TestAClosedCardOffersToResumeUnlessAdopted(t *testing.T) {
	s := someSession()
	if _, actions := buttons(s.Closed()); actions["恢复会话"].Session != s.Info.ID || !strings.Contains(s.Closed().Plain(), "claude --resume 7") {
		t.Errorf("got %s", s.Closed().JSON())
	}
	if s.Info.Foreign = (&session.Foreign{Adopted: true}); s.Closed().Interactive() {
		t.Errorf("got %s", s.Closed().JSON())
	}
}

func TestEveryPageFitsAndOnlyTheLastHasTheFooter(t *testing.T) {
	long := strings.Repeat("<\"汉", 20_000)
	pages := Reply{Title: "T", Quote: long, Markdown: long, Brand: "[us](https://example.com)", Embeds: Embeds{People: []Person{{OpenID: "ou_1"}}}}.Pages()
	for i, page := range pages {
		content, last := page.Card.JSON(), i == len(pages)-1
		if page.Card.Size() > MaxSize || !strings.Contains(content, fmt.Sprintf("%d/%d", i+1, len(pages))) ||
			strings.Contains(content, "<at id=ou_1>") != last || strings.Contains(content, "[us]") != last || (len(page.Mentions) > 0) != last {
			t.Errorf("page %d of %d bytes: %.200s", i, page.Card.Size(), content)
		}
	}
}

func TestACardSurvivesBeingStored(t *testing.T) {
	want := someSession().Request(session.Request{Dialog: adapters.Dialog{Kind: adapters.Questions, Questions: twoQuestions()}})
	var got Card
	if stored, err := json.Marshal(want); err != nil || json.Unmarshal(stored, &got) != nil || got.JSON() != want.JSON() {
		t.Errorf("got %s (%v)", got.JSON(), err)
	}
}

func TestARequestsButtonsNameThatVeryRequest(t *testing.T) {
	request := session.Request{ID: "r1", Turn: "t1", Dialog: adapters.Dialog{ID: "d1", Kind: adapters.Permission, Tool: "Bash", Detail: "rm -rf `pwd`/*"}}
	open := someSession().Request(request)
	_, actions := buttons(open)
	if want := map[string]string{ArgRequest: "r1", ArgDialog: "d1", ArgAllow: "false"}; !cmp.Equal(actions["拒绝"].Args, want) {
		t.Errorf("got %v", actions)
	}
	if _, overflows := Overflow(request.Dialog); !strings.HasSuffix(open.Plain(), "\nrm -rf `pwd`/*") || overflows {
		t.Errorf("got %s", open.Plain())
	}

	if bare := open.Bare("refused").JSON(); strings.Contains(bare, "rm -rf") || !strings.Contains(bare, `"type":"primary","disabled":true`) {
		t.Errorf("a command that is not shown can be allowed: %s", bare)
	}

	request.Dialog.Kind = adapters.Unknown
	_, actions = buttons(someSession().Request(request))
	if key, offered := ReadKey(actions["Ctrl+C"]); !offered || key != "ctrl+c" || actions["Esc"].Args[ArgDialog] != "d1" || actions["Esc"].Args[ArgTurn] != "t1" {
		t.Errorf("got %v", actions)
	}
	if _, offered := ReadKey(Action{}.With(ArgKey, "C-d")); offered {
		t.Error("a key that no card has was accepted")
	}

	for _, request.Outcome = range []session.Outcome{session.Decided, session.Retired} {
		if someSession().Request(request).Interactive() {
			t.Errorf("a %s request has buttons", request.Outcome)
		}
	}
}

func twoQuestions() []adapters.Question {
	options := []adapters.Option{{Label: "red", Description: "warm"}, {Label: "blue"}}
	return []adapters.Question{{Text: "One?", Options: options}, {Text: "Many?", Options: options, Multiple: true}}
}

func TestReadAnswers(t *testing.T) {
	for name, c := range map[string]struct {
		form map[string][]string
		want [][]string
	}{
		"choices":           {map[string][]string{"choice_0": {"1"}, "choice_1": {"0", "1"}}, [][]string{{"blue"}, {"red", "blue"}}},
		"typed text":        {map[string][]string{"choice_0": {"1"}, "text_0": {" green "}, "choice_1": {"0"}, "text_1": {"x"}}, [][]string{{"green"}, {"red", "x"}}},
		"one left out":      {map[string][]string{"choice_0": {"1"}, "text_1": {" "}}, nil},
		"an unknown option": {map[string][]string{"choice_0": {"2"}, "choice_1": {"x", "-1"}}, nil},
	} {
		if got, err := ReadAnswers(twoQuestions(), Action{}, c.form); !cmp.Equal(got, c.want) || (err != nil) != (c.want == nil) {
			t.Errorf("%s: got %q, %v", name, got, err)
		}
	}
}

func TestMaskLeavesOtherNumbersAlone(t *testing.T) {
	got := Mask("a.b+c@example.co.uk 138-1234-5678 +1 415 555 0100 010-12345678; 1798000000123 2027-03-10 v1.2.3 @Ann pkg@v1.2.3")
	if want := "••• ••• ••• •••; 1798000000123 2027-03-10 v1.2.3 @Ann pkg@v1.2.3"; got != want {
		t.Errorf("got %q", got)
	}
}
