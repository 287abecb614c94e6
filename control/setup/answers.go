package setup

import (
	"cmp"
	"errors"
	"fmt"
	"net/mail"
	"slices"
	"strings"

	"botmux/store/config"
)

// Clear is the answer that removes a setting.
const Clear = "-"

// The answers about approvals.
const (
	SkipApprovals = "skip"
	AskApprovals  = "ask"
)

// Answers are what a person has said about one bot. An empty one changes nothing.
type Answers struct {
	AppID, Secret, Brand, BaseURL string
	Name, CLI, Dir, Model         string
	Operators                     string // separated by commas
	Approvals                     string
}

// Current returns the answers that an entry stands for.
func Current(entry config.Object) Answers {
	var operators, dirs []string
	var ask bool
	entry.Decode("allowedUsers", &operators)
	entry.Decode("workingDirs", &dirs)
	entry.Decode("disableCliBypass", &ask)
	a := Answers{
		AppID: entry.Text("larkAppId"), Secret: entry.Text("larkAppSecret"), Brand: entry.Text("brand"), BaseURL: entry.Text("larkBaseUrl"),
		Name: entry.Text("name"), CLI: entry.Text("cliId"), Model: entry.Text("model"), Approvals: SkipApprovals,
		Dir:       cmp.Or(strings.Join(dirs, ","), entry.Text("workingDir")),
		Operators: cmp.Or(strings.Join(operators, ","), entry.Text("allowedUsers")),
	}
	if ask {
		a.Approvals = AskApprovals
	}
	return a
}

// Apply returns a copy of entry with the answers written into it. A nil entry is a new bot.
func (a Answers) Apply(entry config.Object) config.Object {
	isNew, before := entry == nil, Current(entry)
	entry = slices.Clone(entry)
	for _, field := range [][2]string{
		{"larkAppId", a.AppID}, {"larkAppSecret", a.Secret}, {"brand", a.Brand}, {"larkBaseUrl", a.BaseURL},
		{"name", a.Name}, {"cliId", a.CLI}, {"model", a.Model},
	} {
		setText(&entry, field[0], field[1])
	}
	if a.Dir != "" && a.Dir != before.Dir {
		entry.Delete("workingDirs") // which would win
		setText(&entry, "workingDir", a.Dir)
	}
	if a.Operators != "" {
		config.Set(&entry, "allowedUsers", config.SplitIDs(a.Operators))
	}
	if a.Approvals != "" {
		config.Set(&entry, "disableCliBypass", a.Approvals == AskApprovals)
	}
	if isNew {
		config.Set(&entry, "regularGroupMentionMode", config.MentionTopic)
	}
	return entry
}

// Bot returns the identity that entry has with these answers.
func (a Answers) Bot(entry config.Object) config.Bot {
	return config.Entries{a.Apply(entry)}.Identity(0)
}

func setText(entry *config.Object, key, answer string) {
	switch answer = strings.TrimSpace(answer); answer {
	case "":
	case Clear:
		entry.Delete(key)
	default:
		config.Set(entry, key, answer)
	}
}

// CheckOperators insists on at least one person, and on a form that Feishu can look up.
func CheckOperators(operators string) error {
	named := slices.DeleteFunc(config.SplitIDs(operators), func(entry string) bool { return entry == "*" })
	if len(named) == 0 {
		return errors.New("the bot needs an operator: give your Feishu email address, mobile number or open_id with --operator")
	}
	for _, entry := range named {
		_, notEmail := mail.ParseAddress(entry)
		mobile := len(entry) > 5 && strings.Trim(entry, "+0123456789") == ""
		if notEmail != nil && !mobile && !strings.HasPrefix(entry, "ou_") && !strings.HasPrefix(entry, "on_") {
			return fmt.Errorf("%q is not a full email address, a mobile number, an open_id (ou_) or a union_id (on_)", entry)
		}
	}
	return nil
}

// CheckDirs returns the directories as they are to be stored: ~ stays, and a relative path becomes absolute.
func CheckDirs(home config.Home, dirs string) (string, error) {
	if dirs == "" || dirs == Clear {
		return dirs, nil
	}
	var checked []string
	for _, dir := range config.SplitIDs(dirs) {
		path, found := home.FindDir(dir)
		if !found {
			return "", fmt.Errorf("%s is not a directory", path)
		}
		if rest, inHome := strings.CutPrefix(path+"/", home.UserDir()+"/"); inHome && strings.HasPrefix(config.PlainPath(dir), "~") {
			path = strings.TrimSuffix("~/"+rest, "/")
		}
		checked = append(checked, path)
	}
	return strings.Join(checked, ","), nil
}

// Put stores entry in place of the one at index, or as a new one if index is negative.
func Put(entries *config.Entries, index int, entry config.Object) error {
	if index < 0 {
		index, *entries = len(*entries), append(*entries, nil)
	}
	(*entries)[index] = entry
	bot := entries.Identity(index)
	for i := range *entries {
		switch other := entries.Identity(i); {
		case i == index:
		case other.AppID == bot.AppID:
			return fmt.Errorf("%s already uses this app; change it with `botmux setup --edit %s`", other, other.AppID)
		case other.Name == bot.Name:
			return fmt.Errorf("%s already has this name; choose another with --name", other)
		}
	}
	return nil
}
