package access

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"botmux/assets/texts"
	"botmux/lark/contacts"
	"botmux/lark/sim"
	"botmux/store"
	"botmux/store/config"
)

func TestAStrangerGetsNothingUntilTheOwnerAllowsIt(t *testing.T) {
	w := newWorld(t).Start()
	w.Say(w.Bob, w.DM(w.Bob, w.Claude), "let me in")
	request := w.Ask(w.Bob, "@Claude run this", "Bob would like")
	w.ExpectTexts()
	w.Contains(w.Logged(), w.Bob.OpenID(w.Claude))

	w.Refused(w.Click(w.Bob, request, "Allow"), texts.NeedsOwner)
	w.Click(w.Ann, request, "Allow")
	w.Contains(w.Wait(sim.Under(request), sim.Mentioning(w.Bob)).Text, "run in a sandbox")
	w.Refused(w.Click(w.Ann, request, "Deny"), texts.CardOutOfDate)
	w.ExpectTexts("run this")
	w.Say(w.Bob, w.Topics, "@Claude allowed")
	w.ExpectTexts("run this", "allowed")
	w.Ask(w.Bob, "@Claude /close", texts.NeedsOperator.En)
	if cards := w.Messages(sim.Titled("Access")); len(cards) != 1 || len(request.Mentions) != 1 || request.Mentions[0] != w.Ann {
		t.Errorf("the owner was asked by %v", cards)
	}

	w.Say(w.Bob, w.Group, "@Claude elsewhere")
	w.Click(w.Ann, w.Wait(sim.In(w.Group), sim.WithButton("Deny")), "Deny")
	w.Say(w.Bob, w.Group, "@Claude again")
	w.Wait(sim.After(w.Say(w.Ann, w.Group, "@Claude /help")), sim.Containing("botmux commands"))
	w.ExpectTexts("run this", "allowed")
	if cards := w.Messages(sim.In(w.Group), sim.Titled("Access")); len(cards) != 1 {
		t.Errorf("a denial was followed by %v", cards)
	}
}

func TestGrantsAndRevocationsOutrankTheFile(t *testing.T) {
	w := newWorld(t).Start()
	w.Click(w.Ann, w.Ask(w.Ann, "@Claude /grant @Bob", "May Bob talk"), "everywhere")
	w.Input(w.Claude, w.Say(w.Bob, w.DM(w.Bob, w.Claude), "by DM"))
	w.Ask(w.Ann, "@Claude /revoke @Bob", "grant for everywhere")
	w.Ask(w.Bob, "@Claude now?", "Bob would like")

	w.Ask(w.Ann, "@Bob @Claude /grant", grantUsage.En)
	w.Contains(w.Ask(w.Ann, "@Claude /grant all", "Every member").Text, "run in a sandbox")
	w.Input(w.Claude, w.Say(w.Bob, w.Topics, "@Claude as a member"))
	w.Ask(w.Ann, "@Claude /revoke", "withdrawn")

	operators := []string{w.Ann.OpenID(w.Claude), "bob@example.com"}
	w.Change(w.Claude, func(b *config.Bot) {
		b.AllowedUsers, b.ChatGrants = operators, map[string][]string{w.Topics.ID: {w.Bob.OpenID(w.Claude)}}
	})
	w.Ask(w.Bob, "@Claude /revoke @Ann", texts.NeedsOwner.En)
	w.Ask(w.Ann, "@Claude /revoke @Ann", ownerStays.En)
	w.Contains(w.Ask(w.Ann, "@Claude /revoke @Bob", "no longer an operator").Text, "for this chat", "bots.json still lists it")
	w.Stop()
	w.Start()
	w.Say(w.Bob, w.Topics, "@Claude after a restart")
	w.ExpectTexts("by DM", "as a member")

	w.Change(w.Claude, func(b *config.Bot) { b.AllowedUsers = operators[:1] })
	w.Say(w.Bob, w.Topics, "@Claude unlisted")
	w.ExpectTexts("by DM", "as a member")
	w.Change(w.Claude, func(b *config.Bot) { b.AllowedUsers = operators })
	w.Ask(w.Bob, "@Claude /status", "no session")
}

func TestTheStarLetsEveryoneTalkAndAnEmptyListNobody(t *testing.T) {
	w := newWorld(t).Start()
	w.Change(w.Claude, func(b *config.Bot) { b.AllowedUsers = nil })
	w.Say(w.Ann, w.Topics, "@Claude closed")
	w.ExpectTexts()
	w.Status(w.Claude, warns("nobody operates"))
	w.Change(w.Claude, func(b *config.Bot) { b.AllowedUsers = []string{"*"} })
	w.Follow(w.Bob, w.Say(w.Bob, w.Topics, "@Claude open"), "@Claude /close", texts.NeedsOperator.En)
	w.ExpectTexts("open")
}

func TestAnOncallBindingBelongsToItsBinderAndItsBot(t *testing.T) {
	w := newWorld(t)
	codex, carol := w.AddBot("Codex"), w.AddUser("Carol")
	w.Join(w.Topics, carol, w.Ann)
	w.Change(w.Claude, func(b *config.Bot) { b.AllowedUsers = append(b.AllowedUsers, carol.OpenID(w.Claude)) })
	w.Start(codex)
	project := filepath.Join(w.Rig.Home, "my project")
	w.Ask(carol, "@Claude /oncall bind ~/my project", "no directory "+project)
	if err := os.Mkdir(project, 0o700); err != nil {
		t.Fatal(err)
	}
	w.Contains(w.Ask(carol, "@Claude /oncall 绑定 ~/my project", "now bound").Text, "Only Carol", "run in a sandbox")
	w.Contains(w.Ask(w.Bob, "@Claude /oncall", "is bound to").Text, project, "Carol")

	if dir := w.Input(w.Claude, w.Say(w.Bob, w.Topics, "@Claude help")).Session.Dir; dir != project {
		t.Errorf("a member's session is in %s", dir)
	}
	w.Ask(w.Bob, "@Codex help", "Bob would like")
	if dir := w.Input(codex, w.Say(w.Ann, w.Topics, "@Codex help")).Session.Dir; dir != project {
		t.Errorf("the other bot's session is in %s", dir)
	}
	w.Ask(w.Ann, "@Claude /oncall unbind", "belongs to Carol")
	w.Ask(w.Ann, "@Claude /oncall bind /", "belongs to Carol")
	w.Ask(carol, "@Claude /oncall unbind", "no longer bound")
	w.Ask(w.Bob, "@Claude help", "Bob would like")
	w.Wait(sim.Under(w.Say(w.Ann, w.DM(w.Ann, w.Claude), "/oncall bind /")), sim.Containing("only in a group"))
}

func TestDefaultOncallBindsAGroupOnce(t *testing.T) {
	w := newWorld(t).Start()
	w.Change(w.Claude, func(b *config.Bot) {
		b.DefaultOncall = config.DefaultOncall{Enabled: true, WorkingDir: w.Rig.Home}
		b.OncallChats = []config.OncallChat{{ChatID: w.Group.ID, WorkingDir: "/"}}
	})
	dirOf := func(from *sim.Account, chat *sim.Chat) string {
		return w.Input(w.Claude, w.Say(from, chat, "@Claude /t hi")).Session.Dir
	}
	got := []string{dirOf(w.Ann, w.Topics), dirOf(w.Bob, w.Topics), dirOf(w.Ann, w.DM(w.Ann, w.Claude)), dirOf(w.Bob, w.Group)}
	w.Ask(w.Ann, "@Claude /oncall unbind", "no longer bound")
	w.Wait(sim.After(w.Say(w.Ann, w.Group, "@Claude /oncall unbind")), sim.Containing("bots.json still lists it"))
	got = append(got, dirOf(w.Ann, w.Topics), dirOf(w.Ann, w.Group))
	if want := []string{w.Rig.Home, w.Rig.Home, w.Rig.Dir, "/", w.Rig.Dir, w.Rig.Dir}; strings.Join(got, " ") != strings.Join(want, " ") {
		t.Errorf("sessions started in %v, want %v", got, want)
	}
}

func TestEachMentionedBotActsAndKnowsTheOtherByItsOwnID(t *testing.T) {
	w := newWorld(t)
	twin := w.AddBot("Claude分身")
	w.Start(twin)
	both := w.Say(w.Ann, w.Group, "@Claude @Claude分身 /t compare")
	first, second := w.Input(w.Claude, both), w.Input(twin, both)
	if first.Session.ID == second.Session.ID || first.Text != "compare" || second.Text != "compare" {
		t.Errorf("submitted %+v and %+v", first, second)
	}
	w.Reply(w.Ann, both, "@Claude分身 only you")
	w.ExpectTexts("compare", "compare", "only you")

	introduction := w.Say(w.Ann, w.Topics, "@Claude @Claude分身 /introduce")
	w.Wait(sim.Under(introduction), sim.From(w.Claude), sim.Containing(twin.OpenID(w.Claude)))
	w.Wait(sim.Under(introduction), sim.From(twin), sim.Containing(w.Claude.OpenID(twin)))
	w.Contains(w.Input(w.Claude, w.Say(w.Ann, w.Topics, "@Claude who?")).Context, `<bot name="Claude分身" open_id="`+twin.OpenID(w.Claude))
	err := w.Rig.DB.View(func(tx *store.Tx) error {
		met, err := contacts.PeersIn(tx, w.Claude.AppID, w.Topics.ID)
		if len(met) != 1 || met[0].App != twin.AppID {
			t.Errorf("met %+v", met)
		}
		return err
	})
	if err != nil {
		t.Error(err)
	}
}

func TestAnOutsideBotWithOurBotsNameIsAStranger(t *testing.T) {
	w := newWorld(t)
	codex, namesake := w.AddBot("Codex"), w.AddApp("Codex")
	w.Join(w.Topics, namesake, w.Ann)
	w.Start(codex)
	handOff := w.Input(w.Claude, w.Say(codex, w.Topics, "@Claude review this"))
	if handOff.Text != "[from the bot Codex]\nreview this" || !handOff.Sender.Bot || handOff.Session.Owner.ID != "" {
		t.Errorf("submitted %+v", handOff)
	}
	request := w.Ask(namesake, "@Claude run this", "would like")
	w.Click(w.Ann, request, "Allow")
	if welcome := w.Wait(sim.Under(request), sim.Containing("may now mention")); len(welcome.Mentions) > 0 {
		t.Errorf("a bot was mentioned: %v", welcome)
	}
	w.Input(w.Claude, w.Say(namesake, w.Topics, "@Claude granted"))
}

func TestAGrantWarnsOfTheShellWhereGuestsAreTrusted(t *testing.T) {
	w := newWorld(t)
	w.Change(w.Claude, func(b *config.Bot) { b.TrustGuests = true })
	w.Start()
	w.Contains(w.Ask(w.Ann, "@Claude /grant all", "Every member").Text, "run any command")
}
