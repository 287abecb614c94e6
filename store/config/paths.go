package config

import (
	"cmp"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"
	"unicode"

	"golang.org/x/text/unicode/norm"
	"golang.org/x/text/width"
)

// ReadPath returns the absolute path that a person means by what they typed or
// pasted, or "" if that is blank. A relative path starts at the first of bases
// that has it, or at the current directory if there are no bases. A file that is
// called exactly what was typed comes first. If no reading exists, the result is
// the likeliest one. It looks at the disk, so it must not run in a transaction.
func (h Home) ReadPath(typed string, bases ...string) string {
	r := h.readings(typed, bases)
	if len(r.all) < 2 { // nothing to choose between
		return r.likeliest
	}
	path, _ := firstThat(exists, r)
	return path
}

// FindDir is ReadPath for a directory that must exist.
func (h Home) FindDir(typed string, bases ...string) (dir string, found bool) {
	return firstThat(IsDir, h.readings(typed, bases))
}

// firstThat falls back on the likeliest reading.
func firstThat(holds func(string) bool, r readings) (string, bool) {
	if i := slices.IndexFunc(r.all, holds); i >= 0 {
		return r.all[i], true
	}
	return r.likeliest, false
}

// readings are the absolute paths that a text may mean, the most literal first.
type readings struct {
	all       []string
	likeliest string
}

func (h Home) readings(typed string, bases []string) (r readings) {
	plain := PlainPath(typed)
	if plain == "" {
		return r
	}
	if len(bases) == 0 {
		here, _ := os.Getwd() // without one, only an absolute path is found
		bases = []string{here}
	}
	under := func(base, path string) string {
		if path = h.Expand(path); filepath.IsAbs(path) {
			return filepath.Clean(path)
		}
		return filepath.Join(base, path)
	}
	forms := []string{typed, plain}
	for _, guess := range pathGuesses() {
		for _, form := range forms[1:] {
			if form = PlainPath(guess(form)); form != "" && !slices.Contains(forms, form) {
				forms = append(forms, form)
			}
		}
	}
	for _, form := range forms {
		for _, base := range bases {
			if path := under(base, form); !slices.Contains(r.all, path) {
				r.all = append(r.all, path)
			}
		}
	}
	r.likeliest = under(bases[0], plain)
	return r
}

// pathGuesses change what could also be part of a name, so each counts only if its result exists.
func pathGuesses() []func(string) string {
	return []func(string) string{
		func(path string) string { // the end of a sentence, but not the dots of ../..
			if stem := strings.TrimRight(path, ".,;。，；"); !strings.HasSuffix(stem, "/") {
				return stem
			}
			return strings.TrimRight(path, ",;。，；")
		},
		func(path string) string { return regexp.MustCompile(`\\(.)`).ReplaceAllString(path, "$1") }, // dragged into a terminal
		strings.NewReplacer(`"`, "", "'", "").Replace,                                                // ~/"my shop"
		// The keys / and . in a Chinese input method; Windows' separator; a phone's dash for --.
		strings.NewReplacer("／", "/", "、", "/", `\`, "/", "。", ".", "—", "--").Replace,
		strings.NewReplacer("’", "'", "‘", "'").Replace,
		width.Fold.String,
		func(path string) string { return strings.Map(visible, path) },
		norm.NFC.String, norm.NFD.String, // macOS writes é as two characters
	}
}

// visible drops a character that cannot be seen, and makes any space a plain one.
func visible(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case Invisible(r):
		return -1
	}
	return r
}

// Invisible reports whether r shows as nothing. Such characters come along with copied text.
func Invisible(r rune) bool {
	return unicode.In(r, unicode.Cf, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// PlainPath is the part of ReadPath that needs no disk: it takes off what
// surrounds a path, and spells its start as / or ~.
func PlainPath(typed string) string {
	path := trim(typed)
	for _, pair := range []string{"``", `""`, "''", "“”", "‘’", "””", "““", "’’", "＂＂", "＇＇", "「」", "『』", "«»", "<>"} {
		marks := []rune(pair)
		if inner, opens := strings.CutPrefix(path, string(marks[0])); opens && strings.HasSuffix(inner, string(marks[1])) {
			path = trim(strings.TrimSuffix(inner, string(marks[1])))
		}
	}
	if address, isFile := strings.CutPrefix(strings.Replace(path, "file://localhost/", "file:///", 1), "file:///"); isFile {
		decoded, _ := url.PathUnescape(address)
		return "/" + cmp.Or(decoded, address)
	}
	first, rest := path, ""
	if i := strings.IndexAny(path, `/／、\`); i >= 0 {
		first, rest = path[:i], "/"+string([]rune(path[i:])[1:])
	}
	switch first {
	case "~", "～", "〜", "˜", "∼", "$HOME", "${HOME}":
		return "~" + rest
	case "":
		return rest
	}
	return path
}

// statWait is how long a file system may take to answer before it counts as hung.
const statWait = 5 * time.Second

// IsDir reports whether path is a directory. One on a mount that hangs is not.
func IsDir(path string) bool {
	info := stat(path)
	return info != nil && info.IsDir()
}

func exists(path string) bool { return stat(path) != nil }

// hung holds the paths whose stat is overdue. Asking again would only cost another wait and another thread.
var hung sync.Map

func stat(path string) os.FileInfo { return statWith(os.Stat, path) }

func statWith(ask func(string) (os.FileInfo, error), path string) os.FileInfo {
	if _, overdue := hung.Load(path); overdue {
		return nil
	}
	answer := make(chan os.FileInfo, 1)
	go func() {
		info, _ := ask(path)
		answer <- info
	}()
	select {
	case info := <-answer:
		return info
	case <-time.After(statWait):
		hung.Store(path, true)
		go func() {
			<-answer
			hung.Delete(path)
		}()
		return nil
	}
}
