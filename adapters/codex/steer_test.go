package codex

import (
	"slices"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
)

func TestAnAnswerThatAMessageWaitedForGoesOutByItself(t *testing.T) {
	_, batch := recorded(t, "steer-after-answer")
	if got, want := adaptertest.Story(batch.Events), "[[say one\\n\\n]][[sl… > answered one a b c\nbmx-aaa second line… > answered two"; got != want {
		t.Errorf("%s\nwant\n%s", got, want)
	}
}

func TestOnlyAProcessThatWasLaunchedForItIsSteered(t *testing.T) {
	instance := install(t, t.TempDir(), "")
	joins := func() bool {
		screen := adaptertest.Screen(adaptertest.File(t, "screen-steering.txt"), placeholder)
		return adaptertest.Open(t, Adapter{}, instance).Look(screen, time.Now()).Joins
	}
	if instance.RunDir = t.TempDir(); joins() {
		t.Error("a message would cut the answer off")
	}
	carried := []string{"-c", `tui.keymap.global.submit="ctrl-s"`}
	launch, err := Adapter{}.Launch(adapters.LaunchSpec{Dir: instance.Dir, Env: instance.Env, RunDir: instance.RunDir, Carried: carried})
	if err != nil || !joins() || !slices.Contains(launch.Args, `tui.keymap.composer.submit=["ctrl-s","ctrl-alt-y"]`) {
		t.Errorf("%v, %v, joins: %t", launch.Args, err, joins())
	}
}
