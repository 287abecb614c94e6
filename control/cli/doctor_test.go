package cli

import (
	"fmt"
	"net/http/httptest"
	"strings"
	"testing"

	"botmux/lark/sim"
	"botmux/lark/sim/simtest"
)

func entryOf(f *simtest.Feishu, app *sim.App, more string) string {
	return fmt.Sprintf(`{"name": %q, "larkAppId": %q, "larkAppSecret": %q, "larkBaseUrl": %q, %s}`, app.Name, app.AppID, app.Secret, f.URL, more)
}

func TestDoctorGivesEachProblemItsCure(t *testing.T) {
	o, f := newOwner(t), simtest.Start(t)
	o.env = append(o.env, "WEB_HOST=127.0.0.1")
	well, ill, locked := f.AddApp("well"), f.AddApp("ill"), f.AddApp("locked")
	f.Revoke(ill, sim.ScopeSend)
	sound := `"cliId": "present", "allowedUsers": ["` + f.AddUser("Ann").Email + `"]`
	o.write(o.home.BotsFile(), "["+strings.Join([]string{
		entryOf(f, well, sound),
		entryOf(f, ill, `"cliId": "absent", "workingDir": "~/gone", "allowedUsers": ["nobody@x.com"]`),
		entryOf(f, &sim.App{Account: locked.Account, Secret: "wrong"}, sound),
		`{"larkAppId": "cli_refused"}`,
	}, ",")+"]", 0o644)

	said := o.run("doctor").ends(1,
		"chmod 600", "only on this machine", "botmux start", "botmux autostart enable", "6 problem(s)",
		"ok       botmux-well: CLI: ", "1.2.3", "ok       botmux-well: scopes",
		"problem  botmux-ill: CLI: ", "problem  botmux-ill: directory: ", "problem  botmux-ill: operators: nobody@x.com",
		"problem  botmux-ill: scopes: "+sim.ScopeSend+" is missing", "/app/"+ill.AppID+"/auth, then publish a version",
		"problem  botmux-locked: credentials: ", "/app/"+locked.AppID+"/baseinfo")
	if strings.Contains(said, well.Secret) {
		t.Errorf("a secret is in:\n%s", said)
	}
	o.run("doctor", "--bot", "well", "--json").ends(0, `"level": "ok"`)
}

func TestSetupAndDoctorNameMissingSubscriptionsAndAnUnpublishedVersion(t *testing.T) {
	o, f := newOwner(t), simtest.Start(t)
	o.env = append(o.env, "WEB_HOST=127.0.0.1")
	app := f.AddApp("deaf")
	f.Unsubscribe(app, "im.message.recalled_v1", "card.action.trigger")
	page := "/app/" + app.AppID + "/event"
	said := o.paste(f, app, "--operator", "ou_1").ends(0, page, "im.message.recalled_v1 (for", "card.action.trigger (for", "Publish a version")
	if strings.Contains(said, "im.message.receive_v1") {
		t.Errorf("setup asks for an event that the app has:\n%s", said)
	}
	o.run("doctor").ends(1, page, "warning  botmux-0: events: im.message.recalled_v1", "problem  botmux-0: events: card.action.trigger")
	f.HoldForReview(app)
	o.run("doctor").ends(1, "problem  botmux-0: version: a version waits for an admin", "/app/"+app.AppID+"/version")
}

func TestDoctorGoesOnPastAFileThatCannotBeRead(t *testing.T) {
	o := newOwner(t)
	o.write(o.home.BotsFile(), "[\n{,}]", 0o600)
	taken := httptest.NewServer(nil)
	defer taken.Close()
	o.env = append(o.env, "WEB_HOST=127.0.0.1", "BOTMUX_WEB_PROXY_BASE_PORT="+strings.TrimPrefix(taken.URL, "http://127.0.0.1:"))
	o.run("doctor").ends(1, "problem  configuration: ", "line 2", "problem  links: the web port", "is taken")
}
