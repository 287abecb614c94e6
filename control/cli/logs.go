package cli

import (
	"bytes"
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"time"

	"botmux/bridge/tail"
	"botmux/store/config"
)

const followInterval = 200 * time.Millisecond

type logsCommand struct {
	Lines  int    `short:"n" default:"50" help:"How many of the last lines to show first."`
	Bot    string `placeholder:"BOT" help:"Only the lines about this bot: its index, name or app id."`
	Follow bool   `short:"f" default:"true" negatable:"" help:"Go on showing new lines."`
}

func (c *logsCommand) Run(ctx context.Context, app *App) error {
	if c.Lines < 0 {
		return errors.New("--lines must be 0 or more")
	}
	wanted, err := c.filter(app.Home)
	if err != nil {
		return err
	}
	path := app.Home.LogFile()
	var last []string
	remember := func(line []byte) {
		if wanted(line) {
			last = append(last, string(line))
			last = last[max(0, len(last)-c.Lines):]
		}
	}
	_, olderErr := readLog(lastRotated(path), 0, remember)
	current, _ := os.Stat(path)
	offset, err := readLog(path, 0, remember)
	if err := errors.Join(olderErr, err); err != nil {
		return err
	}
	if current == nil {
		app.Warnf("There is no log yet at %s.", path)
	}
	for _, line := range last {
		app.Printf("%s", line)
	}
	if !c.Follow {
		return nil
	}
	return followLog(ctx, path, current, offset, func(line []byte) {
		if wanted(line) {
			app.Printf("%s", line)
		}
	})
}

func (c *logsCommand) filter(home config.Home) (func(line []byte) bool, error) {
	if c.Bot == "" {
		return func([]byte) bool { return true }, nil
	}
	entries, err := config.ReadEntries(home)
	if err != nil {
		return nil, err
	}
	index, err := entries.Find(c.Bot)
	if err != nil {
		return nil, err
	}
	bot := entries.Identity(index)
	return func(line []byte) bool {
		for field := range bytes.FieldsSeq(line) {
			key, value, _ := bytes.Cut(field, []byte("="))
			if string(value) == bot.AppID || string(key) == "bot" && (string(value) == bot.Name || string(value) == strconv.Quote(bot.Name)) {
				return true
			}
		}
		return false
	}, nil
}

// lastRotated is the newest of the log's earlier files, whose names end in the time of their rotation, or else "".
func lastRotated(path string) string {
	dir := filepath.Dir(path)
	names, _ := fs.Glob(os.DirFS(dir), "botmux-[0-9]*.log") // sorted
	if len(names) == 0 {
		return ""
	}
	return filepath.Join(dir, names[len(names)-1])
}

func readLog(path string, offset int64, each func(line []byte)) (next int64, err error) {
	for more := true; more && err == nil; {
		offset, more, err = tail.Read(path, offset, each)
	}
	return offset, err
}

// followLog finishes a file that has been rotated away before it reads the new one.
func followLog(ctx context.Context, path string, file os.FileInfo, offset int64, each func(line []byte)) (err error) {
	for ticks := time.Tick(followInterval); err == nil; {
		select {
		case <-ctx.Done():
			return nil
		case <-ticks:
		}
		now, statErr := os.Stat(path)
		if statErr != nil {
			continue
		}
		if file != nil && !os.SameFile(file, now) {
			if _, err := readLog(lastRotated(path), offset, each); err != nil {
				return err
			}
			offset = 0
		}
		file = now
		offset, err = readLog(path, offset, each)
	}
	return err
}
