package adapters

import (
	"bufio"
	"bytes"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"iter"
	"os"
	"slices"
	"strings"
	"time"

	"botmux/bridge"
	"botmux/store/agentfile"
)

// A Conversation is one that a CLI has stored, whoever began it.
type Conversation struct {
	ID     string    `json:"id"`
	Title  string    `json:"title,omitempty"`
	Dir    string    `json:"dir,omitempty"` // empty if the CLI does not record it
	Active time.Time `json:"active"`
}

// An Archivist is an Adapter that can list its CLI's conversations.
type Archivist interface {
	// Conversations yields those that the CLI keeps in env, newest first. Each is read only when its turn comes.
	// It returns errors.ErrUnsupported if this CLI's cannot be listed.
	Conversations(env map[string]string) (iter.Seq[Conversation], error)
}

// A Holder is an Archivist whose CLI's processes tell which conversations they have open.
type Holder interface {
	// Holds returns nothing if the process does not tell.
	Holds(pid int, env map[string]string) (conversations []string)
}

// A Forker is an Adapter that can begin a conversation with the history of another.
type Forker interface {
	// CanFork is false where that depends on a declaration, which lacks it.
	CanFork() bool
	// Fork amends spec, which names no conversation yet, so that its launch begins with the parent's history.
	// The parent stays as it is. Fork returns ErrNoConversation if it is gone.
	Fork(parent Parent, spec *LaunchSpec) error
}

// Parent is a conversation that is being forked.
type Parent struct {
	ID  string
	Env map[string]string // of its CLI, with its directory in PWD
	// Until is when the fork was asked for. Later turns are left out, where the CLI allows that.
	Until time.Time
}

// A StoredFile is a transcript that has not been read yet.
type StoredFile struct {
	Path string
	fs.FileInfo
}

// Newest yields what read makes of each file, by the time of its last change. It leaves out those without an ID.
func Newest(paths []string, read func(StoredFile) Conversation) iter.Seq[Conversation] {
	return func(yield func(Conversation) bool) {
		files := make([]StoredFile, 0, len(paths))
		for _, path := range paths {
			if info, err := os.Lstat(path); err == nil && info.Mode().IsRegular() {
				files = append(files, StoredFile{path, info})
			}
		}
		slices.SortFunc(files, func(a, b StoredFile) int { return b.ModTime().Compare(a.ModTime()) })
		for _, file := range files {
			found := read(file)
			if found.Active = file.ModTime(); found.ID != "" && !yield(found) {
				return
			}
		}
	}
}

// Below lists what lies depth folders below dir and has that ending. Unlike a pattern, dir may hold any character.
func Below(dir string, depth int, ending string) (paths []string) {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		if path := dir + "/" + entry.Name(); depth > 0 {
			paths = append(paths, Below(path, depth-1, ending)...)
		} else if strings.HasSuffix(path, ending) {
			paths = append(paths, path)
		}
	}
	return paths
}

// A Skimmer reads stretches of many files into one buffer, since decoding thousands of transcripts would take seconds.
type Skimmer struct{ buffer []byte }

// Read returns up to size bytes from offset. They are good until the next Read.
func (s *Skimmer) Read(path string, offset int64, size int) []byte {
	file, err := agentfile.Open(path)
	if err != nil {
		return nil
	}
	defer file.Close()
	s.buffer = slices.Grow(s.buffer[:0], size)[:size]
	n, _ := file.ReadAt(s.buffer, max(0, offset))
	return s.buffer[:n]
}

// skimmed is how much of a text is decoded, which is plenty for a title.
const skimmed = 2 << 10

// TextAfter returns the start of the JSON string that follows the first mark in data, such as `"cwd":`.
// A mark with quotes cannot stand inside a string, where they would be escaped.
func TextAfter(data []byte, mark string) string {
	_, rest, _ := bytes.Cut(data, []byte(mark))
	rest, opened := bytes.CutPrefix(bytes.TrimLeft(rest, " "), []byte(`"`))
	if !opened {
		return ""
	}
	end := 0
	for end < min(len(rest), skimmed) && rest[end] != '"' {
		size := 1
		if bytes.HasPrefix(rest[end:], []byte(`\u`)) {
			size = len(`\u0000`)
		} else if rest[end] == '\\' {
			size = 2
		}
		if end+size > len(rest) {
			break
		}
		end += size
	}
	if bytes.IndexByte(rest[:end], '\\') < 0 {
		return strings.ToValidUTF8(string(rest[:end]), "")
	}
	var text string
	_ = json.Unmarshal(slices.Concat([]byte(`"`), rest[:end], []byte(`"`)), &text) // a damaged one has no text
	return text
}

// LastTextAfter is TextAfter for the last mark.
func LastTextAfter(data []byte, mark string) (text string) {
	// Searching forwards is several times faster than bytes.LastIndex.
	for at := bytes.Index(data, []byte(mark)); at >= 0; at = bytes.Index(data, []byte(mark)) {
		text, data = TextAfter(data[at:], mark), data[at+len(mark):]
	}
	return text
}

// CopyAs copies the parent's transcript from path to another file, in which the conversation has another id.
// Each line also goes through the edits.
func (p Parent) CopyAs(path, newPath, newID string, parse func([]byte) []bridge.Event, edits ...func(line []byte) []byte) error {
	file, err := agentfile.Open(path)
	if errors.Is(err, fs.ErrNotExist) {
		return ErrNoConversation
	} else if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	// Only the id as a whole value changes. In a path, it still leads to the files that the parent has saved.
	old, renamed := []byte(`"`+p.ID+`"`), []byte(`"`+newID+`"`)
	later := func(e bridge.Event) bool {
		return (e.Kind == bridge.Prompt || e.Kind == bridge.Enqueued) && !p.Until.IsZero() && e.At.After(p.Until)
	}
	copied, copier := io.Pipe()
	defer copied.Close()
	go func() {
		lines := bufio.NewScanner(io.LimitReader(file, info.Size()))
		lines.Buffer(nil, longestRecord)
		for lines.Scan() && !slices.ContainsFunc(parse(lines.Bytes()), later) {
			if json.Valid(lines.Bytes()) { // the CLI may be in the middle of writing the last
				line := bytes.ReplaceAll(lines.Bytes(), old, renamed)
				for _, edit := range edits {
					line = edit(line)
				}
				_, _ = copier.Write(append(line, '\n')) // the reader knows why it stopped
			}
		}
		copier.CloseWithError(lines.Err())
	}()
	return agentfile.Write(newPath, copied)
}

// longestRecord is far above any line that a CLI writes, images included.
const longestRecord = 256 << 20

// FirstPrompt returns the first prompt that parse finds in the whole lines of data.
func FirstPrompt(data []byte, parse func([]byte) []bridge.Event) string {
	for line := range bytes.Lines(data) {
		for _, e := range parse(line) {
			if e.Kind == bridge.Prompt {
				return e.Text
			}
		}
	}
	return ""
}
