package cli

import (
	"strings"
	"testing"

	"botmux/lark/sim"
	"botmux/lark/sim/simtest"
)

// withBot returns an owner whose one bot Ann operates, by her union_id.
func withBot(t *testing.T) (*owner, *simtest.Feishu, *sim.App, *sim.Account) {
	o, f := newOwner(t), simtest.Start(t)
	o.env = append(o.env, "WEB_HOST=127.0.0.1")
	app, ann := f.AddApp("bot"), f.AddUser("Ann")
	o.write(o.home.BotsFile(), entryOf(f, app, `"cliId": "present", "lang": "en", "allowedUsers": ["`+ann.UnionID+`"]`), 0o600)
	return o, f, app, ann
}

func TestLiveTriesEachCallAndADMAndCleansUp(t *testing.T) {
	o, f, app, ann := withBot(t)
	for _, chat := range []*sim.Chat{f.AddChat("Topics", sim.TopicGroup, ann, app), f.AddChat("Plain", sim.Group, ann, app)} {
		if said := o.run("doctor", "--live", chat.ID, "--wait", "0").ends(0); strings.Count(said, "ok       botmux-bot: live: ") != 13 {
			t.Errorf("in %s:\n%s", chat.Name, said)
		}
	}
	f.WaitN(2, sim.In(f.DM(ann, app)))
	for _, m := range f.Messages() {
		if !m.Recalled {
			t.Errorf("left behind: %v", m)
		}
	}

	chat := f.AddChat("Again", sim.TopicGroup, ann, app)
	f.Revoke(app, sim.ScopeResources)
	f.Configure(func(rules *sim.Rules) { rules.DMsByChatOnly = true })
	o.run("doctor", "--live", chat.ID, "--wait", "1ms").ends(1,
		"problem  botmux-bot: live: send and download an image: ", "add the scope", "ok       botmux-bot: live: recall",
		"must write to the bot once", "warning  botmux-bot: live: a click did not arrive")
	o.run("doctor", "--live", f.AddChat("Elsewhere", sim.Group, ann).ID).ends(1, "live: read the chat: ")
}

func TestLiveHearsAClickAndAFormWithoutADaemon(t *testing.T) {
	t.Parallel()
	o, f, app, ann := withBot(t)
	f.Configure(func(rules *sim.Rules) { rules.SubmitsNameOnly = true })
	doctor := o.run("doctor", "--live", f.AddChat("Dev", sim.Group, ann, app).ID)
	doctor.await("click its button and submit its form")
	card := f.Wait(sim.WithButton("Submit"))
	f.Click(ann, card, "Click")
	if toast := f.Submit(ann, card, "Submit", map[string]any{"text": "hi"}); toast.Content != "That arrived" {
		t.Errorf("the toast is %+v", toast)
	}
	doctor.ends(0, "ok       botmux-bot: live: receive a click", "ok       botmux-bot: live: receive a form with its values")
	if card, _ = f.Message(card.ID); !card.Recalled {
		t.Error("the card was left behind")
	}
}

func TestDoctorNoticesAnOperatorWhoseUnionIDCannotBeRead(t *testing.T) {
	o, f, app, ann := withBot(t)
	f.Revoke(app, sim.ScopeContacts)
	o.run("doctor").ends(1, "problem  botmux-bot: operators: "+ann.UnionID, "scopes: "+sim.ScopeContacts+" is missing")
}
