package bot_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"botmux/assets/texts"
	"botmux/lark/contacts"
	"botmux/lark/feature/access"
	"botmux/lark/sim"
	"botmux/lark/topic"
	"botmux/store"
	"botmux/store/config"
)

func TestAStrangerGetsNothingUntilTheOwnerAllowsIt(t *testing.T) {
	w := newWorld(t).start()
	w.Say(w.bob, w.DM(w.bob, w.claude), "let me in")
	request := w.ask(w.bob, "@Claude run this", "Bob would like")
	w.expectTexts()
	contains(t, w.logged(), w.bob.OpenID(w.claude))

	w.refused(w.Click(w.bob, request, "Allow"), texts.NeedsOwner)
	w.Click(w.ann, request, "Allow")
	contains(t, w.Wait(sim.Under(request), sim.Mentioning(w.bob)).Text, "run any command")
	w.refused(w.Click(w.ann, request, "Deny"), texts.CardOutOfDate)
	w.expectTexts("run this")
	w.Say(w.bob, w.topics, "@Claude allowed")
	w.expectTexts("run this", "allowed")
	w.ask(w.bob, "@Claude /close", texts.NeedsOperator.En)
	if cards := w.Messages(sim.Titled("Access")); len(cards) != 1 || len(request.Mentions) != 1 || request.Mentions[0] != w.ann {
		t.Errorf("the owner was asked by %v", cards)
	}

	w.Say(w.bob, w.group, "@Claude elsewhere")
	w.Click(w.ann, w.Wait(sim.In(w.group), sim.WithButton("Deny")), "Deny")
	w.Say(w.bob, w.group, "@Claude again")
	w.Wait(sim.After(w.Say(w.ann, w.group, "@Claude /help")), sim.Containing("botmux commands"))
	w.expectTexts("run this", "allowed")
	if cards := w.Messages(sim.In(w.group), sim.Titled("Access")); len(cards) != 1 {
		t.Errorf("a denial was followed by %v", cards)
	}
}

func TestGrantsAndRevocationsOutrankTheFile(t *testing.T) {
	w := newWorld(t).start()
	w.Click(w.ann, w.ask(w.ann, "@Claude /grant @Bob", "May Bob talk"), "everywhere")
	w.input(w.claude, w.Say(w.bob, w.DM(w.bob, w.claude), "by DM"))
	w.ask(w.ann, "@Claude /revoke @Bob", "grant for everywhere")
	w.ask(w.bob, "@Claude now?", "Bob would like")

	w.ask(w.ann, "@Bob @Claude /grant", access.GrantUsage.En)
	contains(t, w.ask(w.ann, "@Claude /grant all", "Every member").Text, "run any command")
	w.input(w.claude, w.Say(w.bob, w.topics, "@Claude as a member"))
	w.ask(w.ann, "@Claude /revoke", "withdrawn")

	operators := []string{w.ann.OpenID(w.claude), "bob@example.com"}
	w.configure(w.claude, func(b *config.Bot) {
		b.AllowedUsers, b.ChatGrants = operators, map[string][]string{w.topics.ID: {w.bob.OpenID(w.claude)}}
	})
	w.ask(w.bob, "@Claude /revoke @Ann", texts.NeedsOwner.En)
	w.ask(w.ann, "@Claude /revoke @Ann", access.OwnerStays.En)
	contains(t, w.ask(w.ann, "@Claude /revoke @Bob", "no longer an operator").Text, "for this chat", "bots.json still lists it")
	w.stop()
	w.start()
	w.Say(w.bob, w.topics, "@Claude after a restart")
	w.expectTexts("by DM", "as a member")

	w.configure(w.claude, func(b *config.Bot) { b.AllowedUsers = operators[:1] })
	w.Say(w.bob, w.topics, "@Claude unlisted")
	w.expectTexts("by DM", "as a member")
	w.configure(w.claude, func(b *config.Bot) { b.AllowedUsers = operators })
	w.ask(w.bob, "@Claude /status", "no session")
}

func TestTheStarLetsEveryoneTalkAndAnEmptyListNobody(t *testing.T) {
	w := newWorld(t).start()
	w.configure(w.claude, func(b *config.Bot) { b.AllowedUsers = nil })
	w.Say(w.ann, w.topics, "@Claude closed")
	w.expectTexts()
	w.status(w.claude, warns("nobody operates"))
	w.configure(w.claude, func(b *config.Bot) { b.AllowedUsers = []string{"*"} })
	w.follow(w.bob, w.Say(w.bob, w.topics, "@Claude open"), "@Claude /close", texts.NeedsOperator.En)
	w.expectTexts("open")
}

func TestAnOncallBindingBelongsToItsBinderAndItsBot(t *testing.T) {
	w := newWorld(t)
	codex, carol := w.addBot("Codex"), w.AddUser("Carol")
	w.Join(w.topics, carol, w.ann)
	w.configure(w.claude, func(b *config.Bot) { b.AllowedUsers = append(b.AllowedUsers, carol.OpenID(w.claude)) })
	w.start(codex)
	project := filepath.Join(w.rig.Home, "my project")
	w.ask(carol, "@Claude /oncall bind ~/my project", "no directory "+project)
	if err := os.Mkdir(project, 0o700); err != nil {
		t.Fatal(err)
	}
	contains(t, w.ask(carol, "@Claude /oncall 绑定 ~/my project", "now bound").Text, "Only Carol", "run any command")
	contains(t, w.ask(w.bob, "@Claude /oncall", "is bound to").Text, project, "Carol")

	if dir := w.input(w.claude, w.Say(w.bob, w.topics, "@Claude help")).session.Dir; dir != project {
		t.Errorf("a member's session is in %s", dir)
	}
	w.ask(w.bob, "@Codex help", "Bob would like")
	if dir := w.input(codex, w.Say(w.ann, w.topics, "@Codex help")).session.Dir; dir != project {
		t.Errorf("the other bot's session is in %s", dir)
	}
	w.ask(w.ann, "@Claude /oncall unbind", "belongs to Carol")
	w.ask(w.ann, "@Claude /oncall bind /", "belongs to Carol")
	w.ask(carol, "@Claude /oncall unbind", "no longer bound")
	w.ask(w.bob, "@Claude help", "Bob would like")
	w.Wait(sim.Under(w.Say(w.ann, w.DM(w.ann, w.claude), "/oncall bind /")), sim.Containing("only in a group"))
}

func TestDefaultOncallBindsAGroupOnce(t *testing.T) {
	w := newWorld(t).start()
	w.configure(w.claude, func(b *config.Bot) {
		b.DefaultOncall = config.DefaultOncall{Enabled: true, WorkingDir: w.rig.Home}
		b.OncallChats = []config.OncallChat{{ChatID: w.group.ID, WorkingDir: "/"}}
	})
	dirOf := func(from *sim.Account, chat *sim.Chat) string {
		return w.input(w.claude, w.Say(from, chat, "@Claude /t hi")).session.Dir
	}
	got := []string{dirOf(w.ann, w.topics), dirOf(w.bob, w.topics), dirOf(w.ann, w.DM(w.ann, w.claude)), dirOf(w.bob, w.group)}
	w.ask(w.ann, "@Claude /oncall unbind", "no longer bound")
	w.Wait(sim.After(w.Say(w.ann, w.group, "@Claude /oncall unbind")), sim.Containing("bots.json still lists it"))
	got = append(got, dirOf(w.ann, w.topics), dirOf(w.ann, w.group))
	if want := []string{w.rig.Home, w.rig.Home, w.rig.Dir, "/", w.rig.Dir, w.rig.Dir}; strings.Join(got, " ") != strings.Join(want, " ") {
		t.Errorf("sessions started in %v, want %v", got, want)
	}
}

func TestEachMentionedBotActsAndKnowsTheOtherByItsOwnID(t *testing.T) {
	w := newWorld(t)
	twin := w.addBot("Claude分身")
	w.start(twin)
	both := w.Say(w.ann, w.group, "@Claude @Claude分身 /t compare")
	first, second := w.input(w.claude, both), w.input(twin, both)
	if first.session.ID == second.session.ID || first.Text != "compare" || second.Text != "compare" {
		t.Errorf("submitted %+v and %+v", first, second)
	}
	w.Reply(w.ann, both, "@Claude分身 only you")
	w.expectTexts("compare", "compare", "only you")

	introduction := w.Say(w.ann, w.topics, "@Claude @Claude分身 /introduce")
	w.Wait(sim.Under(introduction), sim.From(w.claude), sim.Containing(twin.OpenID(w.claude)))
	w.Wait(sim.Under(introduction), sim.From(twin), sim.Containing(w.claude.OpenID(twin)))
	contains(t, w.input(w.claude, w.Say(w.ann, w.topics, "@Claude who?")).Context, `<bot name="Claude分身" open_id="`+twin.OpenID(w.claude))
	err := w.rig.DB.View(func(tx *store.Tx) error {
		met, err := contacts.PeersIn(tx, w.claude.AppID, w.topics.ID)
		if len(met) != 1 || met[0].App != twin.AppID || !met[0].Introduced {
			t.Errorf("met %+v", met)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestABotThatWasHandedWorkLeavesUnaddressedRepliesToTheFirst(t *testing.T) {
	w := newWorld(t)
	codex := w.addBot("Codex")
	for _, app := range []*sim.App{w.claude, codex} {
		w.configure(app, func(b *config.Bot) { b.MentionMode = config.MentionTopic })
	}
	w.start(codex)
	opener := w.Say(w.ann, w.topics, "@Claude begin")
	w.input(w.claude, opener)
	w.input(codex, w.Reply(w.claude, opener, "@Codex review it"))
	w.input(w.claude, w.Reply(w.ann, opener, "go on"))
	w.input(codex, w.Reply(w.ann, opener, "@Codex and you"))
	w.expectTexts("begin", "[from the bot Claude]\nreview it", "go on", "and you")

	alert := w.Say(codex, w.topics, "@Claude look")
	w.input(w.claude, alert)
	w.input(w.claude, w.Reply(w.ann, alert, "it is alone here"))
}

func TestAnOutsideBotWithOurBotsNameIsAStranger(t *testing.T) {
	w := newWorld(t)
	codex, namesake := w.addBot("Codex"), w.AddApp("Codex")
	w.Join(w.topics, namesake, w.ann)
	w.start(codex)
	handOff := w.input(w.claude, w.Say(codex, w.topics, "@Claude review this"))
	if handOff.Text != "[from the bot Codex]\nreview this" || !handOff.Sender.Bot || handOff.session.Owner.ID != "" {
		t.Errorf("submitted %+v", handOff)
	}
	request := w.ask(namesake, "@Claude run this", "would like")
	w.Click(w.ann, request, "Allow")
	if welcome := w.Wait(sim.Under(request), sim.Containing("may now mention")); len(welcome.Mentions) > 0 {
		t.Errorf("a bot was mentioned: %v", welcome)
	}
	w.input(w.claude, w.Say(namesake, w.topics, "@Claude granted"))
}

func TestABotsMessageThatCannotBeReadAgainHoldsItsTopicUpOnlyForAWhile(t *testing.T) {
	w := newWorld(t)
	outsider := w.AddApp("Alerts")
	w.Join(w.topics, outsider, w.ann)
	w.start()
	w.Inject(sim.Fault{API: sim.Get, Status: 500})
	alert := w.Send(sim.Draft{From: outsider, Chat: w.topics, Content: sim.Text("@Claude look"), At: time.Now().Add(-10 * time.Minute)})
	w.input(w.claude, w.Reply(w.ann, alert, "@Claude what is this?"))
}

func TestAChainOfBotsStopsAtTheCapWithOneNotice(t *testing.T) {
	w := newWorld(t)
	codex := w.addBot("Codex")
	w.start(codex)
	opener := w.Say(w.ann, w.topics, "@Claude begin")
	w.input(w.claude, opener)
	for range topic.MaxChain/2 + 2 {
		w.Reply(w.claude, opener, "@Codex yours")
		w.Reply(codex, opener, "@Claude yours")
	}
	w.Wait(sim.Under(opener), sim.Containing("turns in a row"))
	w.inputs()
	w.input(w.claude, w.Reply(w.ann, opener, "@Claude go on"))
	w.input(codex, w.Reply(w.claude, opener, "@Codex once more"))
	if inputs, notices := w.inputs(), w.Messages(sim.Containing("turns in a row")); len(inputs) != topic.MaxChain+3 || len(notices) != 1 {
		t.Errorf("%d turns and %d notices", len(inputs), len(notices))
	}
}
