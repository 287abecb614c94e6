package config

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"botmux/store/jsonfile"
)

// Object is a JSON object that is being edited. Its members keep their order
// and their spelling, whether we know them or not.
type Object []jsonfile.Value

// Decode reads a member into target, and leaves target alone if that fails.
func (o Object) Decode(key string, target any) {
	if i := o.index(key); i >= 0 {
		_ = json.Unmarshal(o[i].Raw, target)
	}
}

// Text returns a member that is a string, or "".
func (o Object) Text(key string) (text string) {
	o.Decode(key, &text)
	return trim(text)
}

// Set adds or replaces a member.
func Set[T ~string | bool | []string](o *Object, key string, value T) {
	raw, _ := json.Marshal(value) // these types always encode
	if i := o.index(key); i >= 0 {
		(*o)[i].Raw = raw
		return
	}
	*o = append(*o, jsonfile.Value{Key: key, Raw: raw})
}

// Delete removes a member, which need not exist.
func (o *Object) Delete(key string) {
	if i := o.index(key); i >= 0 {
		*o = slices.Delete(*o, i, i+1)
	}
}

func (o Object) index(key string) int {
	return slices.IndexFunc(o, func(member jsonfile.Value) bool { return trim(member.Key) == key })
}

// MarshalJSON implements json.Marshaler.
func (o Object) MarshalJSON() ([]byte, error) {
	members := make([]string, len(o))
	for i, member := range o {
		key, err := json.Marshal(member.Key)
		if err != nil {
			return nil, err
		}
		members[i] = string(key) + ":" + string(member.Raw)
	}
	return []byte("{" + strings.Join(members, ",") + "}"), nil
}

// Entries is bots.json as it is written, the entries that Load refuses included.
type Entries []Object

// ReadEntries returns no entries for a home that has no bots yet.
func ReadEntries(home Home) (Entries, error) {
	path, values, err := readEntries(home)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	entries := Entries{}
	for _, value := range values {
		if !value.IsObject() {
			return nil, fmt.Errorf("%s: %w", path, value.Errorf("a bot must be an object: { ... }"))
		}
		entries = append(entries, value.Children)
	}
	return entries, nil
}

// Find returns the index of the entry that a person means, as [Config.Find] does.
func (e Entries) Find(ref string) (int, error) {
	var c Config
	for i := range e {
		c.Bots = append(c.Bots, e.Identity(i))
	}
	if bot, ok := c.Find(ref); ok {
		return bot.Index, nil
	}
	return 0, fmt.Errorf("there is no bot %q; `botmux status` lists the names and app ids", ref)
}

// Identity returns what names an entry and its app.
func (e Entries) Identity(i int) Bot {
	bot := Bot{
		Index: i, AppID: e[i].Text("larkAppId"), AppSecret: e[i].Text("larkAppSecret"), Brand: strings.ToLower(e[i].Text("brand")),
		LarkBaseURL: strings.TrimRight(e[i].Text("larkBaseUrl"), "/"), Name: e[i].Text("name"), DisplayName: e[i].Text("displayName"),
	}
	if bot.Name == "" {
		bot.Name = fmt.Sprint(i)
	}
	return bot
}

// EditBots rewrites bots.json. Its earlier content, comments and all, is kept in bots.json.bak.
func EditBots(home Home, change func(*Entries) error) error {
	return edit(home, home.BotsFile(), func() ([]byte, error) {
		entries, err := ReadEntries(home)
		if err != nil {
			return nil, err
		}
		if err := change(&entries); err != nil {
			return nil, err
		}
		return indented(entries)
	})
}

// EditSettings rewrites config.json in the same way.
func EditSettings(home Home, change func(*Object)) error {
	return edit(home, home.SettingsFile(), func() ([]byte, error) {
		file, err := jsonfile.Read(home.SettingsFile())
		if err == nil && !file.IsObject() {
			err = fmt.Errorf("%s: %w", home.SettingsFile(), file.Errorf("the file must be an object: { ... }"))
		}
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return nil, err
		}
		settings := Object(file.Children)
		change(&settings)
		return indented(settings)
	})
}

// SetDotEnv sets a variable in .env to a value that needs no quotes, and keeps every other line.
func SetDotEnv(home Home, key, value string) error {
	return edit(home, home.Path(".env"), func() ([]byte, error) {
		text, err := dotEnvText(home.Path(".env"))
		var kept strings.Builder
		for line := range strings.Lines(text) {
			if name, _ := dotEnvName(line); name != key {
				kept.WriteString(strings.TrimSuffix(line, "\n") + "\n")
			}
		}
		return []byte(kept.String() + key + "=" + value + "\n"), err
	})
}

func indented(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	encoder.SetIndent("", "  ")
	err := encoder.Encode(value)
	return out.Bytes(), err
}

// edit holds a lock from reading to writing, so that two commands lose nothing of each other's.
func edit(home Home, path string, rewrite func() ([]byte, error)) error {
	if err := PrivateDir(home.RunDir()); err != nil {
		return err
	}
	lock, err := os.OpenFile(filepath.Join(home.RunDir(), "edit.lock"), os.O_RDWR|os.O_CREATE, 0o600)
	if err != nil {
		return err
	}
	defer func() { _ = lock.Close() }()
	if err := syscall.Flock(int(lock.Fd()), syscall.LOCK_EX); err != nil {
		return err
	}
	content, err := rewrite()
	if err != nil {
		return err
	}
	old, err := os.ReadFile(path)
	if err == nil && !bytes.Equal(old, content) {
		err = WriteFile(path+".bak", old, 0o600)
	}
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return WriteFile(path, content, 0o600)
}
