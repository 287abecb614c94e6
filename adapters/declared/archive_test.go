package declared

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"botmux/adapters"
	"botmux/terminal"
)

func TestADeclarationListsAndForksConversationsAndCountsBackgroundWork(t *testing.T) {
	set, err := Load(map[string]json.RawMessage{"x": []byte(`{
		"command": "x", "resumeArgs": ["-r", "{conversation}"], "forkArgs": ["--fork={conversation}"],
		"screen": {"ready": "^>", "busy": "working", "background": "(\\d+) jobs running"},
		"transcript": {"paths": ["~/{conversation}.jsonl"], "directory": "meta.cwd",
			"records": [{"event": "prompt", "text": "asked"}, {"event": "said", "text": "said"}]}}`)})
	if err != nil {
		t.Fatal(err)
	}
	cli, env := set[0].(*adapter), map[string]string{"HOME": t.TempDir()}
	err = os.WriteFile(filepath.Join(env["HOME"], "one.jsonl"), []byte(`{"meta":{"cwd":"/shop"}}`+"\n"+`{"asked":"Fix it"}`+"\n"+`{"asked":"Again"}`), 0o600)
	all, listErr := cli.Conversations(env)
	if err := errors.Join(err, listErr); err != nil {
		t.Fatal(err)
	}
	if found := slices.Collect(all); len(found) != 1 || found[0].ID != "one" || found[0].Title != "Fix it" || found[0].Dir != "/shop" {
		t.Errorf("listed %+v", found)
	}

	spec := adapters.LaunchSpec{Env: env}
	err = cli.Fork(adapters.Parent{ID: "one", Env: env}, &spec)
	if launch, _ := cli.Launch(spec); err != nil || !slices.Equal(launch.Args, []string{"--fork=one"}) || launch.Conversation != "" {
		t.Errorf("a fork is launched as %+v: %v", launch, err)
	}

	conn, _ := cli.Open(adapters.Instance{Env: env})
	defer conn.Close()
	if look := conn.Look(terminal.Screen{Lines: []string{"2 jobs running", ">"}, Solid: []string{"2 jobs running", ">"}}, time.Now()); len(look.Tasks) != 2 || !look.Jobs {
		t.Errorf("the screen is read as %+v", look)
	}

	aiden := builtIn(t, "aiden").(*adapter)
	if _, err := aiden.Conversations(env); !errors.Is(err, errors.ErrUnsupported) || aiden.CanFork() {
		t.Errorf("a CLI that declares neither: %v", err)
	}
}
