package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func homeWith(t *testing.T, dirs ...string) (Home, string) {
	t.Helper()
	user := t.TempDir()
	for _, dir := range dirs {
		if err := os.MkdirAll(filepath.Join(user, dir), 0o700); err != nil {
			t.Fatal(err)
		}
	}
	return Home{Dir: user, Env: map[string]string{"HOME": user}}, user
}

func TestAPathIsReadAsPhonesAndInputMethodsWriteIt(t *testing.T) {
	meant := map[string][]string{
		"shop": {
			"～/shop", "～／shop", "〜/shop/", "~、shop", `~\shop`, "$HOME/shop", "${HOME}/shop", "shop", "./shop", "。/shop", "～／ｓｈｏｐ",
			"\u202a~/shop\u202c", "~/sh\u200bop", "\u3000~/shop\u00a0", "~/shop。", "~/shop.", "`~/shop`", "「～/shop」", "“~/shop”。", "@/shop", "file://@/shop",
		},
		"my shop": {
			"@/my shop", `"@/my shop"`, "'~/my shop'", "“~/my shop”", "”~/my shop”", "‘～/my shop’", `~/my\ shop`, `~/"my shop"`,
			"~/my\u00a0shop", "~/my\u3000shop", "file://@/my%20shop", "file://localhost@/my%20shop/",
		},
		"ann's--app": {"~/ann’s—app", "~/ann's--app"},
		"caf\u00e9":  {"~/cafe\u0301"},
		".config/x":  {"～／。config／x"},
		// What is really called so comes before any guess.
		"店（旧）":    {"～/店（旧）", "～／店（旧）"},
		"a、b":     {"~/a、b", "～、a、b"},
		"a/b":     {"~/a/b", "~/a／b"},
		"「notes」": {"「notes」"},
		"notes":   {"“notes”"},
		"v1.":     {"v1."},
		"":        {"～", "shop/..", "~/"},
	}
	dirs := []string{"v1", "店(旧)"}
	for dir := range meant {
		dirs = append(dirs, dir)
	}
	home, user := homeWith(t, dirs...)
	for dir, spellings := range meant {
		for _, typed := range spellings {
			typed = strings.Replace(typed, "@", user, 1)
			if got, found := home.FindDir(typed, "/nowhere", user); !found || got != filepath.Join(user, dir) {
				t.Errorf("%q is read as %q (found: %t), want %q", typed, got, found, dir)
			}
		}
	}
}

func TestAPathThatIsNotThereIsNamedPlainlyAndNeverMistakenForAnother(t *testing.T) {
	home, user := homeWith(t, "shop")
	for typed, want := range map[string]string{
		"“～/gone（旧）”": user + "/gone（旧）", "gone": user + "/gone", "~/shop/gone/.": user + "/shop/gone", "。。。": user + "/。。。",
		"": "", "\u200b": "", `""`: "",
	} {
		if got, found := home.FindDir(typed, user); found || got != want {
			t.Errorf("%q is read as %q (found: %t), want %q", typed, got, found, want)
		}
	}
}

func TestTheDirectoriesOfBotsJSONAreReadTheSameWay(t *testing.T) {
	home, user := homeWith(t, "my shop", "a,b", "api")
	bots := `[{"larkAppId": "cli_a", "larkAppSecret": "s", "workingDir": "“～／my shop”，～/api", "defaultWorkingDir": "～/api",
		"cliPathOverride": "～/bin/cli", "oncallChats": [{"chatId": "oc_1", "workingDir": "~/my\\ shop"}]},
		{"larkAppId": "cli_b", "larkAppSecret": "t", "workingDir": "~/a,b", "cliPathOverride": "claude"}]`
	if err := WriteFile(home.BotsFile(), []byte(bots), 0o600); err != nil {
		t.Fatal(err)
	}
	c, err := Load(home)
	if err != nil || len(c.Bots) != 2 {
		t.Fatal(c, err)
	}
	a, b := c.Bots[0], c.Bots[1]
	got := strings.Join(append(a.WorkingDirs, a.DefaultWorkingDir, a.CLIPath, a.OncallChats[0].WorkingDir, b.WorkingDir, b.CLIPath), "|")
	if want := strings.ReplaceAll("~/my shop|~/api|~/api|~/bin/cli|~/my shop|~/a,b|claude", "~", user); got != want {
		t.Errorf("got  %s\nwant %s", got, want)
	}
}

func TestAHungMountIsWaitedForOnceAndAskedAgainWhenItAnswers(t *testing.T) {
	dir, err := os.Stat(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		mounted, start := make(chan struct{}), time.Now()
		ask := func(string) (os.FileInfo, error) { <-mounted; return dir, nil }
		first, second := statWith(ask, "/mnt/nfs"), statWith(ask, "/mnt/nfs")
		if first != nil || second != nil || time.Since(start) != statWait {
			t.Errorf("two looks took %s", time.Since(start))
		}
		close(mounted)
		synctest.Wait()
		if statWith(ask, "/mnt/nfs") == nil {
			t.Error("it still counts as hung")
		}
	})
}
