package declared

import (
	"bytes"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"

	"botmux/adapters"
	"botmux/store/agentfile"
)

// homeVars are the variables that move a folder, each with that folder as in "~/.name". Of two that are set, the deeper wins.
type homeVars map[string]string

// split returns the folder in which a declared path begins, and the rest of it.
func (h homeVars) split(path string, env map[string]string) (root, rest string) {
	root, rest = "/", strings.TrimPrefix(path, "/")
	if below, inHome := strings.CutPrefix(path, "~/"); inHome {
		root, rest = env["HOME"], below
	}
	for _, name := range slices.Sorted(maps.Keys(h)) {
		if below, moved := strings.CutPrefix(path+"/", h[name]+"/"); moved && env[name] != "" && len(below) <= len(rest) {
			root, rest = env[name], strings.TrimSuffix(below, "/")
		}
	}
	if below, inHome := strings.CutPrefix(root, "~/"); inHome {
		root = filepath.Join(env["HOME"], below)
	}
	return root, rest
}

func (h homeVars) expand(path string, env map[string]string) string {
	root, rest := h.split(path, env)
	return filepath.Join(root, rest)
}

// A stored is one transcript, with the declared path that led to it.
type stored struct{ path, conversation, template string }

// find lists the files of a conversation, or with "*" of each, in the order of the declared paths.
func (t *transcript) find(env map[string]string, conversation string) (found []stored) {
	for _, template := range t.Paths {
		full := t.homes.expand(template, env)
		names := strings.Split(full, "/")
		level := slices.IndexFunc(names, func(name string) bool { return strings.Contains(name, conversationMark) })
		if level < 0 {
			continue
		}
		parts := strings.NewReplacer(`\*`, ".*?", regexp.QuoteMeta(conversationMark), "(.+)").Replace(regexp.QuoteMeta(names[level]))
		named := regexp.MustCompile("^" + strings.ToValidUTF8(parts, ".") + "$")
		paths, _ := filepath.Glob(strings.NewReplacer(conversationMark, conversation, directoryMark, "*").Replace(full))
		for _, path := range paths {
			if match := named.FindStringSubmatch(strings.Split(path, "/")[level]); match != nil {
				found = append(found, stored{path, match[1], template})
			}
		}
	}
	return found
}

// candidates maps the first file of each conversation to its id.
func (t *transcript) candidates(env map[string]string) map[string]string {
	ids, taken := map[string]string{}, map[string]bool{}
	for _, file := range t.find(env, "*") {
		if !taken[file.conversation] {
			ids[file.path], taken[file.conversation] = file.conversation, true
		}
	}
	return ids
}

// copy puts a conversation where a CLI with env finds it under id, when it runs in dir.
func (t *transcript) copy(parent adapters.Parent, id string, env map[string]string, dir string) error {
	files := t.find(parent.Env, parent.ID)
	if len(files) == 0 {
		return adapters.ErrNoConversation
	}
	dir = adapters.RealPath(dir)
	target := t.place(files[0], id, env, dir)
	if !t.Portable {
		return agentfile.Copy(files[0].path, target)
	}
	err := parent.CopyAs(files[0].path, target, id, t.parse, t.redirect(dir))
	if err != nil {
		return err
	}
	for _, other := range t.find(env, id) { // under another directory's name, where it would be taken for the one in use
		if other.template == files[0].template && adapters.RealPath(other.path) != adapters.RealPath(target) {
			err = errors.Join(err, agentfile.Remove(other.path))
		}
	}
	return err
}

// place is the path of a file's copy. What the declared path leaves open stays as it is.
func (t *transcript) place(file stored, id string, env map[string]string, dir string) string {
	root, rest := t.homes.split(file.template, env)
	names, own := strings.Split(filepath.Clean(rest), "/"), strings.Split(file.path, "/")
	own = own[max(0, len(own)-len(names)):]
	for i, name := range names[:len(own)] {
		switch {
		case strings.Contains(name, directoryMark):
			names[i] = strings.ReplaceAll(name, directoryMark, t.Dashes.ReplaceAllStringFunc(dir, dashes))
		case strings.Contains(name, conversationMark):
			names[i] = strings.ReplaceAll(own[i], file.conversation, id)
		case strings.ContainsAny(name, "*?["):
			names[i] = own[i]
		}
	}
	return filepath.Join(root, filepath.Join(names...))
}

// dashes counts characters as JavaScript does.
func dashes(text string) string { return strings.Repeat("-", len(utf16.Encode([]rune(text)))) }

// redirect returns an edit that has each line which names the conversation's directory name dir instead.
func (t *transcript) redirect(dir string) func(line []byte) []byte {
	key := `"` + string(t.Directory[strings.LastIndex(string(t.Directory), ".")+1:]) + `":`
	member := regexp.MustCompile(regexp.QuoteMeta(key) + `\s*"(?:[^"\\]|\\.)*"`)
	quoted, _ := json.Marshal(dir) // a string always encodes
	return func(line []byte) []byte {
		var record any
		if !bytes.Contains(line, []byte(key)) || json.Unmarshal(line, &record) != nil {
			return line
		}
		old := t.Directory.text(record)
		return member.ReplaceAllFunc(line, func(found []byte) []byte {
			var value string
			if json.Unmarshal(found[len(key):], &value) != nil || old == "" || value != old {
				return found
			}
			return append([]byte(key), quoted...)
		})
	}
}
