package run

import (
	"bytes"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"botmux/store/config"
	"botmux/workflow"
)

// The files of a run's directory.
const (
	eventsFile     = "events.ndjson"
	definitionFile = "workflow.json"
	blobsDir       = "blobs"
	attemptsDir    = "attempts"
)

// maxPayload keeps the log readable in a terminal. Larger fields move to blobs.
const maxPayload = 4096

// ErrNewer is why a log in a later format is not read. It is left untouched.
var ErrNewer = errors.New("it was written by a newer botmux; upgrade to go on with it")

// line is an event as it is stored: its payload may name blobs.
type line struct {
	workflow.Event
	Payload map[string]json.RawMessage `json:"payload"`
}

// blobRef stands for the field whose name it has, with refSuffix added.
type blobRef struct {
	Hash  string `json:"outputHash"`
	Path  string `json:"outputPath"` // within the run's directory
	Bytes int    `json:"outputBytes"`
}

const refSuffix = "Ref"

// A Log is what a run's directory held at one moment.
type Log struct {
	State  *workflow.State
	Events []workflow.Event

	intact int // bytes before a torn last line
}

func readLog(dir, id string) (*Log, error) {
	data, err := os.ReadFile(filepath.Join(dir, eventsFile))
	if err != nil {
		return nil, err
	}
	var log Log
	for text := range bytes.Lines(data) {
		// A line is acted on only once it is synced, so a torn one never counted.
		if !bytes.HasSuffix(text, []byte("\n")) && !json.Valid(text) {
			break
		}
		event, err := decodeLine(dir, text)
		if err != nil {
			return nil, fmt.Errorf("%s, line %d: %w", eventsFile, len(log.Events)+1, err)
		}
		log.Events, log.intact = append(log.Events, event), log.intact+len(text)
	}
	if len(log.Events) == 0 {
		return nil, fmt.Errorf("%s has no events", eventsFile)
	}
	def, err := readDefinition(filepath.Join(dir, definitionFile))
	if err != nil {
		return nil, err
	}
	log.State = workflow.NewState(def, id)
	for _, event := range log.Events {
		if err := log.State.Apply(event); err != nil {
			return nil, fmt.Errorf("%s: %w", eventsFile, err)
		}
	}
	return &log, nil
}

func decodeLine(dir string, text []byte) (workflow.Event, error) {
	var stored line
	err := json.Unmarshal(text, &stored)
	switch {
	case stored.SchemaVersion > workflow.SchemaVersion:
		return stored.Event, fmt.Errorf("format %d: %w", stored.SchemaVersion, ErrNewer)
	case err != nil:
		return stored.Event, err
	}
	for key, ref := range maps.Clone(stored.Payload) {
		field, isRef := strings.CutSuffix(key, refSuffix)
		if !isRef {
			continue
		}
		value, err := readBlob(dir, ref)
		switch {
		case err == nil:
			stored.Payload[field] = value
		case stored.Type != workflow.AttemptCreated: // a lost input fails only an attempt that still needs it
			return stored.Event, err
		}
	}
	return stored.Event, json.Unmarshal(workflow.Encode(stored.Payload), &stored.Event.Payload)
}

func readBlob(dir string, stored json.RawMessage) (json.RawMessage, error) {
	var ref blobRef
	if err := json.Unmarshal(stored, &ref); err != nil {
		return nil, err
	}
	value, err := os.ReadFile(filepath.Join(dir, blobsDir, filepath.Base(ref.Path)))
	if err == nil && (refTo(value) != ref || !json.Valid(value)) {
		err = fmt.Errorf("%s has been changed", ref.Path)
	}
	return value, err
}

func refTo(value []byte) blobRef {
	sum := sha256.Sum256(value)
	name := hex.EncodeToString(sum[:])
	return blobRef{Hash: "sha256:" + name, Path: blobsDir + "/" + name, Bytes: len(value)}
}

// encodeLine stores the event's largest fields as blobs until the rest fits.
func encodeLine(dir string, event workflow.Event) ([]byte, error) {
	payload := workflow.Encode(event.Payload)
	if len(payload) <= maxPayload {
		return append(workflow.Encode(event), '\n'), nil
	}
	stored := line{Event: event}
	if err := json.Unmarshal(payload, &stored.Payload); err != nil {
		return nil, err
	}
	largestFirst := func(a, b string) int { return len(stored.Payload[b]) - len(stored.Payload[a]) }
	for _, field := range slices.SortedFunc(maps.Keys(stored.Payload), largestFirst) {
		if len(workflow.Encode(stored.Payload)) <= maxPayload {
			break
		}
		ref := refTo(stored.Payload[field])
		if err := config.WriteFile(filepath.Join(dir, ref.Path), stored.Payload[field], 0o600); err != nil {
			return nil, err
		}
		stored.Payload[field+refSuffix] = workflow.Encode(ref)
		delete(stored.Payload, field)
	}
	return append(workflow.Encode(stored), '\n'), nil
}

// mendTail cuts off a torn last line, and ends a whole one that lacks only its line feed.
func (l *Log) mendTail(dir string) error {
	file, err := os.OpenFile(filepath.Join(dir, eventsFile), os.O_RDWR, 0)
	if err != nil {
		return err
	}
	last := make([]byte, 1)
	if _, err = file.ReadAt(last, int64(l.intact-1)); err == nil {
		err = file.Truncate(int64(l.intact))
	}
	if err == nil && last[0] != '\n' {
		_, err = file.WriteAt([]byte("\n"), int64(l.intact))
	}
	return errors.Join(err, file.Close())
}

// appendEvents returns once the events are on disk.
func appendEvents(dir string, events []workflow.Event) error {
	var text []byte
	for _, event := range events {
		encoded, err := encodeLine(dir, event)
		if err != nil {
			return err
		}
		text = append(text, encoded...)
	}
	file, err := os.OpenFile(filepath.Join(dir, eventsFile), os.O_WRONLY|os.O_APPEND|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	if _, err = file.Write(text); err == nil {
		err = file.Sync()
	}
	return errors.Join(err, file.Close())
}
