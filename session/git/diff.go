package git

import (
	"context"
	"regexp"
	"strconv"
	"strings"
)

const (
	maxListed = 1000     // files in a Change
	maxDiff   = 64 << 20 // bytes of git's output that are read for hunks
	maxLine   = 1000     // bytes of a line in a hunk
)

// Change is the difference between two trees, in figures.
type Change struct {
	From    string `json:"from"`
	To      string `json:"to"`
	InRepo  bool   `json:"inRepo,omitempty"` // the trees are the repository's, not the snapshots'
	Count   int    `json:"count"`            // of files, of which Files has the first thousand
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	Files   []File `json:"files,omitempty"`
}

// File is the change of one file.
type File struct {
	Path    string `json:"path"`
	OldPath string `json:"oldPath,omitempty"`
	Status  string `json:"status"`         // added, deleted, modified or renamed
	Kind    string `json:"kind,omitempty"` // binary, large, symlink or submodule; "" for text
	OldMode string `json:"oldMode,omitempty"`
	Mode    string `json:"mode,omitempty"`
	Added   int    `json:"added"`
	Deleted int    `json:"deleted"`
	Hunks   []Hunk `json:"hunks,omitempty"` // only from [Repo.Hunks]
	Cut     bool   `json:"cut,omitempty"`   // Hunks is not all
}

// Hunk is a run of changed lines with their context.
type Hunk struct {
	Heading string `json:"heading,omitempty"`
	Lines   []Line `json:"lines"`
}

// Line is a line of a hunk. An added one has no old number, and a deleted one no new number.
type Line struct {
	Old       int    `json:"old,omitempty"`
	New       int    `json:"new,omitempty"`
	Text      string `json:"text"`
	NoNewline bool   `json:"noNewline,omitempty"`
}

// Changes returns what the turns did together, given oldest first. What others did
// between them is left out, except in a file where both changed the same lines.
func (r Repo) Changes(ctx context.Context, turns ...Turn) (change Change, err error) {
	err = r.inVault(ctx, func(j *job) {
		g, from, to := j.snapshots(), map[string]entry{}, map[string]entry{}
		for path, edits := range j.history(turns) {
			from[path] = edits[0].from
			to[path], _ = g.replay(edits[0].from, edits)
		}
		if len(from) > 0 {
			change = g.compare(g.tree("", from), g.tree("", to))
		}
	})
	return change, err
}

func diffArgs(from, to string, options ...string) []string {
	args := append([]string{"diff-tree", "-r", "-M", "--no-ext-diff", "--no-textconv", "--ignore-submodules=none"}, options...)
	return append(args, "--end-of-options", from, to, "--")
}

var statuses = map[byte]string{'A': "added", 'D': "deleted", 'M': "modified", 'T': "modified", 'R': "renamed"}

func (g runner) compare(from, to string) Change {
	change := Change{From: from, To: to}
	items := g.list(diffArgs(from, to, "-z", "--raw", "--numstat")...)
	for len(items) > 0 && items[0][0] == ':' {
		old, now, status := parseRaw(items[0])
		file := File{Path: items[1], Status: statuses[status], OldMode: old.mode, Mode: now.mode}
		if items = items[2:]; status == 'R' {
			file.OldPath, file.Path, items = file.Path, items[0], items[1:]
		}
		switch {
		case old.isStandIn() || now.isStandIn():
			file.Kind, file.OldMode, file.Mode = "large", "", ""
		case old.mode == modeModule || now.mode == modeModule:
			file.Kind = "submodule"
		case old.mode == modeLink || now.mode == modeLink:
			file.Kind = "symlink"
		}
		change.Files = append(change.Files, file)
	}
	for i := range change.Files {
		file, counts := &change.Files[i], strings.SplitN(items[0], "\t", 3)
		if items = items[1:]; file.OldPath != "" {
			items = items[2:]
		}
		if file.Kind == "" && counts[0] == "-" {
			file.Kind = "binary"
		}
		if file.Kind != "large" {
			file.Added, _ = strconv.Atoi(counts[0])
			file.Deleted, _ = strconv.Atoi(counts[1])
		}
		change.Added, change.Deleted = change.Added+file.Added, change.Deleted+file.Deleted
	}
	change.Count = len(change.Files)
	change.Files = change.Files[:min(change.Count, maxListed)]
	return change
}

// patch returns at most limit bytes of the change as a patch.
func (r Repo) patch(ctx context.Context, change Change, limit int, args []string) (patch string, err error) {
	if change.Count == 0 {
		return "", nil
	}
	where, how := r.inVault, (*job).snapshots
	if change.InRepo {
		where, how = r.inRepo, (*job).work
	}
	err = where(ctx, func(j *job) {
		g := how(j)
		g.limit = limit
		patch = g.run(args...)
	})
	return patch, err
}

// Patch returns the change as "git apply" takes it, without the large files.
// It is refused if it has more than limit bytes.
func (r Repo) Patch(ctx context.Context, change Change, limit int) ([]byte, error) {
	args := diffArgs(change.From, change.To, "--patch", "--binary")
	for _, file := range change.Files {
		if file.Kind == "large" {
			args = append(args, ":(exclude,literal)"+file.Path)
		}
	}
	patch, err := r.patch(ctx, change, limit+1, append([]string{"-c", "core.quotePath=false"}, args...))
	if len(patch) > limit {
		return nil, patchTooLong.With(limit >> 10)
	}
	return []byte(patch), err
}

// Hunks returns the change's files with their hunks: at most perFile lines of each, and total in all.
func (r Repo) Hunks(ctx context.Context, change Change, perFile, total int) ([]File, error) {
	patch, err := r.patch(ctx, change, maxDiff, diffArgs(change.From, change.To, "--patch"))
	if err != nil {
		return nil, err
	}
	files, sections := append([]File(nil), change.Files...), byFile(patch)
	for i := range files {
		file := &files[i]
		if i < len(sections) && file.Kind != "large" {
			total -= file.parse(sections[i], min(perFile, total))
		}
		file.Cut = file.Cut || len(patch) == maxDiff && i >= len(sections)-1
	}
	return files, nil
}

// byFile splits a patch. A file that changes its type has two parts with the same header.
func byFile(patch string) (sections []string) {
	header, start, offset := "", 0, 0
	for line := range strings.Lines(patch) {
		if strings.HasPrefix(line, "diff --git ") && line != header {
			header, start, sections = line, offset, append(sections, "")
		}
		if offset += len(line); header != "" {
			sections[len(sections)-1] = patch[start:offset]
		}
	}
	return sections
}

var hunkHeader = regexp.MustCompile(`^@@ -(\d{1,9})\S* \+(\d{1,9})\S* @@ ?(.*)`)

// parse reads at most limit lines of hunks, and returns how many it read.
func (f *File) parse(section string, limit int) (count int) {
	var hunk Hunk
	old, now, inside := 0, 0, false
	finish := func() {
		if len(hunk.Lines) > 0 {
			f.Hunks = append(f.Hunks, hunk)
		}
		hunk, inside = Hunk{}, false
	}
	defer finish()
	for text := range strings.Lines(section) {
		if match := hunkHeader.FindStringSubmatch(text); match != nil {
			finish()
			old, _ = strconv.Atoi(match[1])
			now, _ = strconv.Atoi(match[2])
			hunk.Heading, inside = strings.ToValidUTF8(match[3], "\uFFFD"), true
			continue
		}
		switch {
		case !inside:
		case text[0] == 'd':
			finish()
		case text[0] == '\\' && len(hunk.Lines) > 0:
			hunk.Lines[len(hunk.Lines)-1].NoNewline = true
		case count >= limit:
			f.Cut = true
			return count
		default:
			line := Line{Text: strings.TrimSuffix(text[1:], "\n")}
			if len(line.Text) > maxLine {
				line.Text, f.Cut = strings.ToValidUTF8(line.Text[:maxLine], "")+"…", true
			}
			line.Text = strings.Clone(strings.ToValidUTF8(line.Text, "\uFFFD"))
			if text[0] != '+' {
				line.Old, old = old, old+1
			}
			if text[0] != '-' {
				line.New, now = now, now+1
			}
			hunk.Lines, count = append(hunk.Lines, line), count+1
		}
	}
	return count
}
