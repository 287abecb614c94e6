// Package nodeimport brings the data of botmux for Node over.
package nodeimport

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"botmux/adapters"
	"botmux/control/nodeimport/nodehome"
	"botmux/lark"
	"botmux/lark/contacts"
	"botmux/session"
	"botmux/store"
	"botmux/store/config"
)

// imported remembers each record that has been brought over, by kind and id, so
// that a second import does not bring back what has been deleted since.
const imported = store.Bucket[time.Time]("imported")

// Options say what to import, and how.
type Options struct {
	Home       config.Home
	Config     *config.Config
	CLIs       adapters.Set
	TmuxSocket string // of the server in which the CLIs of botmux for Node may still run
	DryRun     bool
}

// Report is what an import did, or would do.
type Report struct {
	Sessions, Schedules, Introductions, Webhooks, Roles Count
	Notes                                               []string
}

// Count sorts the records of one kind.
type Count struct{ Added, Present, Skipped int }

type importer struct {
	Options
	Report
	data    string
	db      *store.DB
	tx      *store.Tx
	manager *session.Manager // never run
	// chatScoped holds the root messages of the sessions that belong to a whole chat.
	chatScoped map[string]bool
}

var errDryRun = errors.New("dry run")

// Import brings sessions, schedules, introductions, webhooks and roles over in one transaction.
// It only reads the files of botmux for Node, and may be repeated.
func Import(ctx context.Context, options Options) (Report, error) {
	if err := nodehome.CheckStopped(options.Home); err != nil && !options.DryRun {
		return Report{}, err
	}
	im := &importer{Options: options, data: nodehome.DataDir(options.Home), chatScoped: map[string]bool{}}
	path := options.Home.Database()
	if _, err := os.Stat(path); options.DryRun && errors.Is(err, fs.ErrNotExist) {
		scratch, err := os.MkdirTemp("", "botmux-import-")
		if err != nil {
			return Report{}, err
		}
		defer func() { _ = os.RemoveAll(scratch) }()
		path = filepath.Join(scratch, "botmux.db")
	}
	var err error
	if im.db, err = store.Open(path); err != nil {
		return Report{}, err
	}
	err = im.db.Update(func(tx *store.Tx) error {
		im.tx = tx
		if err := errors.Join(im.sessions(ctx), im.schedules(), im.introductions(), im.connectors(), im.roles()); err != nil || !options.DryRun {
			return err
		}
		return errDryRun
	})
	if errors.Is(err, errDryRun) {
		err = nil
	}
	return im.Report, errors.Join(err, im.db.Close())
}

func (im *importer) notef(format string, args ...any) {
	im.Notes = append(im.Notes, fmt.Sprintf(format, args...))
}

// record is one member of one of Node's files.
type record struct {
	file, id string
	raw      json.RawMessage
}

// records reads a file that is an object keyed by id. A bad file is reported, and has none.
func (im *importer) records(path string) []record {
	var members map[string]json.RawMessage
	data, err := os.ReadFile(path)
	if err == nil {
		err = json.Unmarshal(data, &members)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		im.notef("%s was skipped: %v", path, err)
	}
	var records []record
	for _, id := range slices.Sorted(maps.Keys(members)) {
		records = append(records, record{file: path, id: id, raw: members[id]})
	}
	return records
}

// badRecord is why one record is left out. Any other error ends the import.
type badRecord struct{ error }

func badf(format string, args ...any) error { return badRecord{fmt.Errorf(format, args...)} }

// bring decodes a record and passes it to add, unless it has been imported before.
func bring[T any](im *importer, count *Count, key string, r record, add func(T) error) error {
	if imported.Has(im.tx, key) {
		count.Present++
		return nil
	}
	var value T
	err := json.Unmarshal(r.raw, &value)
	if err != nil {
		err = badRecord{err}
	} else {
		err = add(value)
	}
	if errors.As(err, new(badRecord)) {
		count.Skipped++
		im.notef("%s: %q was skipped: %v", r.file, r.id, err)
		return nil
	}
	count.Added++
	return errors.Join(err, imported.Put(im.tx, key, time.Now()))
}

// bot returns the bot of a record. One that names no app is the first bot's.
func (im *importer) bot(appID string) (config.Bot, error) {
	if appID == "" && len(im.Config.Bots) > 0 {
		return im.Config.Bots[0], nil
	}
	if bot, ok := im.Config.Bot(appID); ok {
		return bot, nil
	}
	return config.Bot{}, badf("no bot that can run has the app id %q; add or mend it, and import again", appID)
}

// matching returns the data files named prefix + something + ".json", by that something.
func (im *importer) matching(prefix string) (middles []string) {
	names, _ := fs.Glob(os.DirFS(im.data), prefix+"*.json")
	for _, name := range names {
		middles = append(middles, strings.TrimSuffix(strings.TrimPrefix(name, prefix), ".json"))
	}
	return middles
}

func (im *importer) introductions() error {
	type observed struct {
		Name       string
		LastSeenAt int64
	}
	const prefix = "observed-bots-"
	for _, middle := range im.matching(prefix) {
		app, chat, named := strings.Cut(middle, "-oc_")
		for _, r := range im.records(filepath.Join(im.data, prefix+middle+".json")) {
			err := bring(im, &im.Introductions, store.Key("peer", middle, r.id), r, func(o observed) error {
				if !named || !strings.HasPrefix(r.id, "ou_") {
					return badf("it is not the open_id of a bot in a chat")
				}
				return contacts.Introduce(im.tx, app, "oc_"+chat, lark.Person{ID: r.id, Name: o.Name, Bot: true}, time.UnixMilli(o.LastSeenAt))
			})
			if err != nil {
				return err
			}
		}
	}
	return nil
}
