package model

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"botmux/adapters"
	"botmux/assets/texts"
	"botmux/bridge"
	"botmux/lark/command"
	"botmux/session"
	"botmux/store/config"
)

const (
	// byDefault is the word that takes a topic's own choice back.
	byDefault = "default"
	maxName   = 200
)

// A situation is one person's wish in one topic.
type situation struct {
	*command.Call
	cli adapters.Traits
	now session.Workspace // that the next message gets
}

// A dial is one of the things that a topic can choose. Its value "" is the default.
type dial struct {
	name              string
	noun, usage, help texts.Text

	exists  func(adapters.Traits) bool
	options func(situation) []string
	// read finds the value that a person means.
	read     func(s situation, typed string) (string, error)
	guestMay func(s situation, value string) error
	chosen   func(session.Workspace) string
	set      func(w *session.Workspace, value string)
	label    func(value string) texts.Text
	// fallback is what the default comes to, if that is known.
	fallback func(situation) texts.Text
}

func (d dial) action() string { return d.name + "_choose" }

// describe names the topic's present value.
func (d dial) describe(s situation) texts.Text {
	if value := d.chosen(s.now); value != "" {
		return d.label(value)
	}
	if meant := d.fallback(s); meant != (texts.Text{}) {
		return defaultIs.With(meant)
	}
	return defaultLabel
}

// botsOwn is false for a conversation that has stayed with another CLI than its bot has now, for which the bot's names mean nothing.
func (s situation) botsOwn() bool { return s.cli.ID == s.Bot.CLI }

// listed are the bot's models.
func (s situation) listed() (models []string) {
	for _, name := range config.Of[Settings](s.Bot).Models {
		if name = strings.TrimSpace(name); name != "" && s.botsOwn() && !slices.Contains(models, name) {
			models = append(models, name)
		}
	}
	return models
}

func (s situation) botDefault(value string) texts.Text {
	if !s.botsOwn() {
		return texts.Text{}
	}
	return texts.Verbatim(value)
}

func modelDial() dial {
	options := func(s situation) []string {
		if listed := s.listed(); len(listed) > 0 {
			return listed
		}
		return s.cli.Models
	}
	return dial{
		name: "model", noun: modelNoun, usage: modelUsage, help: modelHelp, options: options, label: texts.Verbatim,
		exists: func(cli adapters.Traits) bool { return !cli.FixedModel },
		read: func(s situation, typed string) (string, error) {
			if known, found := find(slices.Concat(options(s), s.cli.Models), typed); found || isDefault(typed) {
				return known, nil
			}
			switch provider, name, _ := strings.Cut(typed, "/"); {
			case !isName(typed):
				return "", notAName.With(bridge.Shorten(typed, 60))
			case s.cli.ProviderInModel && (provider == "" || name == ""):
				return "", needsProvider.With(s.cli.Name)
			}
			return typed, nil
		},
		guestMay: func(s situation, value string) error {
			switch listed := s.listed(); {
			case len(listed) == 0:
				return guestHasNoModels
			case !slices.Contains(listed, cmp.Or(value, s.Bot.Model)):
				return guestModels.With(strings.Join(listed, ", "))
			}
			return nil
		},
		chosen:   func(w session.Workspace) string { return w.Model },
		set:      func(w *session.Workspace, value string) { w.Model = value },
		fallback: func(s situation) texts.Text { return s.botDefault(s.Bot.Model) },
	}
}

func effortDial() dial {
	return dial{
		name: "effort", noun: effortNoun, usage: effortUsage, help: effortHelp, label: texts.Verbatim,
		exists:  func(cli adapters.Traits) bool { return len(cli.Efforts) > 0 },
		options: func(s situation) []string { return s.cli.Efforts },
		read: func(s situation, typed string) (string, error) {
			spelt := map[string]string{"低": "low", "中": "medium", "高": "high", "最高": "max", "extrahigh": "xhigh"}
			if level, found := find(s.cli.Efforts, cmp.Or(spelt[fold(typed)], typed)); found || isDefault(typed) {
				return level, nil
			}
			return "", noSuchValue.With(s.cli.Name, effortNoun, bridge.Shorten(typed, 60), strings.Join(s.cli.Efforts, ", "))
		},
		guestMay: func(situation, string) error { return nil },
		chosen:   func(w session.Workspace) string { return w.Effort },
		set:      func(w *session.Workspace, value string) { w.Effort = value },
		fallback: func(s situation) texts.Text { return s.botDefault(s.Bot.Effort) },
	}
}

func modeDial() dial {
	options := func(s situation) (modes []string) {
		for _, mode := range s.cli.Modes {
			modes = append(modes, string(mode))
		}
		return modes
	}
	return dial{
		name: "mode", noun: modeNoun, usage: modeUsage, help: modeHelp, options: options, guestMay: guestMayTighten,
		exists: func(cli adapters.Traits) bool { return len(cli.Modes) > 0 },
		read: func(s situation, typed string) (string, error) {
			if mode := modeNamed(typed); slices.Contains(s.cli.Modes, mode) || isDefault(typed) {
				return string(mode), nil
			}
			return "", noSuchValue.With(s.cli.Name, modeNoun, bridge.Shorten(typed, 60), strings.Join(options(s), ", "))
		},
		chosen: func(w session.Workspace) string { return string(w.Mode) },
		set: func(w *session.Workspace, value string) {
			w.Mode = adapters.Mode(value)
			w.Revision++ // the CLI may have left its mode by itself, or have been allowed more in it
		},
		label: func(value string) texts.Text {
			return map[adapters.Mode]texts.Text{adapters.ModePlan: planLabel, adapters.ModeAsk: askLabel, adapters.ModeEdits: editsLabel}[adapters.Mode(value)]
		},
		fallback: func(s situation) texts.Text {
			if s.skipsApprovals() {
				return skipsApprovals
			}
			return cliDecides
		},
	}
}

func modeNamed(typed string) adapters.Mode {
	switch strings.TrimSuffix(strings.TrimSuffix(fold(typed), "mode"), "模式") {
	case "plan", "计划", "规划":
		return adapters.ModePlan
	case "ask", "manual", "询问":
		return adapters.ModeAsk
	case "edits", "edit", "acceptedits", "acceptedit", "autoedit", "accept", "编辑", "接受编辑", "自动接受编辑":
		return adapters.ModeEdits
	}
	return ""
}

// skipsApprovals reports whether the bot asks for that where a topic has no mode of its own.
func (s situation) skipsApprovals() bool { return !s.Bot.DisableCLIBypass && !s.Session.KeepApprovals }

// guestMayTighten takes the default for the strictest that it may be: the user's own settings, or a CLI that refuses to skip approvals.
func guestMayTighten(s situation, value string) error {
	now := s.now.Mode
	switch {
	case adapters.Mode(value) == now:
		return nil
	case now == "" && s.skipsApprovals():
		now = adapters.ModeAsk
	case now == "":
		now = adapters.ModePlan
	}
	if value == "" || slices.Index(adapters.Modes(), adapters.Mode(value)) > slices.Index(adapters.Modes(), now) {
		return guestCannotLoosen
	}
	return nil
}

// clean undoes what a phone's keyboard adds: full-width letters, invisible marks, quotes and a full stop.
func clean(typed string) string {
	typed = strings.Map(func(r rune) rune {
		if config.Invisible(r) {
			return -1
		}
		return r
	}, norm.NFKC.String(typed))
	return strings.TrimFunc(typed, func(r rune) bool {
		return unicode.IsSpace(r) || strings.ContainsRune("\"'`“”‘’「」『』。.,", r)
	})
}

// fold is a word without its case and its separators.
func fold(word string) string {
	return strings.ToLower(strings.NewReplacer(" ", "", "-", "", "_", "").Replace(word))
}

func find(known []string, typed string) (string, bool) {
	i := slices.Index(known, typed)
	if i < 0 {
		i = slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(clean(name), typed) })
	}
	if i < 0 {
		return "", false
	}
	return known[i], true
}

func isDefault(typed string) bool {
	return slices.Contains([]string{byDefault, "reset", "默认"}, fold(typed))
}

// isName keeps out a prompt that follows the command, and whatever a CLI could take for a flag or a reference to a file.
func isName(typed string) bool {
	odd := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("._-:/@+=,~[]()", r)
	}
	return typed != "" && len(typed) <= maxName && typed[0] != '-' && !strings.ContainsFunc(typed, odd)
}
