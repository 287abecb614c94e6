package session

import (
	"testing"
	"time"

	"botmux/adapters"
	"botmux/bridge"
)

func (b *bench) sayAsGuest(token string) {
	b.admit([]bridge.Message{{Token: token, Key: token, Origin: bridge.Origin{Ref: token, Guest: true}}}, b.now)
}

// petition is the one that is open, or zero.
func (b *bench) petition() (open Petition) {
	for _, open = range b.Petitions {
		break
	}
	return open
}

func (b *bench) rule(p Petition, verdict Verdict) (err error) {
	_, err = Rule{Petition: p.ID, Obstacle: p.Obstacle, Verdict: verdict}.apply(b.core, b.now)
	return err
}

// endsConfined reports whether the next job ends the CLI, so that a confined one can follow.
func (b *bench) endsConfined() bool {
	for range 5 {
		b.arrange(b.now)
		work := b.next(b.now)
		if _, reads := work.(observeJob); !reads {
			return work == killJob{} && b.info.Confined
		}
		b.finish(result{Seen: &observation{At: b.now, Look: new(b.screen)}}, b.now)
	}
	return false
}

func TestAGuestsMessageWaitsForAnOperatorWhereConfiningWouldLoseSomething(t *testing.T) {
	for name, c := range map[string]struct {
		screen  adapters.Look
		foreign *Foreign
		want    Obstacle
	}{
		"an adopted pane":    {adapters.Look{State: adapters.Ready}, &Foreign{Adopted: true}, IsAdopted},
		"a background shell": {adapters.Look{State: adapters.Ready, Jobs: true}, nil, HasWork},
		"a background agent": {adapters.Look{State: adapters.Ready, Background: true}, nil, HasWork},
		"a person's draft":   {adapters.Look{State: adapters.Ready, Draft: "half a thought"}, nil, HasWork},
	} {
		b := newBench(c.screen)
		b.info.Foreign = c.foreign
		b.sayAsGuest("m1")
		b.pass(time.Minute)
		if got := b.petition().Obstacle; got != c.want || len(only[pasteJob](b.jobs))+len(only[killJob](b.jobs)) > 0 || len(only[Petition](b.outputs)) != 1 {
			t.Errorf("%s: the obstacle is %q after the outputs %v", name, got, b.outputs)
		}
		if err := b.rule(b.petition(), Allow); err != nil {
			t.Errorf("%s: %v", name, err)
		}
		b.screen.Draft, b.screenDue = "", true
		if b.pass(time.Second); len(only[pasteJob](b.jobs)) == 0 || b.info.Confined {
			t.Errorf("%s: the message was allowed, and is not typed as it is", name)
		}
	}
}

func TestBackgroundWorkGivesWayToAGuestWhenItEndsOrIsGivenUp(t *testing.T) {
	for _, givenUp := range []bool{false, true} {
		b := newBench(adapters.Look{State: adapters.Ready, Jobs: true})
		b.sayAsGuest("m1")
		b.pass(time.Minute)
		if !givenUp {
			b.screen.Jobs, b.screenDue = false, true
		} else if err := b.rule(b.petition(), Confine); err != nil {
			t.Fatal(err)
		}
		if !b.endsConfined() || len(b.Petitions) > 0 {
			t.Errorf("given up: %v. The workspace is %+v, and open are %v", givenUp, b.info.Workspace, b.Petitions)
		}
	}
}

func TestAnOperatorCannotAllowWordsThatWereEditedSinceTheCard(t *testing.T) {
	b := newBench(adapters.Look{State: adapters.Ready})
	b.info.Foreign = &Foreign{Adopted: true}
	b.sayAsGuest("m1")
	b.pass(time.Second)
	seen := b.petition()
	b.command(Edit{Ref: "m1", Input: Input{Text: "something else"}}, func(error) {}, b.now)
	b.pass(time.Second)
	if err := b.rule(seen, Allow); err == nil || b.petition().ID == "" {
		t.Errorf("the old card's click gave %v, and open is %+v", err, b.petition())
	}
}

func TestAChangeOfWorkspaceWaitsForBackgroundWorkUntilAMessageComes(t *testing.T) {
	b := newBench(adapters.Look{State: adapters.Ready, Jobs: true})
	b.command(Reconfigure(func(w *Workspace) { w.Confined = true }), func(error) {}, b.now)
	if b.pass(time.Minute); b.info.Confined || !b.info.Coming().Confined {
		t.Fatalf("the workspace is %+v, and next is %+v", b.info.Workspace, b.info.Next)
	}
	if b.say("m1"); !b.endsConfined() || len(only[Notice](b.outputs)) != 1 {
		t.Errorf("the workspace is %+v, and the topic heard %v", b.info.Workspace, b.outputs)
	}
}
