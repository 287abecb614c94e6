package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strconv"

	"botmux/store/jsonfile"
)

// Config is the user's files at one moment. It is shared and must not be changed.
type Config struct {
	Settings
	Bots     []Bot     // those that can run, in file order
	Refused  []Refusal // those that cannot
	Warnings []string
	// Stale is why the files could not be read again, if this is an earlier reading.
	Stale error

	file    string           // that the bots came from
	entries []jsonfile.Value // by Bot.Index
}

// Refusal is an entry of bots.json that cannot be used.
type Refusal struct {
	Bot Bot // as much of it as could be read
	Err error
}

// Bot returns the bot with an app id.
func (c *Config) Bot(appID string) (Bot, bool) {
	return c.first(func(b Bot) bool { return b.AppID == appID })
}

// Find returns the bot that a person means by an app id, a name, a display name or an index.
func (c *Config) Find(ref string) (Bot, bool) {
	if ref == "" {
		return Bot{}, false
	}
	for _, matches := range []func(Bot) bool{
		func(b Bot) bool { return b.AppID == ref },
		func(b Bot) bool { return b.Name == ref || "botmux-"+b.Name == ref },
		func(b Bot) bool { return b.DisplayName == ref },
		func(b Bot) bool { return strconv.Itoa(b.Index) == ref },
	} {
		if bot, ok := c.first(matches); ok {
			return bot, true
		}
	}
	return Bot{}, false
}

func (c *Config) first(matches func(Bot) bool) (Bot, bool) {
	if i := slices.IndexFunc(c.Bots, matches); i >= 0 {
		return c.Bots[i], true
	}
	return Bot{}, false
}

// Load reads the home's files. A bad bot is refused alone; an error means that
// a whole file is unreadable.
// further are structs of more fields that a bot may have: see [Of].
func Load(home Home, further ...any) (*Config, error) {
	settings, warnings, err := LoadSettings(home)
	if err != nil {
		return nil, err
	}
	path, entries, err := readEntries(home)
	if err != nil {
		return nil, err
	}
	c := &Config{Settings: settings, Warnings: warnings, file: path, entries: entries}
	c.Warnings = append(c.Warnings, home.dotEnvWarnings()...)
	for index, source := range entries {
		bot, warnings, err := readBot(home, settings, index, source, further)
		if err = cmp.Or(err, c.clash(bot, source)); err != nil {
			c.Refused = append(c.Refused, Refusal{bot, c.inEntry(bot, err)})
			continue
		}
		c.Bots = append(c.Bots, bot)
		for _, warning := range warnings {
			c.Warnings = append(c.Warnings, c.inEntry(bot, warning).Error())
		}
	}
	return c, nil
}

// Vet lets check complete each bot, and refuses those that it finds fault with,
// at the line of key. It is for a Config that Load has just returned.
func (c *Config) Vet(key string, check func(*Bot) error) {
	var sound []Bot
	for _, bot := range c.Bots {
		if err := check(&bot); err != nil {
			c.Refused = append(c.Refused, Refusal{bot, c.inEntry(bot, at(c.entries[bot.Index], key).Errorf("%v", err))})
			continue
		}
		sound = append(sound, bot)
	}
	c.Bots = sound
}

func (c *Config) inEntry(bot Bot, fault error) error {
	return fmt.Errorf("%s: entry %d, %w", c.file, bot.Index, fault)
}

func (c *Config) clash(bot Bot, source jsonfile.Value) error {
	for _, other := range c.Bots {
		if other.AppID == bot.AppID {
			return source.Errorf("app %s is already entry %d; Feishu would share its messages out between the two, so each bot needs an app of its own",
				bot.AppID, other.Index)
		}
		if other.Name == bot.Name {
			return source.Errorf(`the name %q is already that of entry %d; give one of them another "name"`, bot.Name, other.Index)
		}
	}
	return nil
}

// readEntries returns the bots of bots.json, or else the one of an old .env.
func readEntries(home Home) (path string, entries []jsonfile.Value, err error) {
	path = home.BotsFile()
	file, err := jsonfile.Read(path)
	switch missing := errors.Is(err, fs.ErrNotExist); {
	case missing && home.Getenv("BOTS_CONFIG") != "":
		return path, nil, fmt.Errorf("BOTS_CONFIG: %w", err)
	case missing && home.DotEnv["LARK_APP_ID"] != "":
		path = home.Path(".env")
		file, err = dotEnvBot(home.DotEnv)
	case missing:
		return path, nil, fmt.Errorf("no bot is set up yet; run `botmux setup` (%w)", err)
	}
	switch {
	case err != nil:
		return path, nil, err
	case file.IsArray():
		return path, file.Children, nil
	case file.IsObject():
		return path, []jsonfile.Value{file}, nil
	}
	return path, nil, fmt.Errorf("%s: %w", path, file.Errorf("the file must hold a list of bots: [ { ... } ]"))
}

func dotEnvBot(variables map[string]string) (jsonfile.Value, error) {
	bot := map[string]any{}
	for key, variable := range map[string]string{
		"larkAppId": "LARK_APP_ID", "larkAppSecret": "LARK_APP_SECRET", "cliId": "CLI_ID",
		"cliPathOverride": "CLI_PATH", "workingDir": "WORKING_DIR",
	} {
		if variables[variable] != "" {
			bot[key] = variables[variable]
		}
	}
	bot["allowedUsers"] = SplitIDs(variables["ALLOWED_USERS"])
	data, err := json.Marshal(bot)
	if err != nil {
		return jsonfile.Value{}, err
	}
	entry, err := jsonfile.Parse(data)
	entry.Line = 0 // its lines are not those of .env
	for i := range entry.Children {
		entry.Children[i].Line = 0
	}
	return entry, err
}
