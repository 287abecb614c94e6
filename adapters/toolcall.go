package adapters

import "strings"

// Subject picks from a tool's arguments the one that says most about the call.
func Subject(arguments map[string]any) string {
	for _, key := range []string{
		"command", "cmd", "file_path", "filePath", "pattern", "query", "url", "dir_path", "path", "description", "prompt",
	} {
		if text, _ := arguments[key].(string); text != "" {
			return text
		}
	}
	return ""
}

// Diff shows an edit that replaces before, which is empty for a new file, with after.
func Diff(path, before, after string) string {
	return "+++ " + path + marked("-", before) + marked("+", after)
}

func marked(sign, text string) string {
	if text == "" {
		return ""
	}
	return "\n" + sign + strings.ReplaceAll(strings.TrimSuffix(text, "\n"), "\n", "\n"+sign)
}
