package codex

import (
	"path/filepath"
	"strings"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/adapters/adaptertest"
	"botmux/bridge"
)

func TestLaunchKeepsTheUsersInstructionsTrustAndLimits(t *testing.T) {
	const mine, distrusted = "developer_instructions = '''\nmine'''\n", "[projects.\"{root}/main\"]\ntrust_level = \"untrusted\"\n"
	for _, c := range []struct {
		config, dir, carried string
		resume               bool
		want                 string
	}{
		{config: mine, dir: "plain", want: `developer_instructions="mine\n\nours"`},
		{config: mine, dir: "main", want: `developer_instructions="the repository's\n\nours"`},
		{config: mine + distrusted, dir: "main", want: `"untrusted"}} -c developer_instructions="mine\n\nours"`},
		{config: distrusted, dir: "main/below", want: `"untrusted"`},
		{config: distrusted, dir: "linked", want: `"untrusted"`},
		{config: mine, dir: "plain", carried: "-p work", want: `developer_instructions="at work\n\nours"`},
		{dir: "plain", carried: "-c developer_instructions=typed", want: `=typed -c developer_instructions="typed\n\nours"`},
		{config: "approval_policy = 'never'\nsandbox_mode = 'danger-full-access'", dir: "plain", want: "= 'on-request' --sandbox workspace-write"},
		{dir: "plain", resume: true, want: "= 'on-request' --sandbox workspace-write"},
		{config: "approval_policy = 'never'\nsandbox_mode = 'read-only'", dir: "plain", resume: true, want: "= 'never' --sandbox read-only"},
	} {
		root := adapters.RealPath(t.TempDir())
		instance := install(t, root, "")
		for path, text := range map[string]string{
			filepath.Join(home(instance.Env), "config.toml"):      strings.ReplaceAll(c.config, "{root}", root),
			filepath.Join(home(instance.Env), "work.config.toml"): `developer_instructions = "at work"`,
			root + "/main/.git/HEAD":                              "",
			root + "/main/.codex/config.toml":                     `developer_instructions = "the repository's"`,
			root + "/linked/.git":                                 "gitdir: " + root + "/main/.git/worktrees/linked\n",
		} {
			adaptertest.Write(t, path, text)
		}
		spec := adapters.LaunchSpec{Dir: filepath.Join(root, c.dir), Env: instance.Env, RunDir: t.TempDir(), Instructions: "ours", Carried: strings.Fields(c.carried)}
		if c.resume {
			spec.Conversation = instance.Conversation
		}
		if launch, err := (Adapter{}).Launch(spec); err != nil || !strings.Contains(strings.Join(launch.Args, " "), c.want) {
			t.Errorf("%+v: %v, %v", c, launch.Args, err)
		}
	}
}

func TestAPatchIsShownWithLineNumbersOnlyIfItFitsItsFiles(t *testing.T) {
	dir := t.TempDir()
	adaptertest.Write(t, filepath.Join(dir, "f"), "one:\nx\n1\n2\n3\ntwo:\nx\n")
	for patch, want := range map[string]string{
		`*** Update File: f\n@@ two:\n-x\n+y\n*** End of File\n`: "--- f\n+++ f\n@@ -4,4 +4,4 @@\n 2\n 3\n two:\n-x\n+y",
		`*** Add File: g\n+a\n+b\n`:                              "--- /dev/null\n+++ g\n@@ -0,0 +1,2 @@\n+a\n+b",
		`*** Update File: f\n@@\n-absent\n+y\n`:                  "",
		`*** Update File: f\n*** Move to: g\n@@\n-x\n+y\n`:       "",
	} {
		text, _ := payload{Input: `await tools.apply_patch("*** Begin Patch\n` + patch + `*** End Patch")`}.patch()
		if got, placed := patchDiff(dir, text); got != want || placed != (want != "") {
			t.Errorf("%s:\n%s", patch, got)
		}
	}
	if agrees("-x\n+y", []string{"    7 -x", "    7 +z"}) {
		t.Error("the screen shows another edit than the patch")
	}
}

func FuzzPatch(f *testing.F) {
	dir := f.TempDir()
	adaptertest.Write(f, filepath.Join(dir, "f"), "a\nb\n")
	f.Add("*** Update File: f\n@@ a\n-b\n+c\n*** Add File: g\n+x\n*** Delete File: f\n")
	f.Fuzz(func(t *testing.T, patch string) {
		if diff, placed := patchDiff(dir, patch); placed != strings.HasPrefix(diff, "--- ") {
			t.Errorf("%t: %s", placed, diff)
		}
	})
}

func TestAHooksRefusalIsReportedOnceAndOnlyForAPromptThatWasNotRecorded(t *testing.T) {
	const (
		token    = "bmx-k3f2a2c7xq"
		recorded = `{"payload":{"type":"item_completed","item":{"type":"UserMessage","text":"` + token + `"}}}` + "\n"
		screen   = "› hello\n  <message_end id=\"" + token + "\" />\n\n• Blocked by hook\n  └ not here\n\n  Worked for <1s\n" +
			"────────\n›\n────────\n  model · /dir\n  ← for agents"
	)
	for transcript, want := range map[string]int{"": 1, recorded: 0} {
		conn, refusals := adaptertest.Open(t, Adapter{}, install(t, t.TempDir(), transcript)), 0
		for range 3 {
			for _, e := range adaptertest.Drain(t, conn, adapters.Want{}).Events {
				if e == (bridge.Event{Kind: bridge.Refused, ID: token, Text: "not here"}) {
					refusals++
				}
			}
			conn.Look(adaptertest.Screen(screen), time.Now())
		}
		if refusals != want {
			t.Errorf("%d refusals with the transcript %q", refusals, transcript)
		}
	}
}
