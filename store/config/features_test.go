package config_test

import (
	"fmt"
	"strings"
	"testing"

	"botmux/store/config"
)

func TestAFeatureHasFieldsOfItsOwn(t *testing.T) {
	type greeting struct {
		Greeting string `json:"greeting"`
		Times    int    `json:"greetingTimes"`
	}
	entries := []string{entry("cli_a", `"greeting": "hello"`), entry("cli_b", `"greetting": "hello"`), entry("cli_c", `"greetingTimes": "many"`)}
	c, err := config.Load(newHome(t, map[string]string{"bots.json": "[" + strings.Join(entries, ",") + "]"}), greeting{"hi", 2})
	if err != nil {
		t.Fatal(err)
	}
	if got := config.Of[greeting](c.Bots[0]); got != (greeting{"hello", 2}) {
		t.Errorf("got %+v", got)
	}
	if got := config.Of[greeting](c.Bots[1]); got != (greeting{"hi", 2}) {
		t.Errorf("a bot that sets nothing has %+v", got)
	}
	if said := fmt.Sprint(c.Warnings); !strings.Contains(said, "greetting") || !strings.Contains(said, "greeting") {
		t.Errorf("a misspelt field: %s", said)
	}
	if len(c.Refused) != 1 || c.Refused[0].Bot.AppID != "cli_c" {
		t.Errorf("refused %+v", c.Refused)
	}
}
