package cli

import (
	"os"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"botmux/lark/sim"
	"botmux/lark/sim/simtest"
	"botmux/store/config"
)

// scan runs setup with a QR code, and answers it.
func (o *owner) scan(f *simtest.Feishu, answer sim.Scan, args ...string) (*running, *sim.App) {
	o.t.Helper()
	setup := o.run(append([]string{"setup", "--qr", "--base-url", f.URL}, args...)...)
	_, query, _ := strings.Cut(setup.await(f.URL+"/page"), f.URL)
	app, err := f.ScanQR(f.URL+strings.Fields(query)[0], answer)
	if err != nil {
		o.t.Fatal(err)
	}
	return setup, app
}

// paste runs setup with an app's id and secret.
func (o *owner) paste(f *simtest.Feishu, app *sim.App, args ...string) *running {
	o.stdin = " " + app.Secret + "\n"
	return o.run(append([]string{"setup", "--base-url", f.URL, "--app-id", app.AppID, "--app-secret-file", "-"}, args...)...)
}

func (o *owner) bots() []config.Bot {
	o.t.Helper()
	c, err := config.Load(o.home)
	if err != nil || len(c.Refused) > 0 {
		o.t.Fatalf("%+v, %v", c, err)
	}
	return c.Bots
}

func TestAScanMakesTheAppAndItsOperatorAndNamesTheScopeThatWasWithheld(t *testing.T) {
	t.Parallel()
	o, f := newOwner(t), simtest.Start(t)
	ann := f.AddUser("Ann")
	setup, app := o.scan(f, sim.Scan{By: ann, Lark: true, Withhold: []string{sim.ScopeGroupAll}}, "--brand", "lark", "--approvals", "ask", "--web", "local")
	said := setup.ends(0, "▀", sim.ScopeGroupAll+" (for", "https://open.larksuite.com/app/"+app.AppID+"/auth", "Publish a version", "botmux start")
	if strings.Contains(said, app.Secret) || strings.Count(said, " (for ") != 1 {
		t.Errorf("setup said:\n%s", said)
	}
	bot := o.bots()[0]
	got := []any{bot.AppID, bot.AppSecret, bot.Brand, bot.CLI, bot.AllowedUsers, bot.MentionMode, bot.DisableCLIBypass, o.read(o.home.Path(".env"))}
	want := []any{app.AppID, app.Secret, "lark", "present", []string{ann.OpenID(app)}, "topic", true, "WEB_HOST=127.0.0.1\n"}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
	if info, _ := os.Stat(o.home.BotsFile()); info.Mode().Perm() != 0o600 || !strings.Contains(o.read(o.home.Path("lark-scopes.json")), sim.ScopeGroupAll) {
		t.Errorf("bots.json has mode %v, or the scopes file is missing", info.Mode())
	}

	again, same := o.scan(f, sim.Scan{By: f.AddUser("Bob")}, "--edit", "0")
	if said := again.ends(0); same != app || strings.Contains(said, " (for ") || !cmp.Equal(o.bots()[0].AllowedUsers, bot.AllowedUsers) {
		t.Errorf("a second scan must only add the scope; setup said:\n%s", said)
	}
}

func TestAScanThatNamesNobodyKeepsTheAppAndAsksForAnOperator(t *testing.T) {
	t.Parallel()
	o, f := newOwner(t), simtest.Start(t)
	declined, _ := o.scan(f, sim.Scan{Error: "access_denied"})
	declined.ends(1, "declined on the phone")
	setup, app := o.scan(f, sim.Scan{NoUserInfo: true})
	setup.ends(1, "--edit "+app.AppID+" --operator")
	if bots := o.bots(); len(bots) != 1 || bots[0].AppSecret != app.Secret {
		t.Errorf("got %v", bots)
	}
}

func TestSetupWritesNothingUntilAllIsChecked(t *testing.T) {
	o, f := newOwner(t), simtest.Start(t)
	app := f.AddApp("Bot")
	o.run("setup").ends(1, "--qr")
	o.paste(f, &sim.App{Account: app.Account, Secret: "wrong"}, "--operator", "a@x.com").ends(1, "refuses the app id or the secret", "nothing was written")
	o.paste(f, app).ends(1, "needs an operator")
	o.paste(f, app, "--operator", "ann").ends(1, `"ann" is not a full email address`)
	o.paste(f, app, "--operator", "a@x.com", "--cli", "nope").ends(1, "present")
	o.paste(f, app, "--operator", "a@x.com", "--dir", "~/nowhere").ends(1, "nowhere is not a directory")
	o.env = append(o.env, "BOTMUX_WORKFLOW=1")
	o.paste(f, app, "--operator", "a@x.com").ends(2, "workflow")
	if content := o.read(o.home.BotsFile()); content != "" {
		t.Errorf("bots.json holds %s", content)
	}
}

func TestSetupAddsEditsReplacesAndRemoves(t *testing.T) {
	o, f := newOwner(t), simtest.Start(t)
	app := f.AddApp("Bot")
	o.write(o.home.BotsFile(), twoBots, 0o644)
	o.paste(f, app, "--operator", "a@x.com", "--operator", "ou_1", "--model", "m", "--cli", "absent", "--web", "lan").
		ends(0, "the bot is called Bot", "card.action.trigger", "Install absent", "can run commands", "plain HTTP")
	if o.read(o.home.BotsFile()+".bak") != twoBots || !strings.Contains(o.read(o.home.BotsFile()), `"mine": 1`) {
		t.Errorf("the backup or an unknown key is lost:\n%s", o.read(o.home.BotsFile()))
	}
	o.paste(f, app, "--operator", "a@x.com").ends(1, "already uses this app")
	o.run("setup", "--edit", "2", "--name", "one").ends(1, "already has this name")
	o.run("setup", "--edit", app.AppID, "--model", "-", "--dir", "~").ends(0)
	o.run("setup", "--remove", "one").ends(0, "Removed")
	if bots := o.bots(); len(bots) != 2 || bots[1].Model != "" || len(bots[1].AllowedUsers) != 2 || bots[0].MentionMode != "always" {
		t.Errorf("got %#v", bots)
	}
	o.paste(f, app, "--operator", "a@x.com", "--replace").ends(0)
	if bots := o.bots(); len(bots) != 1 {
		t.Errorf("got %v", bots)
	}
}

func TestSetupConvertsAnOldDotEnv(t *testing.T) {
	o, f := newOwner(t), simtest.Start(t)
	o.write(o.home.Path(".env"), "LARK_APP_ID=cli_old\nLARK_APP_SECRET=s\nALLOWED_USERS=a@x.com\n", 0o600)
	o.paste(f, f.AddApp("Bot"), "--operator", "a@x.com").ends(0)
	if bots := o.bots(); len(bots) != 2 || bots[0].AppID != "cli_old" || !strings.Contains(o.read(o.home.BotsFile()), "cli_old") {
		t.Errorf("got %v", bots)
	}
}

func TestUnaskedTheWebTerminalStaysOnThisMachine(t *testing.T) {
	o, f := newOwner(t), simtest.Start(t)
	o.paste(f, f.AddApp("Bot"), "--operator", "ou_1", "--yes").ends(0, "opens only on this machine")
	if home, err := config.FindHome(o.env); err != nil || home.Web().Host != "127.0.0.1" {
		t.Errorf("it listens on %q, %v", home.Web().Host, err)
	}
}

func TestTailscaleIsOfferedFirstAndOtherwiseThisMachine(t *testing.T) {
	with, without := webChoices("100.64.0.7"), webChoices("")
	if with[0] != "tailscale" || !strings.Contains(with[1], "100.64.0.7") || !cmp.Equal(with[2:], without) || without[0] != "local" {
		t.Errorf("got %q and %q", with, without)
	}
}

func TestSetupSaysAtOnceThatACompanyMailboxCannotBeLookedUp(t *testing.T) {
	o, f := newOwner(t), simtest.Start(t)
	ann := f.AddUser("Ann")
	said := o.paste(f, f.AddApp("Bot"), "--operator", "ann@corp.test", "--operator", ann.Email, "--operator", "+86"+ann.Mobile).
		ends(0, "ann@corp.test cannot be looked up", "company mailbox", "mobile number")
	if strings.Count(said, "cannot be looked up") != 1 {
		t.Errorf("setup said:\n%s", said)
	}
}
