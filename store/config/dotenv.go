package config

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"slices"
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

// dotEnvWarnings names the lines of .env that will not do what their writer expects.
func (h Home) dotEnvWarnings() (warnings []string) {
	warn := func(format string, args ...any) {
		warnings = append(warnings, h.Path(".env")+": "+fmt.Sprintf(format, args...))
	}
	for _, line := range h.skipped {
		warn("line %d is ignored; write it as NAME=value, or begin it with #", line)
	}
	known := append(settingVariables(), "DEBUG", "TZ", "SESSION_DATA_DIR", "TMUX_TMPDIR",
		"LARK_APP_ID", "LARK_APP_SECRET", "CLI_ID", "CLI_PATH", "WORKING_DIR", "ALLOWED_USERS",
		"HTTPS_PROXY", "HTTP_PROXY", "ALL_PROXY", "NO_PROXY", "https_proxy", "http_proxy", "all_proxy", "no_proxy")
	// Any other name may be meant for the CLIs, so only one that looks like ours is remarked on.
	for _, name := range slices.Sorted(maps.Keys(h.DotEnv)) {
		upper := strings.ToUpper(name)
		meant := jsonfile.Suggest(name, known)
		if meant != "" && len(meant) != len(name) && !strings.EqualFold(meant[:1], name[:1]) {
			meant = "" // another word, as in DB_HOST and GOPROXY
		}
		for _, other := range known {
			if meant == "" && (other == "BOTMUX_"+upper || upper == "BOTMUX_"+other) {
				meant = other
			}
		}
		switch {
		case slices.Contains(known, name):
		case name == "BOTMUX_HOME":
			warn("BOTMUX_HOME is ignored here; set it in the environment")
		case upper == "WEB_PORT" || upper == "BOTMUX_PORT" || upper == "BOTMUX_WEB_PORT":
			warn("%s is not a setting of botmux; did you mean BOTMUX_WEB_PROXY_BASE_PORT?", name)
		case meant != "" && (len(meant) > len("TZ") || upper == meant):
			warn("%s is not a setting of botmux; did you mean %s?", name, meant)
		case Reserved(upper):
			warn("%s is not a setting of this botmux and is ignored", name)
		}
	}
	return warnings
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
