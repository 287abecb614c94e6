package codex

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"botmux/adapters"
)

func TestAToolPolicyIsAppliedWhollyOrRefused(t *testing.T) {
	spec := adapters.LaunchSpec{Dir: t.TempDir(), RunDir: t.TempDir(), Env: map[string]string{"HOME": t.TempDir()}}
	spec.Tools.Deny = []string{"exec_command"}
	if launch, err := (Adapter{}).Launch(spec); err != nil || !slices.Contains(launch.Args, "features.shell_tool=false") {
		t.Errorf("%v, %v", launch.Args, err)
	}
	for want, policy := range map[string]adapters.ToolPolicy{
		`deny cannot name "apply_patch"`: {Deny: []string{"exec_command", "apply_patch"}},
		"use deny":                       {Allow: []string{"exec_command"}},
	} {
		spec.Tools = policy
		if _, err := (Adapter{}).Launch(spec); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%+v: %v", policy, err)
		}
	}
}
