package main

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"botmux/lark/command"
	"botmux/lark/feature/featuretest"
	"botmux/store/config"
)

func TestNoCommandOrButtonShadowsAnother(t *testing.T) {
	all := featuretest.New(t, features()...).Set.Parts
	if _, err := command.NewTable(all); err != nil {
		t.Error(err)
	}
	if _, err := command.NewTable(append(all, all[0])); err == nil {
		t.Error("a feature that is listed twice was accepted")
	}
}

func TestEverySettingIsInTheManualAndHasOneOwner(t *testing.T) {
	manual, err := os.ReadFile("docs/configuration.md")
	if err != nil {
		t.Fatal(err)
	}
	bots, settings, _ := strings.Cut(string(manual), "\n## config.json")
	ofBots := []any{config.Bot{}}
	for _, feature := range features() {
		if feature.Settings != nil {
			ofBots = append(ofBots, feature.Settings)
		}
	}
	for section, structs := range map[string][]any{bots: ofBots, settings: {config.Settings{}}} {
		seen := map[string]bool{}
		for _, fields := range structs {
			for field := range reflect.TypeOf(fields).Fields() {
				key, _, _ := strings.Cut(field.Tag.Get("json"), ",")
				switch {
				case key == "-":
				case key == "" || seen[key]:
					t.Errorf("%T.%s needs a JSON name of its own", fields, field.Name)
				case !regexp.MustCompile("(?m)^\\|[^|]*`" + key + "`").MatchString(section):
					t.Errorf("docs/configuration.md has no row for %s", key)
				}
				seen[key] = true
			}
		}
	}
}
