package nodeimport

import (
	"cmp"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"

	"botmux/store"
	"botmux/store/config"
	"botmux/workflow/schedule"
	"botmux/workflow/schedule/when"
)

type nodeTask struct {
	Name, Schedule, Prompt, WorkingDir                    string
	LarkAppID, ChatID, RootMessageID, Scope               string
	Deliver, ExecutionPosition                            string
	LastStatus, LastError                                 string
	CreatorLarkAppID, CreatorChatID, CreatorRootMessageID string
	Parsed                                                *when.Rule
	Enabled                                               *bool
	CreatedAt, NextRunAt, LastRunAt                       time.Time
	Repeat                                                struct{ Times, Completed int }
}

func (im *importer) schedules() error {
	scheduler := schedule.New(schedule.Config{
		DB: im.db, Zone: func() *time.Location { return im.Config.Zone }, KeepZones: func() bool { return !im.Config.ZoneIsSet },
	})
	perBot, _ := fs.Glob(os.DirFS(im.Home.Dir), "bots/*/schedules.json")
	for _, name := range append(perBot, "") {
		file, app := filepath.Join(im.data, "schedules.json"), ""
		if name != "" {
			file, app = im.Home.Path(name), path.Base(path.Dir(name))
		}
		for _, r := range im.records(file) {
			err := bring(im, &im.Schedules, store.Key("task", r.id), r, func(t nodeTask) error {
				t.LarkAppID = cmp.Or(t.LarkAppID, app)
				return im.task(scheduler, r.id, t)
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}

func (im *importer) task(scheduler *schedule.Scheduler, id string, t nodeTask) error {
	bot, err := im.bot(t.LarkAppID)
	if err != nil {
		return err
	}
	if t.ChatID == "" || t.Prompt == "" {
		return badf("it has no chat or no prompt")
	}
	task := schedule.Task{
		ID: id, Name: t.Name, Prompt: t.Prompt, Rule: *cmp.Or(t.Parsed, &when.Rule{Kind: when.Cron, Expr: t.Schedule}),
		Times: t.Repeat.Times, Runs: t.Repeat.Completed, Paused: t.Enabled != nil && !*t.Enabled, Created: t.CreatedAt, Next: t.NextRunAt,
		Zone: config.DefaultZone, // in which botmux for Node read every rule, unless a zone was set
		Target: schedule.Target{
			App: bot.AppID, Chat: t.ChatID, Root: t.RootMessageID, Dir: im.Home.Expand(cmp.Or(t.WorkingDir, bot.WorkingDir)),
			NewTopic: t.Deliver == "new-topic" || t.ExecutionPosition == "new-topic",
		},
	}
	if t.Scope == "chat" || t.Scope == "" && im.chatScoped[t.RootMessageID] {
		task.Target.Root = ""
	}
	if t.CreatorChatID != "" && t.CreatorChatID != t.ChatID {
		task.From = schedule.Target{App: cmp.Or(t.CreatorLarkAppID, bot.AppID), Chat: t.CreatorChatID, Root: t.CreatorRootMessageID}
	}
	if !t.LastRunAt.IsZero() {
		task.Last = schedule.Run{At: t.LastRunAt, Outcome: schedule.Fired, Error: t.LastError}
		if t.LastStatus == "error" {
			task.Last.Outcome = schedule.Failed
		}
	}
	stored, _, err := scheduler.Import(im.tx, task)
	if err != nil {
		return badRecord{err}
	}
	if stored.Last.Error != task.Last.Error {
		im.notef("task %s (%s) is imported paused: %s", id, t.Name, stored.Last.Error)
	}
	return nil
}
