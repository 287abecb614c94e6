package opencode

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/terminal"
	"botmux/terminal/process"
)

// typedConn is a process with no API. Its database is read through `opencode db`,
// which takes a second, and so only when the screen shows that something has happened.
type typedConn struct {
	common
	last     view
	title    string
	behind   bool // there are messages to read
	retitled bool // the conversation may be another
}

// Close implements adapters.Conn.
func (*typedConn) Close() {}

// Look implements adapters.Conn. Requests show as the screen with keys, which is all that there is to go by.
func (c *typedConn) Look(screen terminal.Screen, _ time.Time) adapters.Look {
	v := read(screen.Lines)
	if screen.History {
		return v.Look
	}
	moved := v.State != c.last.State || v.State == adapters.Ready && v.Draft == "" && !slices.Equal(v.above, c.last.above)
	c.behind, c.retitled = c.behind || moved, c.retitled || screen.Title != c.title
	c.last, c.title = v, screen.Title
	return v.Look
}

// Decide is never called, since Look knows no dialog.
func (*typedConn) Decide(context.Context, terminal.Pane, adapters.Dialog, adapters.Decision) error {
	return errors.ErrUnsupported
}

// Handover refuses a conversation that has not been identified.
func (c *typedConn) Handover(argv []string) (adapters.Handover, error) {
	if c.history.Conversation == "" && !c.last.home {
		return adapters.Handover{}, texts.CannotResume.With("OpenCode")
	}
	return c.common.Handover(argv)
}

// Read gives no events if the database is not as expected, which leaves the answer to the screen.
func (c *typedConn) Read(ctx context.Context, want adapters.Want) (adapters.Batch, error) {
	var events []bridge.Event
	stalled := c.history.Open && c.last.State == adapters.Ready && !c.behind
	if !c.history.Open && (c.retitled || c.behind && (len(want.Tokens) > 0 || c.history.Conversation == "")) {
		if conversation := c.identify(ctx, want); conversation != "" && conversation != c.history.Conversation {
			events = append(events, c.history.move(conversation, 0))
		}
		c.retitled = false
	}
	if c.history.Conversation != "" && (c.behind || stalled || len(events) > 0) {
		messages, err := c.messages(ctx)
		taken := c.history.take(messages)
		if stalled && len(taken) == 0 && err == nil {
			taken = append(taken, c.history.end(bridge.Event{Kind: bridge.Interrupted}))
		}
		events = append(events, taken...)
	}
	c.behind = false
	return c.history.batch(events)
}

// identify goes by a token of ours, or else by the pane's title if no other conversation can be meant.
func (c *typedConn) identify(ctx context.Context, want adapters.Want) (conversation string) {
	hasToken := "0"
	if len(want.Tokens) > 0 {
		hasToken = fmt.Sprintf("exists(select 1 from part where session_id = s.id and time_created >= %d and instr(data, %s))",
			c.instance.Started.UnixMilli(), literal(want.Tokens[0]))
	}
	var sessions []struct {
		ID, Title string
		Ours      int
	}
	_ = c.query(ctx, &sessions, "select id, title, "+hasToken+" as ours from (select * from session where parent_id is null "+
		"and directory = "+literal(adapters.RealPath(c.instance.Dir))+" order by time_updated desc limit 50) s")
	shown, titled := strings.CutPrefix(c.title, "OC | ")
	shown = strings.TrimRight(shown, ".…")
	var named []string
	for _, s := range sessions {
		if s.Ours != 0 {
			return s.ID
		}
		if titled && strings.HasPrefix(s.Title, shown) {
			named = append(named, s.ID)
		}
	}
	if len(named) == 1 || len(named) > 1 && adapters.Alone(Adapter{}, c.instance) {
		return named[0]
	}
	return ""
}

func (c *typedConn) messages(ctx context.Context) ([]message, error) {
	var rows []struct{ Message string }
	err := c.query(ctx, &rows, fmt.Sprintf(`select json_object('info', json_set(m.data, '$.id', m.id), 'parts', json((
		select json_group_array(json_set(json_remove(data, '$.state.output'), '$.id', id))
		from (select * from part where message_id = m.id order by id)))) as message
		from message m where session_id = %s and time_created >= %d order by time_created, id`,
		literal(c.history.Conversation), c.history.Since))
	messages := make([]message, len(rows))
	for i, row := range rows {
		err = errors.Join(err, json.Unmarshal([]byte(row.Message), &messages[i]))
	}
	if err != nil {
		return nil, err
	}
	return messages, nil
}

func literal(text string) string { return "'" + strings.ReplaceAll(text, "'", "''") + "'" }

// query runs the program that the process itself runs, so that the database meets no other version.
func (c *typedConn) query(ctx context.Context, rows any, sql string) error {
	program := process.Executable(c.instance.PID)
	if !strings.Contains(filepath.Base(program), "opencode") {
		return errors.New("the pane's process is not OpenCode itself")
	}
	// Into a pipe, OpenCode may exit before it has written everything.
	out, err := os.CreateTemp("", "botmux-opencode")
	if err != nil {
		return err
	}
	defer out.Close()
	if err := os.Remove(out.Name()); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, program, "db", "--pure", "--format", "json", sql)
	cmd.Stdout, cmd.Env = out, []string{"OPENCODE_DISABLE_MODELS_FETCH=1", "OPENCODE_DISABLE_AUTOUPDATE=1"}
	for name, value := range c.instance.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	if err := cmd.Run(); err != nil {
		return fmt.Errorf("opencode db: %w", err)
	}
	return json.NewDecoder(io.NewSectionReader(out, 0, 1<<30)).Decode(rows)
}
