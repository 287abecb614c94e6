package gemini

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
)

func TestLaunchNeitherTrustsNorSkipsApprovalsWhereTheUserForbidsIt(t *testing.T) {
	for _, c := range []struct {
		rules, settings string
		trusts, skips   bool
	}{
		{`{}`, `{}`, true, true},
		{`{"/a":"DO_NOT_TRUST"}`, `{}`, false, false},
		{`{"/a":"DO_NOT_TRUST","/a/b/other":"TRUST_PARENT"}`, `{}`, true, true},
		{`{"/a/b/cc":"DO_NOT_TRUST"}`, `{"security":{"disableYoloMode":true}}`, true, false},
	} {
		env := map[string]string{"HOME": t.TempDir()}
		adaptertest.Write(t, filepath.Join(home(env), "trustedFolders.json"), c.rules)
		adaptertest.Write(t, filepath.Join(home(env), "settings.json"), c.settings)
		launch, err := Adapter{}.Launch(adapters.LaunchSpec{Dir: "/a/b/c", Env: env, Bypass: true, Attachments: "/files", RunDir: t.TempDir()})
		if err != nil || slices.Contains(launch.Args, "--skip-trust") != c.trusts || slices.Contains(launch.Args, "--yolo") != c.skips || launch.Asks == c.skips {
			t.Errorf("%+v: %+v, %v", c, launch, err)
		}
		if own, err := readTrust(launch.Env); err != nil || own["/files"] != "TRUST_FOLDER" || len(own) != 1+strings.Count(c.rules, ":") {
			t.Errorf("the launch's rules are %v, %v", own, err)
		}
	}
}
