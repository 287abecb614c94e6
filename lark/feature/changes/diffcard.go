package changes

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"strings"

	"botmux/assets/texts"
	"botmux/lark"
	"botmux/lark/card"
	"botmux/lark/outbox"
	"botmux/session/git"
	"botmux/session/host"
)

const (
	cardLines    = 300     // of a file; more would not fit, and nobody reads them in a chat
	cardFiles    = 20      // that get their hunks shown
	listedFiles  = 40      // that are only named
	maxPatch     = 8 << 20 // the daemon holds it in memory while it uploads
	diffElements = 150     // of the 200 that a card may have
)

// A drawnDiff is a change as a card shows it.
type drawnDiff struct {
	Body  []card.Element
	Whole bool // otherwise it needs the patch file beside it
}

// drawDiff shows as much of a change as fits in size bytes of a card, file by file.
func (c *changes) drawDiff(ctx context.Context, repo checkout, change git.Change, lang texts.Lang, size int) (drawnDiff, error) {
	files, err := c.hunks(ctx, repo, excerpt{change, cardLines, cardLines * cardFiles})
	if err != nil {
		return drawnDiff{}, err
	}
	return layOut(files, change.Count, lang, size), nil
}

// hunks asks for fewer lines if they are too much for the link to another machine.
func (c *changes) hunks(ctx context.Context, repo checkout, e excerpt) ([]git.File, error) {
	for {
		files, err := hunksOp.in(ctx, c.Hosts, repo, e)
		if e.Total /= 4; e.Total == 0 || !errors.Is(err, host.ErrTooLarge) {
			return files, err
		}
	}
}

func layOut(files []git.File, count int, lang texts.Lang, size int) drawnDiff {
	for lines := cardLines; ; lines /= 2 {
		for _, colours := range []bool{true, false} { // each run of one colour is an element
			drawn := drawFiles(files, count, lang, lines, colours)
			all := card.Card{Body: drawn.Body}
			if lines == 0 || all.Size() <= size && all.Elements() <= diffElements {
				return drawn
			}
		}
	}
}

// drawFiles shows at most so many lines of each file. With fewer lines it also shows fewer files.
func drawFiles(files []git.File, count int, lang texts.Lang, lines int, colours bool) drawnDiff {
	drawn := drawnDiff{Whole: count == len(files)}
	shown := min(len(files), cardFiles, lines)
	for _, file := range files[:shown] {
		diff, cut := unified(file.Hunks, lines)
		drawn.Body = append(drawn.Body, card.Markdown("**"+card.Escape(fileLine(file, lang))+"**"), card.Diff(diff, colours))
		if cut || file.Cut {
			drawn.Body, drawn.Whole = append(drawn.Body, card.Note(fileIsCut.In(lang))), false
		}
	}
	var rest []string
	for _, file := range files[shown:min(len(files), shown+min(listedFiles, 10+4*lines))] {
		rest = append(rest, fileLine(file, lang))
	}
	drawn.Whole = drawn.Whole && shown == len(files)
	if more := count - shown - len(rest); more > 0 {
		rest = append(rest, moreFiles.With(more).In(lang))
	}
	drawn.Body = append(drawn.Body, card.Text(strings.Join(rest, "\n")))
	return drawn
}

// unified writes the first lines of the hunks as a diff has them.
func unified(hunks []git.Hunk, limit int) (diff string, cut bool) {
	var out strings.Builder
	for _, hunk := range hunks {
		lines := hunk.Lines[:min(limit, len(hunk.Lines))]
		limit, cut = limit-len(lines), cut || len(lines) < len(hunk.Lines)
		var body strings.Builder
		var old, now struct{ start, count int }
		for _, line := range lines {
			sign := " "
			if line.Old == 0 {
				sign = "+"
			} else if old.count++; old.count == 1 {
				old.start = line.Old
			}
			if line.New == 0 {
				sign = "-"
			} else if now.count++; now.count == 1 {
				now.start = line.New
			}
			body.WriteString(sign + strings.TrimSuffix(line.Text, "\r") + "\n")
		}
		if len(lines) > 0 {
			fmt.Fprintf(&out, "@@ -%d,%d +%d,%d @@\n%s", old.start, old.count, now.start, now.count, &body)
		}
	}
	return out.String(), cut
}

// fileLine names a file and says what became of it.
func fileLine(file git.File, lang texts.Lang) string {
	words := []string{shortPath(file.Path)}
	if file.OldPath != "" {
		words = []string{shortPath(file.OldPath), "→", words[0]}
	}
	if notes := fileNotes(file, lang); len(notes) > 0 {
		words = append(words, "("+strings.Join(notes, ", ")+")")
	}
	if file.Added+file.Deleted > 0 {
		words = append(words, fmt.Sprintf("+%d −%d", file.Added, file.Deleted))
	}
	return strings.Join(words, " ")
}

func fileNotes(file git.File, lang texts.Lang) (notes []string) {
	for _, key := range []string{file.Status, file.Kind} {
		if note := fileNote(key).In(lang); note != "" {
			notes = append(notes, note)
		}
	}
	if file.OldMode != "" && file.Mode != "" && file.OldMode != file.Mode {
		notes = append(notes, file.OldMode+" → "+file.Mode)
	}
	return notes
}

// shortPath keeps the end of a long path, where the name is.
func shortPath(path string) string {
	const limit = 100
	if letters := []rune(path); len(letters) > limit {
		path = "…" + string(letters[len(letters)-limit:])
	}
	return card.Line(path, limit+1)
}

// figures is "3 files +40 −7".
func figures(change git.Change) texts.Text {
	if change.Count == 1 {
		return oneFileChanged.With(change.Added, change.Deleted)
	}
	return filesChanged.With(change.Count, change.Added, change.Deleted)
}

// patchFile uploads the change as a patch. If it cannot, the message says why.
func (c *changes) patchFile(ctx context.Context, client *lark.Client, repo checkout, change git.Change, lang texts.Lang, name string) outbox.Message {
	patch, err := patchOp.in(ctx, c.Hosts, repo, change)
	if err != nil {
		return outbox.Text(noPatch.With(texts.Of(err)).In(lang))
	}
	if len(patch) == 0 {
		return outbox.Text(noPatch.With(onlyLargeFiles).In(lang))
	}
	var key string
	err = lark.Persist(ctx, func() (err error) {
		key, err = client.UploadFile(ctx, name, bytes.NewReader(patch))
		return err
	})
	if err != nil {
		return outbox.Text(noPatch.With(lark.Explain(err)).In(lang))
	}
	return outbox.Message{File: key}
}
