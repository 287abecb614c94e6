package workdir_test

import (
	"context"
	"errors"
	"os"
	"strings"
	"testing"

	"go.uber.org/goleak"

	"botmux/assets/texts"
	"botmux/session/host"
	"botmux/session/sessiontest"
	"botmux/session/workdir"
	"botmux/store/config"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// pods has a machine for each session, and fails the test if one is started.
type pods struct{ t *testing.T }

func (pods) Command(string) []string               { return nil }
func (pods) Suspend(context.Context, string) error { return nil }
func (p pods) Prepare(context.Context, string, func(texts.Text)) error {
	p.t.Error("a machine was started")
	return errors.ErrUnsupported
}

func TestADirectoryIsFoundOnTheMachineThatIsMeant(t *testing.T) {
	rig := sessiontest.New(t)
	far := rig.AddHost("box")
	rig.UseHost("k8s", pods{t})
	for _, dir := range []string{rig.Home + "/src/here", rig.Home + "/src/a:b", far.Home + "/src/my shop", far.Home + "/notes"} {
		if err := os.MkdirAll(dir, 0o700); err != nil {
			t.Fatal(err)
		}
	}
	bot := config.Bot{WorkingDir: rig.Home + "/src", WorkingDirs: []string{rig.Home + "/src"}}
	shop := "box:" + far.Home + "/src/my shop"
	for _, c := range []struct{ on, typed, want, refusal string }{
		{typed: "here", want: rig.Home + "/src/here"},
		{typed: "a:b", want: rig.Home + "/src/a:b"},
		{typed: "box:~/src/my shop", want: shop},
		{typed: "“ＢＯＸ： ～/src/my shop”", want: shop},
		{typed: `box:"my shop"`, want: shop},
		{typed: "box:notes", want: "box:" + far.Home + "/notes"},
		{typed: "box:", want: "box:" + far.Home + "/src"},
		{on: "box", typed: "my shop", want: shop},
		{on: "box", typed: "local:~/src/here", want: rig.Home + "/src/here"},
		{on: "box", typed: "~/src/here", refusal: "no directory box:" + far.Home + "/src/here"},
		{typed: "~/notes", refusal: "no directory " + rig.Home + "/notes"},
		{typed: "bxo:~/notes", refusal: `No host is called "bxo". There are: local, box, k8s`},
		{typed: "k8s:/work/../srv", want: "k8s:/srv"},
		{typed: "k8s:shop", want: "k8s:~/shop"},
		{typed: "k8s:", want: "k8s:~"},
		{typed: "k8s:..", refusal: "no directory"},
	} {
		got, err := workdir.Finder{Hosts: rig.Hosts, Bot: bot, At: host.Address{Host: c.on}}.Find(t.Context(), c.typed)
		if c.refusal == "" && (err != nil || got != c.want) || c.refusal != "" && (err == nil || !strings.Contains(err.Error(), c.refusal)) {
			t.Errorf("%+v: got %q, %v", c, got, err)
		}
	}

	if !workdir.Gone(t.Context(), rig.Hosts, "box:~/gone") {
		t.Error("a missing directory is not gone")
	}
	far.Cut()
	finder := workdir.Finder{Hosts: rig.Hosts, Bot: bot}
	if _, err := finder.Find(t.Context(), "box:~/gone"); !errors.Is(err, host.ErrAway) || workdir.Gone(t.Context(), rig.Hosts, "box:~/gone") {
		t.Errorf("silence counts as an answer: %v", err)
	}
	if dir, err := finder.Assume(t.Context(), "box:api"); dir != "box:~/src/api" || err != nil {
		t.Errorf("assumed %q, %v", dir, err)
	}
}

func TestABotOnAHostKeepsTheTildeOfItsDirectories(t *testing.T) {
	home := config.Home{Dir: t.TempDir(), Env: map[string]string{"HOME": t.TempDir()}}
	bots := `[{"larkAppId": "cli_a", "larkAppSecret": "s", "host": "box", "workingDirs": ["～/src/", "work", "/srv/"], "defaultWorkingDir": "~"}]`
	if err := os.WriteFile(home.BotsFile(), []byte(bots), 0o600); err != nil {
		t.Fatal(err)
	}
	loaded, err := config.Load(home)
	if err != nil {
		t.Fatal(err)
	}
	bot := loaded.Bots[0]
	if got := strings.Join(bot.WorkingDirs, " ") + " " + workdir.OfBot(bot, bot.DefaultWorkingDir); got != "~/src ~/work /srv box:~" {
		t.Errorf("got %q", got)
	}
}
