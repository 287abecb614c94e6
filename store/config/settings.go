package config

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // a minimal system has no zone files

	"botmux/assets/texts"
	"botmux/store/jsonfile"
)

// Settings is config.json: what holds for all bots. Once loaded, the defaults are filled in.
type Settings struct {
	Lang             texts.Lang `json:"lang" oneof:"zh en"`
	ScheduleTimeZone string     `json:"scheduleTimeZone"`
	// CLIs declares further CLIs by id. The adapters read the declarations.
	CLIs  map[string]json.RawMessage `json:"clis"`
	Hosts map[string]Host            `json:"hosts"` // by name, in lower case

	Zone *time.Location `json:"-"` // in which times are read and shown
	// ZoneIsSet means that the user named Zone, by ScheduleTimeZone or its variable. Otherwise it is the machine's.
	ZoneIsSet bool `json:"-"`
}

// DefaultZone serves where the machine keeps UTC, which is a server's default and says nothing of its users.
const DefaultZone = "Asia/Shanghai"

// LoadSettings reads config.json, which need not exist, and returns warnings about it.
func LoadSettings(home Home) (Settings, []string, error) {
	settings := Settings{}
	path := home.SettingsFile()
	file, err := jsonfile.Read(path)
	var warnings []string
	switch {
	case errors.Is(err, fs.ErrNotExist):
	case err != nil:
		return settings, nil, err
	default:
		d := decoder{unknown: func(member jsonfile.Value, known []string) {
			warnings = append(warnings, fmt.Sprintf("%s: %v", path, ignored(member, known)))
		}}
		if d.decode("the file", file, reflect.ValueOf(&settings).Elem()); d.err() != nil {
			return settings, nil, fmt.Errorf("%s: %w", path, d.err())
		}
	}
	settings.CLIs = inLowerCase(settings.CLIs) // as every cliId is
	settings.Hosts = inLowerCase(settings.Hosts)
	for _, name := range slices.Sorted(maps.Keys(settings.Hosts)) {
		if err := settings.Hosts[name].Check(name); err != nil {
			warnings = append(warnings, fmt.Sprintf("%s: the host %q cannot be used: %v", path, name, err))
		}
	}
	settings.Lang = cmp.Or(settings.Lang, texts.Zh)
	zone := cmp.Or(home.Getenv("BOTMUX_SCHEDULE_TIMEZONE"), settings.ScheduleTimeZone)
	if settings.ZoneIsSet = zone != ""; !settings.ZoneIsSet {
		zone = cmp.Or(machineZone(home.Getenv("TZ"), "/etc"), DefaultZone)
	}
	if settings.Zone, err = time.LoadLocation(zone); err != nil {
		return settings, nil, fmt.Errorf("%q is not a time zone; set BOTMUX_SCHEDULE_TIMEZONE, or scheduleTimeZone in %s, to a name like %s",
			zone, path, DefaultZone)
	}
	return settings, warnings, nil
}

func inLowerCase[V any](named map[string]V) map[string]V {
	for _, name := range slices.Sorted(maps.Keys(named)) {
		value := named[name]
		delete(named, name)
		named[strings.ToLower(name)] = value
	}
	return named
}

func ignored(member jsonfile.Value, known []string) error {
	if meant := jsonfile.Suggest(member.Key, known); meant != "" {
		return member.Errorf("%q is not a setting and is ignored; did you mean %q?", member.Key, meant)
	}
	return member.Errorf("%q is not a setting of this botmux and is ignored", member.Key)
}
