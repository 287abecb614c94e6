package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"botmux/control/daemon"
	"botmux/store/config"
)

func TestEveryFieldOfNodesWorksOrIsListedAsRefusedOnPurpose(t *testing.T) {
	path, _ := filepath.Abs("store/config/testdata/every-field.node.json")
	home := config.Home{Dir: t.TempDir(), Env: map[string]string{"HOME": t.TempDir(), "BOTS_CONFIG": path}}
	c, err := daemon.Load(home, daemon.Product{Adapters: builtIn("botmux"), Features: features()})
	if err != nil || len(c.Bots) != 3 {
		t.Fatalf("%+v, %v", c, err)
	}

	var warned, listed []string
	onPurpose := regexp.MustCompile(`entry 2, line \d+: "(\w+)".* is ignored on purpose: \w`)
	for _, warning := range c.Warnings {
		if found := onPurpose.FindStringSubmatch(warning); found != nil {
			warned = append(warned, found[1])
		} else {
			t.Error(warning)
		}
	}
	page, err := os.ReadFile("docs/switching-from-node.md")
	if err != nil {
		t.Fatal(err)
	}
	_, section, _ := strings.Cut(string(page), "\n## Settings that are refused on purpose\n")
	section, _, _ = strings.Cut(section, "\n#")
	for _, row := range regexp.MustCompile("(?m)^\\| `\"?(\\w+)[^|]*\\| \\S").FindAllStringSubmatch(section, -1) {
		listed = append(listed, row[1])
	}
	if slices.Sort(warned); len(warned) == 0 || !slices.Equal(warned, slices.Sorted(slices.Values(listed))) {
		t.Errorf("the warnings name %q, and the page %q", warned, listed)
	}

	older := c.Bots[1]
	if paths := older.SandboxPaths; !older.Sandbox || !slices.Equal(paths.ReadOnly, []string{"/srv/docs"}) ||
		!slices.Equal(paths.Deny, []string{"/srv/keys", "/srv/hidden", "/srv/denied"}) {
		t.Errorf("Node's older names gave sandbox %v with %+v", older.Sandbox, paths)
	}
}
