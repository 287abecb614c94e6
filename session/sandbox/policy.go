// Package sandbox confines a CLI: with bubblewrap on Linux, and with Seatbelt on macOS.
//
// Prepare looks at the machine, Decide makes a Policy of what it saw, and Box.Command gives the
// command for the pane. That command is the keeper: it stays outside, serves the proxy, and
// holds the model's key. It needs no daemon, so a turn goes on while the daemon restarts.
package sandbox

import (
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"botmux/assets/texts"
)

// Access is what the agent may do at a path and below it.
type Access string

// The kinds of Access.
const (
	Hidden Access = "hidden"
	Read   Access = "read"
	Write  Access = "write"
)

// A Place is a path with no link in it.
type Place struct {
	Path    string
	File    bool `json:",omitempty"` // it is not a folder
	Missing bool `json:",omitempty"`
	Fragile bool `json:",omitempty"` // nothing may stand in for it while it is missing
}

// Layout is all that a Policy is made from.
type Layout struct {
	Dir, Home, Botmux string
	Read, Write       []Place
	Guarded           []Place // run outside later, so never written
	Secret            []Place
	// The bot's sandboxPaths.
	ReadWrite, ReadOnly, Deny []Place
	Links                     map[string]string // other names for the places above
}

// A Rule holds for its Place and all below, as far as a deeper one.
type Rule struct {
	Place
	Access Access
	// Pinned: it lies in a writable folder, and must not be renamed, removed or, if it is missing, made.
	Pinned bool `json:",omitempty"`
}

// Policy is what a sandbox shows of the machine. What no Rule covers is not there.
type Policy struct {
	Dir   string
	Rules []Rule // each after those above it
	Links map[string]string
}

func within(path, dir string) bool {
	return path == dir || strings.HasPrefix(path, strings.TrimSuffix(dir, "/")+"/")
}

// refused reports whether a directory would bring the home or botmux's own files with it.
func refused(dir, home, botmux string) bool {
	return within(home, dir) || within(botmux, dir) || within(dir, botmux)
}

type rules map[string]Rule

// over returns the deepest rule that covers path.
func (r rules) over(path string) Rule {
	for ; ; path = filepath.Dir(path) {
		if rule, found := r[path]; found {
			return rule
		} else if path == filepath.Dir(path) {
			return Rule{Access: Hidden}
		}
	}
}

func (r rules) set(access Access, places []Place, applies func(Place) bool) {
	for _, place := range places {
		if applies(place) {
			r[place.Path] = Rule{Place: place, Access: access}
		}
	}
}

// Decide makes the Policy. The deepest rule wins. At one path the bot's
// setting beats the baseline, and within either the stricter wins.
func Decide(l Layout) (Policy, error) {
	own := slices.ContainsFunc(l.Write, func(p Place) bool { return p.Path == l.Dir }) // the empty one that botmux gave it
	if !own && refused(l.Dir, l.Home, l.Botmux) {
		return Policy{}, texts.SandboxRefusesDir.With(l.Dir)
	}
	r := rules{}
	exists := func(p Place) bool { return !p.Missing }
	writable := func(p Place) bool { return r.over(p.Path).Access == Write }
	shown := func(p Place) bool { return !p.Missing && r.over(p.Path).Access != Hidden }
	named := func(p Place) bool {
		return slices.ContainsFunc(slices.Concat(l.ReadWrite, l.ReadOnly), func(q Place) bool { return q.Path == p.Path })
	}
	r.set(Hidden, []Place{{Path: l.Home}, {Path: l.Botmux}}, func(p Place) bool { return p.Path != "/" && p.Path != "/tmp" })
	r.set(Write, append(slices.Clip(l.Write), Place{Path: l.Dir}), exists)
	r.set(Read, l.Read, func(p Place) bool {
		return exists(p) && !within(l.Home, p.Path) && p.Path != l.Botmux && p.Path != l.Dir
	})
	r.set(Write, l.ReadWrite, exists)
	r.set(Read, l.ReadOnly, func(p Place) bool { return exists(p) || writable(p) })
	r.set(Read, l.Guarded, func(p Place) bool { return writable(p) && !named(p) })
	r.set(Hidden, l.Secret, func(p Place) bool { return shown(p) && !named(p) })
	r.set(Hidden, l.Deny, func(p Place) bool { return shown(p) || writable(p) })

	policy := Policy{Dir: l.Dir, Links: map[string]string{}}
	r.prune()
	r.pin()
	for _, path := range slices.Sorted(maps.Keys(r)) {
		policy.Rules = append(policy.Rules, r[path])
	}
	for _, name := range slices.Sorted(maps.Keys(l.Links)) {
		linked := slices.ContainsFunc(slices.Collect(maps.Keys(policy.Links)), func(link string) bool { return within(name, link) })
		if !linked && r.over(name).Access == Hidden { // elsewhere the machine's own link is seen
			policy.Links[name] = l.Links[name]
		}
	}
	return policy, nil
}

// prune drops what changes nothing, since each mount takes time, and what is missing where nothing can be made.
func (r rules) prune() {
	for _, path := range slices.Sorted(maps.Keys(r)) {
		rule, above := r[path], r.over(filepath.Dir(path))
		if rule.Access == Read && above.Access == Read || rule.Missing && above.Access != Write {
			delete(r, path)
		}
	}
}

// pin also fixes the folders that lead to a rule, or the agent would move one aside and make its own.
func (r rules) pin() {
	for _, path := range slices.Sorted(maps.Keys(r)) {
		rule, above := r[path], r.over(filepath.Dir(path))
		if above.Access != Write {
			continue
		}
		r[path] = Rule{Place: rule.Place, Access: rule.Access, Pinned: true}
		for between := filepath.Dir(path); between != above.Path; between = filepath.Dir(between) {
			r[between] = Rule{Place: Place{Path: between}, Access: Write, Pinned: true}
		}
	}
}
