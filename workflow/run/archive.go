package run

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"botmux/assets/texts"
	"botmux/store/config"
	"botmux/workflow"
)

// Archive is the directory that holds one directory per run. Anyone may read it
// at any time; only the Engine writes.
type Archive string

// unfinishedDir has an empty file for each run that needs the Engine, so that
// starting costs nothing for the runs of the past.
const unfinishedDir = ".unfinished"

const (
	draftPrefix = ".new-"
	maxRunID    = 160
)

// Unreadable is the Status of a listed run whose log cannot be replayed.
const Unreadable workflow.Status = "unreadable"

func validRunID(id string) bool {
	return workflow.ValidID(id) && !strings.HasPrefix(id, ".") && len(id) <= maxRunID
}

func (a Archive) path(parts ...string) string {
	return filepath.Join(append([]string{string(a)}, parts...)...)
}

// Load replays a run. The error for an unknown one is texts.WorkflowNoRun.
func (a Archive) Load(id string) (*Log, error) {
	if _, err := os.Stat(a.path(id)); !validRunID(id) || errors.Is(err, fs.ErrNotExist) {
		return nil, texts.WorkflowNoRun
	}
	log, err := readLog(a.path(id), id)
	if err != nil {
		return nil, fmt.Errorf("the run in %s cannot be read: %w", a.path(id), err)
	}
	return log, nil
}

// Report is Load for those who want only the outcome.
func (a Archive) Report(id string) (workflow.Report, error) {
	log, err := a.Load(id)
	if err != nil {
		return workflow.Report{}, err
	}
	return log.State.Report(), nil
}

// HasGrown reports, at the cost of one stat, whether a run is worth loading again.
func (a Archive) HasGrown(id string, since *Log) bool {
	info, err := os.Stat(a.path(id, eventsFile))
	return err != nil || info.Size() != int64(since.intact)
}

// A Filter chooses runs.
type Filter struct {
	All      bool              // finished ones too
	Statuses []workflow.Status // only these; implies All
	Limit    int               // 0 is no limit
}

// List returns runs, the most recently active first. One that is damaged is listed as Unreadable.
func (a Archive) List(filter Filter) ([]workflow.Summary, error) {
	from := unfinishedDir
	if filter.All || len(filter.Statuses) > 0 {
		from = "."
	}
	ids, err := a.names(from)
	active := map[string]time.Time{}
	for _, id := range ids {
		active[id] = a.lastActive(id)
	}
	slices.SortFunc(ids, func(x, y string) int { return cmp.Or(active[y].Compare(active[x]), cmp.Compare(y, x)) })

	runs := []workflow.Summary{}
	for _, id := range ids {
		summary := workflow.Summary{ID: id, Status: Unreadable}
		switch log, err := a.Load(id); {
		case errors.Is(err, texts.WorkflowNoRun):
			continue
		case err != nil:
			summary.Error = workflow.CorruptLog.For(texts.RunUnreadable.With(err))
		default:
			summary = log.State.Report().Summary
		}
		if slices.Contains(filter.Statuses, summary.Status) || len(filter.Statuses) == 0 && (filter.All || !summary.Status.Finished()) {
			if runs = append(runs, summary); len(runs) == filter.Limit {
				break
			}
		}
	}
	return runs, err
}

func (a Archive) lastActive(id string) time.Time {
	info, err := os.Stat(a.path(id, eventsFile))
	if err != nil {
		return time.Time{}
	}
	return info.ModTime()
}

func (a Archive) names(dir string) ([]string, error) {
	entries, err := os.ReadDir(a.path(dir))
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	var ids []string
	for _, entry := range entries {
		if validRunID(entry.Name()) && entry.IsDir() == (dir != unfinishedDir) {
			ids = append(ids, entry.Name())
		}
	}
	return ids, err
}

// Terminal returns what an agent's terminal showed when its attempt ended.
func (a Archive) Terminal(id, attempt string) (string, error) {
	if !validRunID(id) {
		return "", texts.WorkflowNoRun
	}
	text, err := os.ReadFile(a.terminalFile(id, attempt))
	return string(text), err
}

func (a Archive) terminalFile(id, attempt string) string {
	return a.path(id, attemptsDir, filepath.Base(strings.TrimPrefix(attempt, id+"::")+".log"))
}

// Prune removes the runs that ended before a time. What it cannot read, it keeps.
func (a Archive) Prune(before time.Time) error {
	ids, err := a.names(".")
	for _, id := range ids {
		if a.lastActive(id).Before(before) {
			if log, unreadable := a.Load(id); unreadable == nil && log.State.Finished() {
				err = errors.Join(err, os.RemoveAll(a.path(id)))
			}
		}
	}
	return err
}

// create builds the run's directory aside and then names it, so that a run is whole or absent.
func (a Archive) create(def *workflow.Definition, first workflow.Event) error {
	id := first.Run
	if _, err := os.Stat(a.path(id)); err == nil {
		return texts.WorkflowRunExists
	}
	if err := a.markUnfinished(id); err != nil {
		return err
	}
	draft := a.path(draftPrefix + id)
	defer func() { _ = os.RemoveAll(draft) }()
	err := errors.Join(
		os.RemoveAll(draft),
		os.Mkdir(draft, 0o700),
		appendEvents(draft, []workflow.Event{first}),
		config.WriteFile(filepath.Join(draft, definitionFile), def.Source, 0o600),
	)
	if err != nil {
		return err
	}
	if err := os.Rename(draft, a.path(id)); err != nil {
		return err
	}
	root, err := os.Open(string(a))
	if err != nil {
		return err
	}
	return errors.Join(root.Sync(), root.Close())
}

// sweep returns the unfinished runs, and removes what a crash has left of runs that were never created.
func (a Archive) sweep() ([]string, error) {
	marked, err := a.names(unfinishedDir)
	return slices.DeleteFunc(marked, func(id string) bool {
		if _, err := os.Stat(a.path(id)); !errors.Is(err, fs.ErrNotExist) {
			return false
		}
		_ = errors.Join(os.RemoveAll(a.path(draftPrefix+id)), a.markFinished(id)) // or else at the next start
		return true
	}), err
}

func (a Archive) markUnfinished(id string) error {
	if _, err := os.Stat(a.path(unfinishedDir, id)); err == nil {
		return nil
	}
	if err := os.MkdirAll(a.path(unfinishedDir), 0o700); err != nil {
		return err
	}
	return config.WriteFile(a.path(unfinishedDir, id), nil, 0o600)
}

func (a Archive) markFinished(id string) error {
	if err := os.Remove(a.path(unfinishedDir, id)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}
