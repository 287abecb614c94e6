package command

import (
	"strings"
	"testing"

	"botmux/lark/route"
)

func TestATableRefusesANameThatIsTakenAndARowWithoutARight(t *testing.T) {
	first := Parts{Commands: []Command{{Name: "/one", Aliases: []string{"/1"}, Right: route.Talk}}, Buttons: []Button{{Name: "press", Right: route.Talk}}}
	if _, err := NewTable([]Parts{first, {Commands: []Command{{Name: "/one more", Right: route.Talk}}}}); err != nil {
		t.Error(err)
	}
	for name, second := range map[string]Parts{
		"/one":   {Commands: []Command{{Name: "/one", Right: route.Talk}}},
		"/1":     {Commands: []Command{{Name: "/two", Aliases: []string{"/1"}, Right: route.Talk}}},
		"/clear": {Commands: []Command{{Name: "/clear", Right: route.Talk}}}, // the CLI's own
		"/t":     {Commands: []Command{{Name: "/t", Right: route.Talk}}},
		"/open":  {Commands: []Command{{Name: "/open"}}},
		"press":  {Buttons: []Button{{Name: "press", Right: route.Talk}}},
	} {
		if _, err := NewTable([]Parts{first, second}); err == nil || !strings.Contains(err.Error(), name) {
			t.Errorf("%s: got %v", name, err)
		}
	}
}
