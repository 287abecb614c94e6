package tmux

import (
	"path/filepath"
	"regexp"
	"strings"
	"unicode/utf8"

	"botmux/terminal/process"
)

// searchedRows is how far back the start of a CLI is looked for.
const searchedRows = 5000

// marks tell where a CLI's rows begin. tmux keeps no record of that, so they are read from the text.
// A CLI indents what it quotes, and so no mark matches an indented line.
type marks struct {
	banner  *regexp.Regexp // the CLI's name and version: its first row
	command *regexp.Regexp // the line that started it, or brought it back
	prompt  *regexp.Regexp // any other line that was typed to a shell, such as an alias
	cd      *regexp.Regexp // the one usual first half of a command line that prints nothing
}

func (f *Foreign) marksOf(cli process.ID) marks {
	argv := process.Args(cli.PID)
	var title, command string
	if f.Names != nil {
		title, command = f.Names(argv)
	}
	names := []string{"fg"}
	for _, name := range append(argv[:min(len(argv), 1):min(len(argv), 1)], command) {
		if name != "" {
			names = append(names, regexp.QuoteMeta(filepath.Base(name)))
		}
	}
	name := `(\S*/)?(` + strings.Join(names, "|") + `)`
	m := marks{
		command: regexp.MustCompile(`^([^\s❯›>●•⏺✦].*[$#%❯>»λ]|[$%➜λ]) (.* )?` + name + `( |$)` +
			// Input boxes and headings have these marks too, so after one of them no prose may follow the name.
			`|^[❯›>#] (.*(&&|;) )?(\w+=\S* )*` + name + `( -| resume|$)`),
		cd:     regexp.MustCompile(`\bcd [^&;]*(&&|;)`),
		prompt: regexp.MustCompile(`^(\S+ )?\[?[\w.-]+@[\w.-]+[: ].*[$#%] \S|^\S+\$ \S|^➜  `),
	}
	if title != "" {
		m.banner = regexp.MustCompile(`^ {0,2}([^\pL\pN\s][^\pL\pN]*)?(\w+ )?` + regexp.QuoteMeta(title) + `( CLI)? \(?v\d\S*[^\pL\pN]*$`)
	}
	return m
}

// start returns the first row that may be shown, going by the last mark above the cursor.
// Unless it is certain, rows after it may still be the shell's.
func (m marks) start(rows []string, width, cursor int) (start int, certain bool) {
	cursor = min(cursor, len(rows))
	for y := 0; y < cursor; y++ {
		if m.banner != nil && m.banner.MatchString(rows[y]) {
			start, certain = y, true
			continue
		}
		// A long command wraps. A row that a program has filled, such as a rule, does not begin one.
		line, end := rows[y], y+1
		for end < cursor && utf8.RuneCountInString(rows[end-1]) >= width && !strings.ContainsAny(rows[end-1], "─│▄▀") {
			line, end = line+rows[end], end+1
		}
		switch {
		case m.command.MatchString(line):
			// What came before it on the line may have printed too.
			start, certain = end, !strings.ContainsAny(m.cd.ReplaceAllString(line, ""), "&;")
		case m.prompt.MatchString(line):
			start, certain = end, false
		}
		y = end - 1
	}
	return start, certain
}
