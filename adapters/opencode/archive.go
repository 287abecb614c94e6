package opencode

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"net/http"
	"os"
	"path/filepath"
	"slices"
	"time"

	"botmux/adapters"
	"botmux/adapters/sqlite"
	"botmux/store/agentfile"
)

// parentFile, in a launch's run directory, names the conversation that is to be forked as soon as the API is up.
const parentFile = "opencode-parent"

func database(env map[string]string) string {
	if filepath.IsAbs(env["OPENCODE_DB"]) {
		return env["OPENCODE_DB"]
	}
	data := cmp.Or(env["XDG_DATA_HOME"], filepath.Join(env["HOME"], ".local", "share"))
	return filepath.Join(data, "opencode", cmp.Or(env["OPENCODE_DB"], "opencode.db"))
}

// Conversations implements adapters.Archivist. It reads the database itself, since `opencode db` takes over a second to start.
func (Adapter) Conversations(env map[string]string) (iter.Seq[adapters.Conversation], error) {
	var all []adapters.Conversation
	columns := []string{"id", "title", "directory", "parent_id", "time_updated", "time_archived"}
	err := sqlite.Scan(database(env), "session", columns, func(row []sqlite.Value) {
		if row[3].Text == "" && row[5].Number == 0 {
			all = append(all, adapters.Conversation{ID: row[0].Text, Title: row[1].Text, Dir: row[2].Text, Active: time.UnixMilli(row[4].Number)})
		}
	})
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("read OpenCode's database: %w", err)
	}
	slices.SortFunc(all, func(a, b adapters.Conversation) int { return b.Active.Compare(a.Active) })
	return slices.Values(all), nil
}

// CanFork implements adapters.Forker.
func (Adapter) CanFork() bool { return true }

// Fork implements adapters.Forker. A sandbox's database holds only its own session's conversations, and so may
// be copied to another sandbox. The user's holds all of theirs, and is neither shown to a sandbox nor replaced.
func (Adapter) Fork(parent adapters.Parent, spec *adapters.LaunchSpec) error {
	source, target := database(parent.Env), database(spec.Env)
	if source != target {
		if !agentfile.Owned(source) || !agentfile.Owned(target) {
			return adapters.ErrNoConversation
		}
		_, _ = agentfile.Remove(target+"-wal"), agentfile.Remove(target+"-shm") // of an earlier try, if any
		for _, ending := range []string{"", "-wal"} {
			if err := agentfile.Copy(source+ending, target+ending); err != nil && !errors.Is(err, fs.ErrNotExist) {
				return err
			}
		}
	}
	parent.Env = nil // it has secrets
	return os.WriteFile(filepath.Join(spec.RunDir, parentFile), adapters.JSON(parent), 0o600)
}

// fork makes the conversation that Fork has asked for, if it has.
func (c *apiConn) fork(ctx context.Context) error {
	note := filepath.Join(c.instance.RunDir, parentFile)
	if c.conversation != "" {
		return nil
	}
	parent := adapters.FirstRecord[adapters.Parent](note)
	if parent.ID == "" {
		return nil // this is no fork
	}
	const lookBack = "200" // messages
	var latest []struct{ Info info }
	if err := c.api.get(ctx, sessionPath(parent.ID, "/message?limit="+lookBack), &latest); errors.Is(err, errNotFound) {
		return agentfile.Remove(note) // it has been deleted since
	} else if err != nil {
		return err
	}
	cut := object{}
	for _, m := range slices.Backward(latest) {
		if m.Info.Role == "user" && !parent.Until.IsZero() && m.Info.Time.Created > parent.Until.UnixMilli() {
			cut["messageID"] = m.Info.ID // the first that the fork leaves out
		}
	}
	var session struct{ ID string }
	if err := c.api.call(ctx, http.MethodPost, sessionPath(parent.ID, "/fork"), cut, &session); err != nil {
		return err
	}
	c.conversation = session.ID
	if err := c.bringHere(ctx); err != nil { // so far it has the parent's directory, in which nothing may run
		c.conversation = ""
		return err
	}
	c.history.Since = time.Now().UnixMilli() // whatever the parent has said since the launch is history too
	return errors.Join(c.enter(c.conversation), agentfile.Remove(note))
}
