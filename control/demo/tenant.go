package demo

import (
	"fmt"
	"slices"

	"botmux/assets/texts"
	"botmux/lark/sim"
)

// tenant is the simulated Feishu with the demo's cast in it.
type tenant struct {
	*sim.Server
	people []*sim.Account // the first is the operator
	bots   []*sim.App
}

func newTenant(lang texts.Lang) *tenant {
	t := &tenant{Server: sim.New()}
	t.Configure(func(r *sim.Rules) { r.RateLimits, r.ReconnectInterval, r.ReconnectNonce = true, 1, 0 })
	alice, bob := t.AddUser("Alice"), t.AddUser("Bob")
	coder, reviewer := t.AddApp("Coder"), t.AddApp("Reviewer")
	t.people, t.bots = []*sim.Account{alice, bob}, []*sim.App{coder, reviewer}
	t.AddChat(texts.DemoTopicGroup.In(lang), sim.TopicGroup, alice, bob, coder, reviewer)
	t.AddChat(texts.DemoGroup.In(lang), sim.Group, alice, bob, coder, reviewer)
	t.DM(alice, coder)
	t.DM(bob, coder)
	return t
}

func (t *tenant) accounts() []*sim.Account {
	all := slices.Clone(t.people)
	for _, bot := range t.bots {
		all = append(all, bot.Account)
	}
	return all
}

func (t *tenant) person(id string) (*sim.Account, error) {
	for _, person := range t.people {
		if person.UnionID == id {
			return person, nil
		}
	}
	return nil, fmt.Errorf("there is no person %q", id)
}

func (t *tenant) chat(id string) *sim.Chat {
	for _, chat := range t.Chats() {
		if chat.ID == id {
			return chat.Chat
		}
	}
	return nil
}
