package config

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"
	"unicode"

	"botmux/store/jsonfile"
)

// dotEnvText is empty if there is no file.
func dotEnvText(path string) (string, error) {
	data, err := jsonfile.ReadBytes(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", nil
	}
	if err == nil {
		data, err = jsonfile.Text(data)
	}
	if err != nil {
		return "", fmt.Errorf("%s: %w", path, err)
	}
	return string(data), nil
}

// parseDotEnv follows Node's dotenv: $ is not expanded, and a line that is no
// assignment is skipped. It returns the numbers of those that are no comment either.
func parseDotEnv(text string) (variables map[string]string, skipped []int) {
	variables = map[string]string{}
	for number := 1; text != ""; {
		line, rest, _ := strings.Cut(text, "\n")
		if name, valueAt := dotEnvName(line); name != "" {
			variables[name], rest = dotEnvValue(text[valueAt:])
		} else if !isBlankOrComment(line) {
			skipped = append(skipped, number)
		}
		number += strings.Count(text[:len(text)-len(rest)], "\n")
		text = rest
	}
	return variables, skipped
}

func isBlankOrComment(line string) bool {
	line = trim(line)
	return line == "" || line[0] == '#'
}

// dotEnvName returns the variable that a line sets, as NAME=value or NAME: value, or "".
func dotEnvName(line string) (name string, valueAt int) {
	end := strings.IndexAny(line, "=:")
	if end < 0 || line[end] == ':' && !strings.HasPrefix(line[end:], ": ") {
		return "", 0
	}
	words := strings.Fields(trim(line[:end]))
	if len(words) == 2 && words[0] == "export" {
		words = words[1:]
	}
	foreign := func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("_.-", r)
	}
	if len(words) != 1 || strings.ContainsFunc(words[0], foreign) {
		return "", 0
	}
	return words[0], end + 1
}

// dotEnvValue reads the value at the start of text. A quoted one may span lines.
func dotEnvValue(text string) (value, rest string) {
	text = strings.TrimLeft(text, " \t")
	for _, quote := range []string{`"`, "'", "`"} {
		body, opens := strings.CutPrefix(text, quote)
		value, rest, closes := strings.Cut(body, quote)
		// With more after it, that quote opens a later value, and this one was never closed.
		if after, rest, _ := strings.Cut(rest, "\n"); opens && closes && isBlankOrComment(after) {
			if quote == `"` {
				value = strings.ReplaceAll(value, `\n`, "\n")
			}
			return value, rest
		}
	}
	value, rest, _ = strings.Cut(text, "\n")
	value, _, _ = strings.Cut(value, "#")
	return trim(value), rest
}
