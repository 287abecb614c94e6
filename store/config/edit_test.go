package config_test

import (
	"fmt"
	"os"
	"strings"
	"sync"
	"testing"

	"botmux/store/config"
)

func read(t *testing.T, path string) string {
	t.Helper()
	content, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if info, _ := os.Stat(path); info.Mode().Perm() != 0o600 {
		t.Errorf("%s has mode %v", path, info.Mode())
	}
	return string(content)
}

func TestEditKeepsUnknownKeysTheirOrderAndABackup(t *testing.T) {
	const before = `{"zeta": {"n": 12345678901234567890, "s": "<&>"}, /* note */ "larkAppId": "cli_a", "model": "m",}`
	home := newHome(t, map[string]string{"bots.json": before})
	if err := os.Chmod(home.BotsFile(), 0o644); err != nil {
		t.Fatal(err)
	}
	err := config.EditBots(home, func(entries *config.Entries) error {
		(*entries)[0].Delete("model")
		config.Set(&(*entries)[0], "lang", "en")
		return nil
	})
	got := strings.Join(strings.Fields(read(t, home.BotsFile())), "")
	if want := `[{"zeta":{"n":12345678901234567890,"s":"<&>"},"larkAppId":"cli_a","lang":"en"}]`; err != nil || got != want {
		t.Errorf("wrote %s (%v), want %s", got, err, want)
	}
	if backup := read(t, home.BotsFile()+".bak"); backup != before {
		t.Errorf("the backup is %s", backup)
	}
}

func TestACorruptFileIsReportedAndNotOverwritten(t *testing.T) {
	const torn = `[{"larkAppId": "cli_a", "larkAppSe`
	home := newHome(t, map[string]string{"bots.json": torn})
	err := config.EditBots(home, func(*config.Entries) error { return nil })
	if err == nil || !strings.Contains(err.Error(), "bots.json: line 1") || read(t, home.BotsFile()) != torn {
		t.Errorf("got %v, and the file is %s", err, read(t, home.BotsFile()))
	}
}

func TestEditsAtOnceLoseNothingAndAreNeverSeenTorn(t *testing.T) {
	const writers = 12
	home := newHome(t, map[string]string{"bots.json": "[]"})
	var all sync.WaitGroup
	for i := range writers {
		all.Go(func() {
			err := config.EditBots(home, func(entries *config.Entries) error {
				var added config.Object
				config.Set(&added, "larkAppId", fmt.Sprint("cli_", i))
				*entries = append(*entries, added)
				return nil
			})
			if _, readErr := config.ReadEntries(home); err != nil || readErr != nil {
				t.Error(err, readErr)
			}
		})
	}
	all.Wait()
	if entries, _ := config.ReadEntries(home); len(entries) != writers {
		t.Errorf("%d of %d entries are there", len(entries), writers)
	}
}

func TestSetDotEnvKeepsTheOtherLines(t *testing.T) {
	home := newHome(t, map[string]string{".env": "# WEB_HOST=x\nexport WEB_HOST=old\nKEY=1"})
	if err := config.SetDotEnv(home, "WEB_HOST", "new"); err != nil {
		t.Fatal(err)
	}
	if got := read(t, home.Path(".env")); got != "# WEB_HOST=x\nKEY=1\nWEB_HOST=new\n" {
		t.Errorf("wrote %q", got)
	}
}
