package hosts

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"botmux/adapters/scripted"
	"botmux/assets/texts"
	"botmux/lark/command"
	"botmux/lark/feature/access"
	"botmux/lark/feature/conversations"
	"botmux/lark/feature/featuretest"
	"botmux/lark/feature/repos"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/session/host"
	"botmux/session/sessiontest"
	"botmux/store/config"
)

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	goleak.VerifyTestMain(m)
}

// world has a bot whose projects are in ~/src, and the host box. Both machines have shop; only this one has api, and only box web.
type world struct {
	*featuretest.World
	far         *sessiontest.Far
	here, there string // the two ~/src
}

func newWorld(t *testing.T, more ...command.Feature) world {
	t.Parallel()
	w := world{World: featuretest.New(t, append(more, Feature, repos.Feature)...)}
	w.far = w.AddHost("box")
	w.here, w.there = w.Rig.Home+"/src", w.far.Home+"/src"
	for _, dir := range []string{w.here + "/api", w.here + "/shop", w.there + "/shop", w.there + "/web"} {
		w.Must(errors.Join(os.MkdirAll(dir+"/.git", 0o700), os.WriteFile(dir+"/.git/HEAD", []byte("ref: refs/heads/main\n"), 0o600)))
	}
	w.Change(w.Claude, func(b *config.Bot) {
		b.CLI, b.WorkingDir, b.WorkingDirs, b.DefaultWorkingDir = scripted.ID, w.here, []string{w.here}, w.here+"/shop"
	})
	w.Start()
	w.phase(host.Up)
	return w
}

func (w world) phase(want host.Phase) {
	w.Eventually("box to be "+string(want), func() bool { return w.Rig.Hosts.State(host.Address{Host: "box"}).Phase == want })
}

func (w world) cut() {
	w.far.Cut()
	w.phase(host.Away)
}

func (w world) withPicker() {
	w.Change(w.Claude, func(b *config.Bot) { b.DefaultWorkingDir = "" })
}

// runsIn checks where a message has gone.
func (w world) runsIn(m sim.Message, want string) session.Info {
	w.T.Helper()
	info := w.Input(w.Claude, m).Session
	if got := info.Coming().Where(); got != want {
		w.T.Errorf("%s runs in %s, want %s", m, got, want)
	}
	return info
}

func (w world) answer(after sim.Message, start string) {
	w.T.Helper()
	w.Wait(sim.After(after), sim.FromBot, func(m sim.Message) bool { return strings.HasPrefix(m.Text, start) })
}

// picker waits for one that offers exactly these.
func (w world) picker(after sim.Message, want ...string) sim.Message {
	w.T.Helper()
	picker := w.Wait(sim.After(after), sim.Titled("Choose a project"))
	var got []string
	for _, control := range picker.Card.Controls {
		for _, option := range control.Options {
			got = append(got, option.Label)
		}
	}
	if !slices.Equal(got, want) {
		w.T.Fatalf("the picker offers %q, want %q", got, want)
	}
	return picker
}

func TestAHostIsChosenByAFirstMessageOrOnItsCard(t *testing.T) {
	w := newWorld(t)
	w.Ask(w.Ann, "@Claude /host bxo", `No host is called "bxo". There are: local, box.`)
	opener := w.Say(w.Ann, w.Topics, "@Claude /host “ＢＯＸ”")
	w.Wait(sim.Under(opener), sim.Containing("will run in box:"+w.there+"/shop"))
	w.runsIn(w.Reply(w.Ann, opener, "@Claude hello"), "box:"+w.there+"/shop")

	opener = w.Say(w.Ann, w.Topics, "@Claude /host")
	card := w.Wait(sim.Under(opener), sim.Containing("This topic runs on local."), sim.Containing("connected"))
	w.Click(w.Ann, card, "Use box")
	w.Wait(sim.Is(card), sim.Containing("Chose box"))
	w.Follow(w.Ann, opener, "@Claude /host local", "will run in local:"+w.here+"/shop")
	old := w.Follow(w.Ann, opener, "@Claude /host", "This topic runs on local.")
	w.runsIn(w.Reply(w.Ann, opener, "@Claude hello"), w.here+"/shop")
	w.Refused(w.Click(w.Ann, old, "Use box"), cardIsOld)

	w.cut()
	w.Ask(w.Ann, "@Claude /host", "the cable is cut")
	w.Ask(w.Ann, "@Claude /host box", "messages wait")
	w.Follow(w.Ann, opener, "@Claude /host box", "The host box cannot be reached")
}

func TestAMoveKeepsWhatWaitsAndLeavesTheConversationToResume(t *testing.T) {
	w := newWorld(t, conversations.Feature)
	w.Rig.Run()
	opener := w.Say(w.Ann, w.Topics, "@Claude /cd box:web")
	first := w.Reply(w.Ann, opener, "@Claude the plan [[wait move]] [[say planned]]")
	info := w.runsIn(first, "box:"+w.there+"/web")
	w.Eventually("the turn to begin", func() bool { return len(w.Rig.Model.Requests()) > 0 })
	info = w.Await(info.ID, func(info session.Info) bool { return info.Status == session.Working && info.Conversation != "" })
	told := w.Follow(w.Ann, opener, "@Claude /host local", "begins a new conversation in local:"+w.here+"/shop.")
	w.Contains(told.Text, "stays on box", "/host box and then /resume", "messages that wait are kept")
	waiting := w.Reply(w.Ann, opener, "@Claude [[run touch moved]] [[say arrived]]")
	w.Input(w.Claude, waiting)
	w.Rig.Model.Release("move")
	w.answer(first, "planned")
	w.answer(waiting, "arrived")
	_, err := os.Stat(filepath.Join(w.here, "shop", "moved"))
	w.Must(err)
	w.Await(info.ID, func(info session.Info) bool { return info.Status == session.Ready })

	w.Follow(w.Ann, opener, "@Claude /host box", "box:"+w.there)
	asked := w.Reply(w.Ann, opener, "@Claude /resume ~/src/web")
	list := w.Wait(sim.After(asked), sim.In(w.DM(w.Ann, w.Claude)), sim.Containing("box:~/src/web"))
	w.Click(w.Ann, list, "Carry on")
	w.Wait(sim.Under(opener), sim.Containing("Directory: box:"+w.there+"/web"))
	again := w.Reply(w.Ann, opener, "@Claude [[say again]]")
	w.answer(again, "again")
	if resumed := w.runsIn(again, "box:"+w.there+"/web"); resumed.Conversation != info.Conversation {
		t.Errorf("it went on with %s, and not with %s", resumed.Conversation, info.Conversation)
	}

	w.answer(w.Reply(w.Ann, opener, "@Claude /fork [[say forked]]"), "forked")
	inputs, requests := w.Inputs(), w.Rig.Model.Requests()
	if fork := inputs[len(inputs)-1].Session; fork.Where() != "box:"+w.there+"/web" || !strings.Contains(fmt.Sprint(requests[len(requests)-1].Parts), "the plan") {
		t.Errorf("the fork works in %s, and was sent %v", fork.Where(), requests[len(requests)-1].Parts)
	}
}

func TestMessagesForAHostThatIsAwayGoOnWhereverTheTopicMoves(t *testing.T) {
	w := newWorld(t)
	w.Change(w.Claude, func(b *config.Bot) {
		b.Host, b.WorkingDir, b.WorkingDirs, b.DefaultWorkingDir = "box", "~/src", []string{"~/src"}, "~/src/shop"
	})
	w.cut()
	w.Rig.Run()
	stays, moves := w.Say(w.Ann, w.Topics, "@Claude [[say stayed]]"), w.Say(w.Ann, w.Topics, "@Claude [[say moved]]")
	w.Wait(sim.Under(moves), sim.Containing("cannot be reached just now"))
	w.Follow(w.Ann, moves, "@Claude /host local", "goes on in "+w.here+"/shop")
	w.answer(moves, "moved")
	w.far.Restore()
	w.answer(stays, "stayed")
	w.Await(w.Input(w.Claude, stays).Session.ID, func(info session.Info) bool { return info.Where() == "box:"+w.there+"/shop" })

	w.cut()
	w.Follow(w.Ann, stays, "@Claude /host local", "box cannot be reached, and its CLI must be ended first")
}

func TestThePickerListsEveryMachineAndRemembersOneThatIsAway(t *testing.T) {
	w := newWorld(t)
	w.withPicker()
	opener := w.Say(w.Ann, w.Topics, "@Claude one")
	w.Choose(w.Ann, w.picker(opener, "1. api (main)", "2. shop (main)", "3. box:shop (main)", "4. box:web (main)"), "box:web")
	w.runsIn(opener, "box:"+w.there+"/web")

	// A host that is chosen while a message waits gets a picker of its own, and then that message.
	opener = w.Say(w.Ann, w.Topics, "@Claude two")
	w.Wait(sim.Under(opener), sim.Containing("box:web is in use"))
	w.Click(w.Ann, w.picker(w.Reply(w.Ann, opener, "@Claude /host box"), "3. box:shop (main)", "4. box:web (main) · in use"), "default directory")
	w.runsIn(opener, "box:"+w.there)

	for typed, want := range map[string]string{
		"shop": w.here + "/shop", "web": "box:" + w.there + "/web", "box:SHOP": "box:" + w.there + "/shop", "3": "box:" + w.there + "/shop",
		"box:api": "No repository or directory", "box:~/src/api": "There is no directory box:~/src/api", "wt box:~": "not in a git repository",
	} {
		w.Ask(w.Ann, "@Claude /repo "+typed, want)
	}

	w.cut()
	w.Ask(w.Ann, "@Claude /repo box:~/src/web", "The host box cannot be reached")
	w.picker(w.Say(w.Ann, w.Topics, "@Claude three"), "1. api (main)", "2. shop (main)", "3. box:shop (main) · away", "4. box:web (main) · away")
	opener = w.Say(w.Ann, w.Topics, "@Claude /host box")
	held := w.Reply(w.Ann, opener, "@Claude four")
	picker := w.picker(held, "3. box:shop (main) · away", "4. box:web (main) · away")
	w.Contains(picker.Text, "listed as last seen")
	w.Choose(w.Ann, picker, "box:shop")
	w.runsIn(held, "box:"+w.there+"/shop")
}

func TestAGuestPicksOnlyOnTheTopicsMachineWhichJudgesItsOwnLinks(t *testing.T) {
	w := newWorld(t)
	w.Change(w.Claude, func(b *config.Bot) {
		b.Host, b.WorkingDir, b.WorkingDirs, b.DefaultWorkingDir = "box", "~/src", []string{"~/src"}, ""
		b.GlobalGrants = []string{w.Bob.OpenID(w.Claude)}
	})
	opener := w.Say(w.Bob, w.Topics, "@Claude hello")
	picker := w.picker(opener, "1. box:shop (main)", "2. box:web (main)")
	w.Must(errors.Join(os.RemoveAll(w.there+"/web"), os.Symlink(w.far.Dir, w.there+"/web")))
	w.Refused(w.Choose(w.Bob, picker, "box:web"), texts.Text{En: "A guest may choose only a repository that lies in workingDirs. Choose another, or ask an operator to."})
	w.Choose(w.Bob, picker, "box:shop")
	w.runsIn(opener, "box:"+w.there+"/shop")
}

func TestABoundGroupRemembersItsHost(t *testing.T) {
	w := newWorld(t, access.Feature)
	w.Ask(w.Ann, "@Claude /oncall bind box:~/src/api", "There is no directory box:"+w.there+"/api")
	w.Ask(w.Ann, "@Claude /oncall bind box:web", "box:"+w.there+"/web")
	w.runsIn(w.Say(w.Bob, w.Topics, "@Claude hello"), "box:"+w.there+"/web")
	opener := w.Say(w.Ann, w.Topics, "@Claude /host local")
	w.runsIn(w.Reply(w.Ann, opener, "@Claude hello"), w.here+"/shop")
}

// pods has a machine for each session. None starts, since no CLI runs in its test.
type pods struct{}

func (pods) Command(string) []string                                 { return nil }
func (pods) Suspend(context.Context, string) error                   { return nil }
func (pods) Prepare(context.Context, string, func(texts.Text)) error { return errors.ErrUnsupported }

func TestAFleetHasNoPickerAndNoFork(t *testing.T) {
	w := newWorld(t, conversations.Feature)
	w.Rig.UseHost("k8s", pods{})
	opener := w.Say(w.Ann, w.Topics, "@Claude /host k8s")
	w.runsIn(w.Reply(w.Ann, opener, "@Claude hello"), "k8s:~")
	w.Follow(w.Ann, opener, "@Claude /fork", "a fork would get neither")
	opener = w.Say(w.Ann, w.Topics, "@Claude /repo k8s:/work/shop")
	w.runsIn(w.Reply(w.Ann, opener, "@Claude hello"), "k8s:/work/shop")
}

func TestAChoiceOnACardIsConfirmedInItsTopicWhereTheGroupSharesASession(t *testing.T) {
	w := newWorld(t)
	w.Change(w.Claude, func(b *config.Bot) { b.ReplyMode = config.ReplyShared })
	opener := w.Say(w.Ann, w.Group, "@Claude /host")
	w.Click(w.Ann, w.Wait(sim.Under(opener), sim.Containing("This topic runs on local."), sim.Containing("connected")), "Use box")
	w.Wait(sim.Under(opener), sim.Containing("will run in box:"+w.there+"/shop"))
}
