package config

import (
	"os"
	"path/filepath"
	"testing"
)

func TestTheZoneIsTheUsersOrElseTheMachinesUnlessThatIsUTC(t *testing.T) {
	for _, c := range []struct{ tz, set, want string }{
		{"America/New_York", "", "America/New_York"},
		{":Europe/London", "", "Europe/London"},
		{"/usr/share/zoneinfo/Asia/Tokyo", "", "Asia/Tokyo"},
		{"UTC", "", "Asia/Shanghai"},
		{"Etc/UTC", "", "Asia/Shanghai"},
		{"nonsense", "", "Asia/Shanghai"},
		{"America/New_York", "UTC", "UTC"},
	} {
		got, _, err := LoadSettings(Home{Dir: t.TempDir(), Env: map[string]string{"TZ": c.tz, "BOTMUX_SCHEDULE_TIMEZONE": c.set}})
		if err != nil || got.Zone.String() != c.want || got.ZoneIsSet != (c.set != "") {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}

func TestTheMachinesZoneIsFoundByItsLinkOrItsCopy(t *testing.T) {
	for _, c := range []struct{ link, copied, want string }{
		{link: "../usr/share/zoneinfo/Europe/Berlin", want: "Europe/Berlin"},
		{link: "/var/db/timezone/zoneinfo/Asia/Tokyo", want: "Asia/Tokyo"}, // macOS
		{link: "/usr/share/zoneinfo/Etc/UTC"},
		{copied: "Berlin's rules", want: "Europe/Berlin"},
		{copied: "TZif\nUTC0\n"},
		{},
	} {
		root := t.TempDir()
		etc := filepath.Join(root, "etc")
		files := map[string]string{"usr/share/zoneinfo/Europe/Berlin": "Berlin's rules", "etc/timezone": "Etc/UTC\n"}
		if c.copied != "" {
			files["etc/localtime"] = c.copied
		}
		for name, content := range files {
			if err := WriteFile(filepath.Join(root, name), []byte(content), 0o600); err != nil {
				t.Fatal(err)
			}
		}
		if c.link != "" {
			if err := os.Symlink(c.link, filepath.Join(etc, "localtime")); err != nil {
				t.Fatal(err)
			}
		}
		if got := machineZone("", etc); got != c.want {
			t.Errorf("%+v: got %q", c, got)
		}
	}
}
