package nodeimport_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"

	"botmux/adapters"
	"botmux/adapters/scripted"
	"botmux/control/nodeimport"
	"botmux/lark/contacts"
	"botmux/lark/topic"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
	"botmux/workflow/schedule"
)

func id(n int) string { return fmt.Sprintf("%08d-0000-4000-8000-000000000000", n) }

// record is a session of botmux for Node. Later members override the usual ones.
func record(n int, more string) string {
	return fmt.Sprintf(`%q: {"chatId": "oc_1", "rootMessageId": "om_%d", "title": "t", "status": "active", "cliId": "scripted",
		"createdAt": "2026-05-29T07:00:00.000Z", "pid": 1, "webPort": 9, "new": {"x": 1}%s}`, id(n), n, more)
}

func nodeHome(t *testing.T) nodeimport.Options {
	t.Helper()
	home := config.Home{Dir: t.TempDir(), Env: map[string]string{"HOME": "/home/ann"}}
	task := `"chatId": "oc_1", "prompt": "p", "createdAt": "2026-05-29T07:00:00.000Z"`
	for name, content := range map[string]string{
		"bots.json": `[{"larkAppId": "cli_a", "larkAppSecret": "s", "cliId": "scripted", "workingDir": "/default"}, {"larkAppId": "cli_b", "larkAppSecret": "t"}]`,
		".data-dir": home.Path("elsewhere") + "\n",
		"elsewhere/sessions-cli_a.json": "{" + strings.Join([]string{
			record(1, `, "workingDir": "~/api", "cliId": "other", "cliSessionId": "c1", "ownerOpenId": "ou_1"`),
			record(2, `, "scope": "chat", "lastMessageAt": "2026-06-01T00:00:00.000Z"`),
			record(3, `, "scope": "chat"`),
			record(4, `, "status": "closed", "rootMessageId": "om_1"`),
			record(5, `, "cliId": ""`),
			record(6, `, "createdAt": 7`),
			record(7, `, "larkAppId": "cli_gone"`),
			record(8, `, "adoptedFrom": {"tmuxTarget": "0:1.0", "originalCliPid": 1, "sessionId": "c8", "cwd": "/theirs"}`),
			`"../../x": {"chatId": "oc_1"}`,
		}, ",") + "}",
		"elsewhere/sessions.json":       "{" + record(1, `, "workingDir": "/stale"`) + "," + record(9, "") + "}",
		"elsewhere/sessions-cli_b.json": `{"torn`,
		"elsewhere/schedules.json": `{
			"0000000a": {` + task + `, "schedule": "not parsed again", "parsed": {"kind": "cron", "expr": "50 17 * * *", "display": "x"}, "rootMessageId": "om_1", "repeat": {"times": null, "completed": 2}},
			"0000000b": {` + task + `, "schedule": "0 25 * * *", "rootMessageId": "om_2"},
			"0000000c": {"prompt": "no chat"}}`,
		"bots/cli_b/schedules.json":               `{"0000000d": {` + task + `, "parsed": {"kind": "interval", "minutes": 5}, "enabled": false, "creatorChatId": "oc_2", "workingDir": "~"}}`,
		"elsewhere/observed-bots-cli_a-oc_1.json": `{"ou_peer": {"name": "Peer", "source": "introduce", "lastSeenAt": 1780000000000}}`,
	} {
		if err := config.WriteFile(home.Path(name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	c, err := config.Load(home)
	if err != nil {
		t.Fatal(err)
	}
	return nodeimport.Options{Home: home, Config: c, CLIs: adapters.Set{scripted.New("/bin/botmux")}, TmuxSocket: home.Path("no-server")}
}

func snapshot(t *testing.T, home config.Home) map[string]string {
	t.Helper()
	files := map[string]string{}
	err := filepath.WalkDir(home.Dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			content, _ := os.ReadFile(path)
			files[path] = string(content)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return files
}

func run(t *testing.T, options nodeimport.Options) nodeimport.Report {
	t.Helper()
	report, err := nodeimport.Import(t.Context(), options)
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func inStore(t *testing.T, home config.Home, fn func(*store.Tx) error) {
	t.Helper()
	db, err := store.Open(home.Database())
	if err != nil {
		t.Fatal(err)
	}
	defer db.Close()
	if err := db.Update(fn); err != nil {
		t.Fatal(err)
	}
}

func stored(t *testing.T, home config.Home) (lines []string) {
	t.Helper()
	inStore(t, home, func(tx *store.Tx) error {
		tasks, _ := schedule.List(tx)
		for _, task := range tasks {
			lines = append(lines, fmt.Sprintf("task %s %s%d %v paused=%v runs=%d from=%s", task.ID, task.Rule.Expr, task.Rule.Minutes, task.Target, task.Paused, task.Runs, task.From.Chat))
		}
		met, _ := contacts.PeersIn(tx, "cli_a", "oc_1")
		for _, peer := range met {
			lines = append(lines, fmt.Sprint("peer ", peer.ID, " ", peer.Name))
		}
		return session.Each(tx, func(s session.Info) error {
			place, _, err := topic.PlaceOf(tx, s.ID)
			occupant, _, _ := topic.Find(tx, s.Bot, place.Anchor())
			lines = append(lines, fmt.Sprintf("%.8s %s at %s/%s held by %.8s: %s %.8s in %s", s.ID, s.Status, place.App, place.Anchor(), occupant, s.CLI, s.Conversation, s.Dir))
			return err
		})
	})
	return lines
}

func TestImportBringsGoodRecordsReportsBadOnesAndLeavesTheFiles(t *testing.T) {
	options := nodeHome(t)
	before := snapshot(t, options.Home)
	options.DryRun = true
	foreseen := run(t, options)
	if diff := cmp.Diff(before, snapshot(t, options.Home)); diff != "" {
		t.Errorf("a dry run changed the home: %s", diff)
	}

	options.DryRun = false
	report := run(t, options)
	if diff := cmp.Diff(foreseen, report); diff != "" || report.Sessions != (nodeimport.Count{Added: 6, Skipped: 4}) {
		t.Errorf("%+v; the dry run differs by: %s", report, diff)
	}
	if diff := cmp.Diff([]string{
		"task 0000000a 50 17 * * *0 {cli_a oc_1 om_1 false /default} paused=false runs=2 from=",
		"task 0000000b 0 25 * * *0 {cli_a oc_1  false /default} paused=true runs=0 from=",
		"task 0000000d 5 {cli_b oc_1  false /home/ann} paused=true runs=0 from=oc_2",
		"peer ou_peer Peer",
		"00000001 asleep at cli_a/om_1 held by 00000001: other c1 in /home/ann/api",
		"00000002 asleep at cli_a/oc_1 held by 00000002: scripted 00000002 in /default",
		"00000003 closed at cli_a/oc_1 held by 00000002: scripted 00000003 in /default",
		"00000004 closed at cli_a/om_1 held by 00000001: scripted 00000004 in /default",
		"00000008 closed at cli_a/om_8 held by : scripted c8 in /theirs",
		"00000009 asleep at cli_a/om_9 held by 00000009: scripted 00000009 in /default",
	}, stored(t, options.Home)); diff != "" {
		t.Error(diff)
	}
	for _, want := range []string{"sessions-cli_b.json was skipped", "no CLI ever ran", id(6), "cli_gone", "not a UUID", "0000000b () is imported paused", "0000000c"} {
		if !strings.Contains(strings.Join(report.Notes, "\n"), want) {
			t.Errorf("no note on %q in %q", want, report.Notes)
		}
	}
	after := snapshot(t, options.Home)
	for _, suffix := range []string{"", ".copy", ".journal"} {
		delete(after, options.Home.Database()+suffix)
	}
	if diff := cmp.Diff(before, after); diff != "" {
		t.Errorf("the files of botmux for Node changed: %s", diff)
	}
}

func TestASecondImportBringsBackNothingThatWasDeleted(t *testing.T) {
	options := nodeHome(t)
	run(t, options)
	inStore(t, options.Home, func(tx *store.Tx) error {
		_, err := schedule.New(schedule.Config{Zone: func() *time.Location { return time.UTC }}).Remove(tx, "0000000a")
		return err
	})
	before := stored(t, options.Home)
	report := run(t, options)
	if diff := cmp.Diff(before, stored(t, options.Home)); diff != "" || report.Schedules != (nodeimport.Count{Present: 3, Skipped: 1}) {
		t.Errorf("%+v\n%s", report, diff)
	}
}

func TestRolesAndCapabilitiesComeOverOnce(t *testing.T) {
	options := nodeHome(t)
	for name, content := range map[string]string{
		"roles/cli_a/oc_1.md":        "\uFEFFBe brief.\r\nBe kind.\r\n",
		"roles/cli_a/oc_1.meta.json": `{"inject": "once"}`,
		"roles/cli_a/oc_2.md":        strings.Repeat("长", 11000),
		"roles/cli_a/oc_3.md":        "Node's",
		"roles/cli_a/notes.md":       "no chat",
		"roles/cli_gone/oc_1.md":     "no bot",
		"team-roles/cli_a.md":        "Be a clerk.",
		"bot-profiles/cli_a.json":    `{"capability": "Reviews Go", "updatedAt": 1}`,
		"bot-profiles/cli_b.json":    `{"torn`,
	} {
		if err := config.WriteFile(options.Home.Path("elsewhere", name), []byte(content), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	inStore(t, options.Home, func(tx *store.Tx) error { return contacts.SetRole(tx, "cli_a", "oc_3", "ours") })
	if report := run(t, options); report.Roles != (nodeimport.Count{Added: 4, Skipped: 4}) || !strings.Contains(fmt.Sprint(report.Notes), "first 32 KB") {
		t.Errorf("%+v", report)
	}
	inStore(t, options.Home, func(tx *store.Tx) error {
		role := func(chat string) string { return contacts.Role(tx, "cli_a", chat) }
		want := []string{"Be brief.\nBe kind.", strings.Repeat("长", 10922), "ours", "Be a clerk.", "Reviews Go"}
		if diff := cmp.Diff(want, []string{role("oc_1"), role("oc_2"), role("oc_3"), role(""), contacts.Capability(tx, "cli_a")}); diff != "" {
			t.Error(diff)
		}
		return contacts.SetRole(tx, "cli_a", "", "")
	})
	if report := run(t, options); report.Roles != (nodeimport.Count{Present: 4, Skipped: 4}) {
		t.Errorf("the second time: %+v", report.Roles)
	}
}
