package codex

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"

	"botmux/adapters"
)

const patchStart, patchEnd = "*** Begin Patch", "*** End Patch"

// patch returns the one patch that a call spells out, as its input or in a string of its JavaScript.
func (p payload) patch() (patch string, found bool) {
	source := p.Input + p.Arguments
	if strings.Count(source, patchStart) != 1 {
		return "", false
	}
	for _, literal := range regexp.MustCompile(`"(?:[^"\\\n]|\\.)*"`).FindAllString(source, -1) {
		if strings.Contains(literal, patchStart) {
			_ = json.Unmarshal([]byte(literal), &source) // or else it has no line breaks, and is not found below
		}
	}
	_, patch, _ = strings.Cut(source, patchStart+"\n")
	patch, _, found = strings.Cut(patch, patchEnd)
	return patch, found
}

// patchedFiles lists the files that a patch names.
func patchedFiles(patch string) (names []string) {
	for _, match := range regexp.MustCompile(`(?m)^\*\*\* (?:\w+ File|Move to): (.+)$`).FindAllStringSubmatch(patch, -1) {
		names = append(names, match[1])
	}
	return names
}

// patchDiff turns a patch, which has no line numbers, into a unified diff of the files in dir.
func patchDiff(dir, patch string) (diff string, placed bool) {
	var diffs []string
	for _, section := range strings.Split("\n"+strings.ReplaceAll(patch, "\n*** End of File", ""), "\n*** ")[1:] {
		rows := strings.Split(strings.TrimSuffix(section, "\n"), "\n")
		verb, path, _ := strings.Cut(rows[0], " File: ")
		before, known := adapters.Current(dir, path)
		after := ""
		switch verb {
		case "Add":
			for _, row := range rows[1:] {
				after += strings.TrimPrefix(row, "+") + "\n"
			}
		case "Update":
			after, placed = applyHunks(before, rows[1:])
			known = known && placed
		default:
			known = known && verb == "Delete"
		}
		if !known {
			return "", false
		}
		diffs = append(diffs, adapters.Diff(path, before, after))
	}
	return strings.Join(diffs, "\n"), len(diffs) > 0
}

// applyHunks finds each hunk after the last, and after the line that its "@@" names.
func applyHunks(text string, rows []string) (changed string, placed bool) {
	rest := strings.Split(strings.TrimSuffix(text, "\n"), "\n")
	var done []string
	same := func(a, b string) bool { return strings.TrimSpace(a) == strings.TrimSpace(b) }
	replace := func(old, replacement []string) bool {
		for i := 0; i+len(old) <= len(rest); i++ {
			if len(old) == 0 && i == len(rest) || len(old) > 0 && slices.EqualFunc(rest[i:i+len(old)], old, same) {
				done, rest = slices.Concat(done, rest[:i], replacement), rest[i+len(old):]
				return true
			}
		}
		return false
	}
	var old, replacement []string
	for _, row := range append(rows, "@@") {
		anchor, heading := strings.CutPrefix(row, "@@")
		if !heading {
			line := row[min(1, len(row)):]
			if !strings.HasPrefix(row, "+") {
				old = append(old, line)
			}
			if !strings.HasPrefix(row, "-") {
				replacement = append(replacement, line)
			}
			continue
		}
		if len(old)+len(replacement) > 0 && !replace(old, replacement) {
			return "", false
		}
		old, replacement = nil, nil
		if i := slices.IndexFunc(rest, func(line string) bool { return same(line, anchor) }); i >= 0 && strings.TrimSpace(anchor) != "" {
			done, rest = slices.Concat(done, rest[:i+1]), rest[i+1:]
		}
	}
	return strings.Join(slices.Concat(done, rest), "\n") + "\n", true
}

// agrees reports whether diff holds each changed row that the screen shows of the edit. A
// program may work on a patch before it applies it, so the transcript's word is not enough.
func agrees(diff string, shown []string) bool {
	changed := regexp.MustCompile(`^ +\d+ ([+-].*)`)
	return !slices.ContainsFunc(shown, func(row string) bool {
		match := changed.FindStringSubmatch(row)
		return match != nil && !adapters.Shows([]string{diff}, match[1])
	})
}
