package demo

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/adapters/codex"
	"botmux/adapters/gemini"
	"botmux/adapters/scripted"
	"botmux/store/config"
)

func TestTheFirstInstalledCLIIsChosenOrElseTheScriptedOne(t *testing.T) {
	bin := t.TempDir()
	t.Setenv("PATH", bin)
	missing, installed := codex.Adapter{}.Traits(), gemini.Adapter{}.Traits()
	all := adapters.Set{scripted.New(os.Args[0]), codex.Adapter{}, gemini.Adapter{}}
	expect := func(id string, mock bool, want string) {
		t.Helper()
		cli, err := ChooseCLI(all, id, mock)
		if err != nil && !strings.Contains(err.Error(), want) || err == nil && cli.Traits().ID != want {
			t.Errorf("ChooseCLI(%q, %v) = %v, %v; want %q", id, mock, cli, err, want)
		}
	}
	expect("", false, scripted.ID)
	expect("", true, "none is on PATH")
	if err := os.WriteFile(filepath.Join(bin, installed.Binary), nil, 0o755); err != nil {
		t.Fatal(err)
	}
	expect("", false, installed.ID)
	expect("", true, installed.ID)
	expect(scripted.ID, false, scripted.ID)
	expect(missing.ID, false, "is not installed")
}

func TestOnlyACLIOnTheUsersAccountGetsTheirEnvironmentAndNeverTheirBotmux(t *testing.T) {
	user := []string{"HOME=/home/u", "API_KEY=k", "BOTMUX_HOME=/home/u/.botmux", "BOTS_CONFIG=/home/u/bots.json", "WEB_HOST=0.0.0.0"}
	for mode, want := range map[mode][]string{modeReal: user[:2], modeMock: nil, modeScripted: nil} {
		d := &demo{mode: mode, cli: codex.Adapter{}.Traits(), home: config.Home{Dir: "/scratch"}}
		env, err := d.environment(t.TempDir(), "http://127.0.0.1:1", user)
		inherited := slices.DeleteFunc(slices.Clone(env), func(variable string) bool { return !slices.Contains(user, variable) })
		if err != nil || !slices.Equal(inherited, want) || !slices.Contains(env, "BOTMUX_HOME=/scratch") {
			t.Errorf("%s: %v, %v", mode, env, err)
		}
	}
}
