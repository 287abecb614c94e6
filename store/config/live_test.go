package config_test

import (
	"context"
	"os"
	"strings"
	"testing"
	"time"

	"botmux/store/config"
)

func TestABadEditStopsNoBot(t *testing.T) {
	a, b := entry("cli_a", `"model": "old"`), entry("cli_b", `"model": "old"`)
	newB := entry("cli_b", `"model": "new"`)
	for name, edit := range map[string]struct{ file, want string }{
		"a syntax error":       {"[" + a + newB + "]", "cli_a:old cli_b:old"},
		"an emptied file":      {"", "cli_a:old cli_b:old"},
		"a wrong type":         {"[" + entry("cli_a", `"model": 1`) + "," + newB + "]", "cli_a:old cli_b:new"},
		"a mistyped id key":    {"[" + strings.Replace(a, "larkAppId", "larkApId", 1) + "," + newB + "]", "cli_a:old cli_b:new"},
		"a pasted duplicate":   {"[" + a + "," + b + "," + newB + "]", "cli_a:old cli_b:old"},
		"a deliberate removal": {"[" + newB + "]", "cli_b:new"},
	} {
		t.Run(name, func(t *testing.T) {
			home := newHome(t, map[string]string{"bots.json": "[" + a + "," + b + "]"})
			c, err := config.Load(home)
			if err != nil {
				t.Fatal(err)
			}
			write(t, home.BotsFile(), edit.file)
			for range 2 { // a second reading must not let go either
				c = c.Then(config.Load(home))
				var got []string
				for _, bot := range c.Bots {
					got = append(got, bot.AppID+":"+bot.Model)
				}
				if strings.Join(got, " ") != edit.want {
					t.Fatalf("runs %q, want %q", got, edit.want)
				}
			}
			if reported := c.Stale != nil || len(c.Refused) > 0; reported != (len(c.Bots) == 2) {
				t.Errorf("reported = %v", reported)
			}
		})
	}
}

func TestWatchSeesBothWaysOfSaving(t *testing.T) {
	home := newHome(t, map[string]string{"bots.json": "[]"})
	ctx, stop := context.WithCancel(t.Context())
	changed, done := make(chan struct{}, 10), make(chan error)
	go func() { done <- config.Watch(ctx, home, func() { changed <- struct{}{} }) }()
	for _, save := range []func(){
		func() {},
		func() { write(t, home.BotsFile(), "[ ]") },
		func() { _ = os.WriteFile(home.BotsFile(), []byte("[  ]"), 0o600) },
		func() { write(t, home.SettingsFile(), "{}") },
	} {
		save()
		select {
		case <-changed:
		case <-time.After(30 * time.Second):
			t.Fatal("a save went unnoticed")
		}
	}
	stop()
	if err := <-done; err != nil {
		t.Error(err)
	}
}
