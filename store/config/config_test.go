package config_test

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"botmux/assets/texts"
	"botmux/store/config"
)

func newHome(t testing.TB, files map[string]string, environ ...string) config.Home {
	t.Helper()
	dir := t.TempDir()
	for name, content := range files {
		write(t, filepath.Join(dir, name), content)
	}
	home, err := config.FindHome(slices.Concat([]string{"TZ=UTC", "BOTMUX_HOME=" + dir, "HOME=/home/ann"}, environ))
	if err != nil {
		t.Fatal(err)
	}
	return home
}

func write(t testing.TB, path, content string) {
	t.Helper()
	if err := config.WriteFile(path, []byte(content), 0o600); err != nil {
		t.Fatal(err)
	}
}

func load(t *testing.T, bots string) *config.Config {
	t.Helper()
	c, err := config.Load(newHome(t, map[string]string{"bots.json": bots}))
	if err != nil {
		t.Fatal(err)
	}
	return c
}

// entry is a sound bot, with more members on the next line.
func entry(appID, more string) string {
	return fmt.Sprintf("{\"larkAppId\": %q, \"larkAppSecret\": \"s3cret%s\", \"allowedUsers\": [\"ou_1\"],\n%s}", appID, strings.TrimPrefix(appID, "cli"), more)
}

var byZoneName = cmp.Transformer("name", (*time.Location).String)

func TestDefaults(t *testing.T) {
	c := load(t, "["+entry("cli_a", "")+"]")
	want := config.Bot{
		AppID: "cli_a", AppSecret: "s3cret_a", Brand: "feishu", Name: "0", MaxLiveWorkers: 30, Lang: texts.Zh,
		WorkingDir: "/home/ann", WorkingDirs: []string{"/home/ann"}, AllowedUsers: []string{"ou_1"}, P2PMode: "thread", MentionMode: "always",
		Zone: c.Zone, NoRootNamed: true,
	}
	if diff := cmp.Diff([]config.Bot{want}, c.Bots, byZoneName); diff != "" {
		t.Error(diff)
	}
	if got := c.Bots[0].BaseURL() + " " + c.Zone.String(); got != "https://open.feishu.cn Asia/Shanghai" || len(c.Warnings) > 0 {
		t.Errorf("got %s with warnings %q", got, c.Warnings)
	}
	if printed := fmt.Sprintf("%v %+v", c.Bots[0], c.Bots); strings.Contains(printed, "s3cret") {
		t.Errorf("printing a bot shows its secret: %s", printed)
	}
}

func TestOneObjectWithStraySpacesReadsLikeACleanList(t *testing.T) {
	clean := load(t, `[{"larkAppId": "cli_a", "larkAppSecret": "s", "brand": "lark", "allowedUsers": ["a@x.com", "ou_2"], "globalGrants": ["ou_3"],
		"chatGrants": {"oc_1": ["ou_4"]}, "workingDirs": ["/home/ann/a", "/b"], "oncallChats": [{"chatId": "oc_2", "workingDir": "/home/ann/c"}],
		"customPassthroughCommands": ["/goal"], "env": {"N": "1", "B": "true", "S": " x "}}]`)
	saved := load(t, `{" larkAppId": " cli_a\u200b", "larkAppSecret": "s\n", "brand": "Lark", "allowedUsers": [" a@x.com， ou_2 ", ""], "globalGrants": "ou_3",
		"chatGrants": {" oc_1 ": [" ou_4"]}, "workingDir": "~/a, /b/", "oncallChats": [{"chatId": "oc_2 ", "workingDir": "~/c"}], "model": null,
		"customPassthroughCommands": ["Goal"], "env": {"N": 1, "B": true, "S": " x ", "BOTMUX_HOME": "/x", "LARK_APP_SECRET": "y"}}`)
	if diff := cmp.Diff(clean.Bots, saved.Bots, byZoneName); diff != "" || len(clean.Bots) != 1 {
		t.Fatalf("refused: %v\n%s", clean.Refused, diff)
	}
	if got := saved.Bots[0].BaseURL(); got != "https://open.larksuite.com" {
		t.Errorf("a Lark bot calls %s", got)
	}
}

func TestABadBotIsRefusedAloneWithLineAndCause(t *testing.T) {
	for bad, want := range map[string]string{
		entry("cli_a", ""):                                   "line 3: app cli_a is already entry 0",
		entry("cli_b", `"name": "0"`):                        `line 3: the name "0" is already`,
		entry("cli_b", `"name": "a\nb"`):                     `line 4: "name" or "larkAppId" holds a line break`,
		entry("", ""):                                        `line 3: "larkAppId" is missing`,
		`{"larkAppId": "cli_b", "larkAppSecrets": "s3cret"}`: `did you mean "larkAppSecret"?`,
		`"cli_b"`:                                                "line 3: a bot must be an object",
		entry("cli_b", `"p2pOpen": "false"`):                     `line 4: "p2pOpen" must be true or false`,
		entry("cli_b", `"monthlyCallBudget": -1`):                `line 4: "monthlyCallBudget" must be a whole number`,
		entry("cli_b", `"maxLiveWorkers": -1`):                   `line 4: "maxLiveWorkers" must be a whole number`,
		entry("cli_b", `"globalGrants": [1]`):                    `line 4: each entry of "globalGrants" must be a text`,
		entry("cli_b", `"backendType": "screen"`):                `line 4: "backendType" must be one of: tmux, pty`,
		entry("cli_b", `"larkBaseUrl": "open.example"`):          `line 4: "larkBaseUrl" must be an address`,
		entry("cli_b", `"env": {"A": []}`):                       `line 4: "A" is not a variable`,
		entry("cli_b", `"oncallChats": [{"chatId": "oc_1"}]`):    `needs a "chatId" and a "workingDir"`,
		entry("cli_b", `"readIsolaton": true`):                   `line 4: "readIsolaton" is not a setting; did you mean "readIsolation"?`,
		entry("cli_b", `"sandboxHidePath": ["~/a"]`):             `did you mean "sandboxHidePaths"?`,
		entry("cli_b", `"regularGroupReplyMode": "flat"`):        `"flat" in "regularGroupReplyMode" must be one of: chat-topic,`,
		entry("cli_b", `"chatReplyModes": {"oc_1": "flat"}`):     `"flat" in "chatReplyModes" must be one of`,
		entry("cli_b", `"chatReplyModes": {"Ops": "chat"}`):      `"Ops" in "chatReplyModes" is not a chat's id`,
		entry("cli_b", `"Sandbox": true`):                        `did you mean "sandbox"?`,
		entry("cli_b", `"sandboxNetwrk": false`):                 `did you mean "sandboxNetwork"?`,
		entry("cli_b", `"sandboxPaths": {"denied": ["~/a"]}`):    `"denied" is not a setting`,
		entry("cli_b", `"messageQuota": {"defaultlimit": 3}`):    `did you mean "defaultLimit"?`,
		entry("cli_b", `"messageQuotas": {"defaultLimit": 3}`):   `did you mean "messageQuota"?`,
		entry("cli_b", `"quotaState": {"ou_1": {"limit": 1}}`):   `must be "chat:CHAT_ID:OPEN_ID" or`,
		entry("cli_b", `"quotaState": {"global:ou_1": {}}`):      `with "limit" above 0`,
		entry("cli_b", `"grantExpiryState": {"global:ou_1": 1}`): `"global:ou_1" must be an object`,
		entry("cli_b", `"disableCLIBypass": true`):               `did you mean "disableCliBypass"?`,
	} {
		c := load(t, "["+entry("cli_a", "")+",\n"+bad+",\n"+entry("cli_c", "")+"]")
		if len(c.Bots) != 2 || c.Bots[1].Index != 2 || len(c.Refused) != 1 {
			t.Errorf("%s: runs %v", bad, c.Bots)
			continue
		}
		got := c.Refused[0].Err.Error()
		if !strings.Contains(got, want) || !strings.Contains(got, "bots.json: entry 1, ") || strings.Contains(got, "s3cret") {
			t.Errorf("%s: refused with %q, want %q", bad, got, want)
		}
	}
}

func TestWhatIsIgnoredGetsOneWarning(t *testing.T) {
	for member, want := range map[string]string{
		`"workDirs": [], "x": 1`:             `"x" is not a setting`,
		`"modle": "m"`:                       `line 2: "modle" is not a setting and is ignored; did you mean "model"?`,
		`"writableTerminalLinkInCard": true`: `"writableTerminalLinkInCard" is ignored on purpose: it would hand a shell`,
		`"p2pMode": "group"`:                 `"thread" is used`,
		`"defaultOncall": {"enabled": true}`: `"defaultOncall" is off`,
	} {
		c := load(t, entry("cli_a", member))
		if all := strings.Join(c.Warnings, "\n"); len(c.Bots) != 1 || strings.Count(all, want) != 1 {
			t.Errorf("%s: %d bots and warnings %q, want %q", member, len(c.Bots), all, want)
		}
	}
}

// Our file has every key of Node's examples. Those are not ours to ship, and are loaded too where they lie beside the checkout.
func TestFilesOfBotmuxForNodeLoadUnchanged(t *testing.T) {
	originals, _ := filepath.Glob("../../../shared/cases/original-files/bots.*.json.example")
	for _, example := range append(originals, "testdata/bots.node.json") {
		path, _ := filepath.Abs(example)
		c, err := config.Load(newHome(t, nil, "BOTS_CONFIG="+path))
		if err != nil || len(c.Bots) < 5 || len(c.Refused)+len(c.Warnings) > 0 {
			t.Errorf("%s: %+v, %v", example, c, err)
		}
	}
}

func TestDotEnvYieldsToTheEnvironmentAndCanHoldTheOnlyBot(t *testing.T) {
	home := newHome(t, map[string]string{".env": "\ufeff# old\r\nLARK_APP_ID=cli_a\r\nexport LARK_APP_SECRET = 's#1'\r\nALLOWED_USERS=a@x.com, ou_2 # two\r\n" +
		"CLI_ID=other\nWEB_HOST=::1\nWEB_EXTERNAL_HOST=box\nKEY=\"a\\nb\nc\"\nno assignment\n"}, "WEB_HOST=127.0.0.1")
	c, err := config.Load(home)
	if err != nil {
		t.Fatal(err)
	}
	bot, web := c.Bots[0], home.Web()
	got := []string{bot.AppID, bot.AppSecret, bot.CLI, strings.Join(bot.AllowedUsers, "|"), web.Address(), web.ExternalHost, home.Getenv("KEY")}
	if diff := cmp.Diff([]string{"cli_a", "s#1", "other", "a@x.com|ou_2", "127.0.0.1:8800", "box", "a\nb\nc"}, got); diff != "" {
		t.Error(diff)
	}
}

func TestNoLineOfDotEnvIsLostInSilence(t *testing.T) {
	home := newHome(t, map[string]string{
		"bots.json": entry("cli_a", ""),
		".env":      "A='two\nlines' # note\n\nWEB_HOST＝127.0.0.1\nB=\"open\nC=\"c\"\nexport\tD: d\u200b\nset E=e\n  # F=f\nhttp://x?G=g",
	})
	if diff := cmp.Diff(map[string]string{"A": "two\nlines", "B": `"open`, "C": "c", "D": "d"}, home.DotEnv); diff != "" {
		t.Error(diff)
	}
	c, err := config.Load(home)
	if err != nil || len(c.Warnings) != 3 {
		t.Fatalf("got %+v, %v", c, err)
	}
	for i, line := range []int{4, 8, 10} {
		if !strings.Contains(c.Warnings[i], fmt.Sprintf(".env: line %d is ignored", line)) {
			t.Errorf("line %d: %s", line, c.Warnings[i])
		}
	}
}

func TestSettings(t *testing.T) {
	files := map[string]string{
		"bots.json":   "[" + entry("cli_a", `"idleSuspendMinutes": 0.5`) + "," + entry("cli_b", `"lang": "zh"`) + "]",
		"config.json": `{"lang": "en", "scheduleTimeZone": "Europe/Oslo", "clis": {"Mine": {"command": "x",},}}`,
	}
	c, err := config.Load(newHome(t, files))
	if err != nil {
		t.Fatal(err)
	}
	if c.Bots[0].Lang != texts.En || c.Bots[1].Lang != texts.Zh || c.Zone.String() != "Europe/Oslo" ||
		string(c.CLIs["mine"]) != `{"command": "x" }` || c.Bots[0].SuspendAfter() != 30*time.Second {
		t.Errorf("got %+v", c)
	}
	if _, err := config.Load(newHome(t, files, "BOTMUX_SCHEDULE_TIMEZONE=Mars/Base")); err == nil || !strings.Contains(err.Error(), `"Mars/Base" is not a time zone`) {
		t.Errorf("an unknown zone: %v", err)
	}
}

func TestAnEmptyHomePointsToSetupAndStaysEmpty(t *testing.T) {
	home := newHome(t, nil)
	if _, err := config.Load(home); !errors.Is(err, fs.ErrNotExist) || !strings.Contains(err.Error(), "botmux setup") {
		t.Errorf("got %v", err)
	}
	if made, _ := os.ReadDir(home.Dir); len(made) > 0 {
		t.Errorf("reading made %v", made)
	}
}

func TestSocketsOfLongHomesAreShortAndApart(t *testing.T) {
	long := "/" + strings.Repeat("x", 200)
	a, b := config.Home{Dir: long + "a"}.Socket("control"), config.Home{Dir: long + "b"}.Socket("control")
	if a == b || len(a) > 100 {
		t.Errorf("got %s and %s", a, b)
	}
}

func FuzzLoad(f *testing.F) {
	f.Add(entry("cli_a", `"env": {"A": 1}, "chatGrants": {"oc": "ou"}, "brandLabel": "", "oncallChats": {}`), "A='b\nc=d")
	f.Fuzz(func(t *testing.T, bots, dotEnv string) {
		dir := t.TempDir()
		for name, content := range map[string]string{"bots.json": bots, ".env": dotEnv} {
			if err := os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		home, _ := config.FindHome([]string{"BOTMUX_HOME=" + dir, "HOME=/home/ann", "BOTS_CONFIG=bots.json"})
		c, err := config.Load(home)
		if err != nil {
			return
		}
		for _, bot := range c.Bots {
			if bot.AppID == "" || bot.AppSecret == "" || !filepath.IsAbs(bot.WorkingDir) {
				t.Errorf("accepted %#v", bot)
			}
		}
	})
}

func TestAMisspeltNameInDotEnvIsWarnedOf(t *testing.T) {
	for name, want := range map[string]string{
		"WEB_HSOT": "did you mean WEB_HOST?", "web_host": "did you mean WEB_HOST?", "WEBHOST": "did you mean WEB_HOST?",
		"BOTMUX_WEB_HOST": "did you mean WEB_HOST?", "PUBLIC_URL": "did you mean BOTMUX_PUBLIC_URL?", "HTTPS_PROXXY": "did you mean HTTPS_PROXY?",
		"WEB_PORT": "did you mean BOTMUX_WEB_PROXY_BASE_PORT?", "BOTMUX_SCHEDULE_TIME_ZONE": "did you mean BOTMUX_SCHEDULE_TIMEZONE?",
		"BOTMUX_COLOUR": "is ignored", "BOTMUX_HOME": "set it in the environment",
		"WEB_HOST": "", "https_proxy": "", "ANTHROPIC_API_KEY": "", "GOPROXY": "", "FTP_PROXY": "", "DB_HOST": "", "CI": "", "TF": "", "CLIENT_ID": "",
	} {
		c, err := config.Load(newHome(t, map[string]string{"bots.json": "[]", ".env": name + "=s3cret\n"}))
		if err != nil {
			t.Fatal(err)
		}
		if got := strings.Join(c.Warnings, "\n"); !strings.Contains(got, want) || want == "" && got != "" || strings.Contains(got, "s3cret") {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}
