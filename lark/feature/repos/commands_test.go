package repos

import (
	"path/filepath"
	"testing"

	"go.uber.org/goleak"

	"botmux/lark/feature/featuretest"
	"botmux/lark/sim"
	"botmux/session"
	"botmux/session/sessiontest"
	"botmux/store/config"
)

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	goleak.VerifyTestMain(m)
}

func TestAPromptWaitsForItsRepositoryAndCdMovesOn(t *testing.T) {
	w := featuretest.New(t, Feature)
	api, web := filepath.Join(w.Rig.Dir, "api"), filepath.Join(w.Rig.Dir, "web")
	fakeRepo(t, api, "ref: refs/heads/main")
	fakeRepo(t, web, "ref: refs/heads/main")
	w.Change(w.Claude, func(b *config.Bot) { b.DefaultWorkingDir, b.WorkingDirs = "", []string{w.Rig.Dir} })
	w.Start().Rig.Run()
	opener := w.Say(w.Ann, w.Topics, "@Claude [[say started]]")
	w.Wait(sim.Under(opener), sim.Titled("Choose a project"))
	w.Follow(w.Ann, opener, "@Claude /repo nothing", "No repository or directory")
	w.ExpectTexts()

	w.Follow(w.Ann, opener, "@Claude /repo web", "Working in "+web)
	info := w.Input(w.Claude, opener).Session
	if info.Dir != web {
		t.Errorf("the session works in %s", info.Dir)
	}
	w.Wait(sim.Under(opener), sim.Titled("Ready"))
	w.Follow(w.Ann, opener, "@Claude /cd ../api", "goes on in "+api)
	w.Await(info.ID, func(info session.Info) bool { return info.Dir == api })
}
