package config

import (
	"errors"
	"fmt"
	"io/fs"
	"strings"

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

// parseDotEnv follows Node's dotenv: a line that is no assignment is skipped, and $ is not expanded.
func parseDotEnv(text string) map[string]string {
	variables := map[string]string{}
	for text != "" {
		line, rest, _ := strings.Cut(text, "\n")
		key, _, assigns := strings.Cut(line, "=")
		name := strings.TrimSpace(strings.TrimPrefix(strings.TrimSpace(key), "export "))
		if assigns && name != "" && !strings.ContainsAny(name, "# \t") {
			variables[name], rest = dotEnvValue(text[len(key)+1:])
		}
		text = rest
	}
	return variables
}

// dotEnvValue reads the value at the start of text. A quoted one may span lines.
func dotEnvValue(text string) (value, rest string) {
	text = strings.TrimLeft(text, " \t")
	for _, quote := range []string{`"`, "'", "`"} {
		if body, quoted := strings.CutPrefix(text, quote); quoted && strings.Contains(body, quote) {
			value, rest, _ = strings.Cut(body, quote)
			if quote == `"` {
				value = strings.ReplaceAll(value, `\n`, "\n")
			}
			_, rest, _ = strings.Cut(rest, "\n")
			return value, rest
		}
	}
	value, rest, _ = strings.Cut(text, "\n")
	value, _, _ = strings.Cut(value, "#")
	return strings.TrimSpace(value), rest
}
