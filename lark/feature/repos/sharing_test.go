package repos

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"botmux/lark/feature/featuretest"
	"botmux/lark/sim"
	"botmux/store/config"
)

func offered(picker sim.Message) (labels []string) {
	for _, control := range picker.Card.Controls {
		for _, option := range control.Options {
			labels = append(labels, option.Label)
		}
	}
	return labels
}

func TestAGuestPicksOnlyWithinTheRootsThatTheOwnerNamed(t *testing.T) {
	w := featuretest.New(t, Feature)
	root, private := w.Rig.Dir, t.TempDir()
	for _, dir := range []string{root + "/api", root + "/web", private, w.Rig.Home, w.Set.Home.Dir} {
		fakeRepo(t, dir, "ref: refs/heads/main")
	}
	w.Must(os.Symlink(private, root+"/zlink"))
	w.Change(w.Claude, func(b *config.Bot) {
		b.DefaultWorkingDir, b.WorkingDirs = "", []string{root, w.Rig.Home, w.Set.Home.Dir}
		b.GlobalGrants = []string{w.Bob.OpenID(w.Claude)}
	})
	w.Start()
	if all := offered(w.Ask(w.Ann, "@Claude hello", "Choose a project")); len(all) != 5 {
		t.Errorf("an operator is offered %q", all)
	}
	opener := w.Say(w.Bob, w.Topics, "@Claude hello")
	picker := w.Wait(sim.Under(opener), sim.Titled("Choose a project"))
	if some := offered(picker); !slices.Equal(some, []string{"3. api (main)", "4. web (main)"}) {
		t.Errorf("a guest is offered %q", some)
	}

	w.Must(os.RemoveAll(root + "/web"))
	w.Must(os.Symlink(private, root+"/web"))
	w.Refused(w.Choose(w.Bob, picker, "web"), projectNotForGuests)
	w.Choose(w.Bob, picker, "api")
	if dir := w.Input(w.Claude, opener).Session.Dir; dir != filepath.Join(root, "api") {
		t.Errorf("the session works in %s", dir)
	}

	// The home directory is the root of a bot that names none, and what lies there is not for guests.
	fakeRepo(t, w.Rig.Home+"/diary", "ref: refs/heads/main")
	w.Change(w.Claude, func(b *config.Bot) {
		b.WorkingDir, b.WorkingDirs, b.NoRootNamed = w.Rig.Home, []string{w.Rig.Home}, true
	})
	if dir := w.Input(w.Claude, w.Say(w.Bob, w.Topics, "@Claude again")).Session.Dir; dir != w.Rig.Home {
		t.Errorf("the session works in %s, which a sandbox would not replace with an empty directory", dir)
	}
}
