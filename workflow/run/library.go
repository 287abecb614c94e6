package run

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"botmux/assets/examples"
	"botmux/assets/texts"
	"botmux/store/config"
	"botmux/store/jsonfile"
	"botmux/workflow"
)

const fileSuffix = ".workflow.json"

// Library is the directories in which workflows are looked up, in order. The built-in examples come last.
type Library []string

// NewLibrary looks in dir's workflows folder, and then in the home's.
func NewLibrary(dir string, home config.Home) Library {
	return Library{filepath.Join(dir, "workflows"), home.WorkflowsDir()}
}

// Find returns the first workflow whose file is named after id, even if that one is invalid.
func (l Library) Find(id string) (*workflow.Definition, error) {
	if workflow.ValidID(id) {
		for _, dir := range l {
			if def, err := readDefinition(filepath.Join(dir, id+fileSuffix)); !errors.Is(err, fs.ErrNotExist) {
				return def, err
			}
		}
		if data, err := examples.Workflows.ReadFile(id + fileSuffix); err == nil {
			return workflow.Parse(data)
		}
	}
	return nil, texts.WorkflowNotFound.With(id, l[len(l)-1])
}

// Open is Find, but also takes the path of a file.
func (l Library) Open(idOrPath string) (*workflow.Definition, error) {
	if IsPath(idOrPath) {
		return readDefinition(idOrPath)
	}
	return l.Find(idOrPath)
}

// IsPath tells a file's path from a workflow's id.
func IsPath(word string) bool {
	return strings.ContainsRune(word, filepath.Separator) || strings.HasSuffix(word, ".json")
}

// An Entry is one workflow of a Library. Name is what starts it.
type Entry struct {
	Name string `json:"name"`
	workflow.Outline
	Error   string `json:"error,omitempty"` // instead of the Outline
	ErrorZh string `json:"errorZh,omitempty"`
}

// List returns every workflow that Find would, by name.
func (l Library) List() []Entry {
	sources := []fs.FS{examples.Workflows}
	for _, dir := range l {
		sources = append(sources, os.DirFS(dir))
	}
	var files []string
	for _, source := range sources {
		found, _ := fs.Glob(source, "*"+fileSuffix) // a directory need not exist
		files = append(files, found...)
	}
	slices.Sort(files)
	var entries []Entry
	for _, file := range slices.Compact(files) {
		entry := Entry{Name: strings.TrimSuffix(file, fileSuffix)}
		if def, err := l.Find(entry.Name); err != nil {
			entry.Error, entry.ErrorZh = err.Error(), texts.Of(err).Zh
		} else {
			entry.Outline = def.Outline()
		}
		entries = append(entries, entry)
	}
	return entries
}

func readDefinition(path string) (*workflow.Definition, error) {
	data, err := jsonfile.ReadBytes(path)
	if err != nil {
		return nil, err
	}
	def, err := workflow.Parse(data)
	if err != nil {
		return nil, texts.WorkflowInvalid.With(path, err)
	}
	return def, nil
}
