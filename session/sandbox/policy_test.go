package sandbox

import (
	"fmt"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"botmux/assets/texts"
)

// places reads paths, of which a missing one ends in "?" and a file in "!".
func places(list string) (all []Place) {
	for word := range strings.FieldsSeq(list) {
		all = append(all, Place{Path: strings.TrimRight(word, "?!"), Missing: strings.Contains(word, "?"), File: strings.Contains(word, "!")})
	}
	return all
}

func decided(t *testing.T, l Layout) Policy {
	t.Helper()
	l.Dir, l.Home, l.Botmux = "/h/p", "/h", "/h/.botmux"
	policy, err := Decide(l)
	if err != nil {
		t.Fatal(err)
	}
	return policy
}

func TestDecide(t *testing.T) {
	for name, c := range map[string]struct {
		layout Layout
		want   string // besides the home, botmux's and the directory; * is pinned
	}{
		"what is missing or already shown is dropped": {Layout{Read: places("/usr /usr/bin /opt?")}, "read /usr"},
		"PATH cannot open the home":                   {Layout{Read: places("/ /h /h/.botmux /h/p /h/bin")}, "read /h/bin"},
		"a guard holds whether or not it exists":      {Layout{Guarded: places("/h/p/.a /h/p/.b?")}, "read* /h/p/.a, read* /h/p/.b"},
		"a guard shows nothing":                       {Layout{Guarded: places("/h/.bashrc!")}, ""},
		"the way to a guard is fixed too":             {Layout{Guarded: places("/h/p/a/b/c")}, "write* /h/p/a, write* /h/p/a/b, read* /h/p/a/b/c"},
		"a secret is hidden where it would show":      {Layout{Read: places("/etc"), Secret: places("/etc/shadow! /h/.ssh")}, "read /etc, hidden /etc/shadow"},
		"the bot beats the baseline": {
			Layout{Guarded: places("/h/p/.a"), Secret: places("/h/.aws"), ReadWrite: places("/h/p/.a"), ReadOnly: places("/h/.aws")}, "read /h/.aws, write* /h/p/.a",
		},
		"the stricter of the bot's wins": {Layout{ReadWrite: places("/a /b"), ReadOnly: places("/a"), Deny: places("/b")}, "read /a, hidden /b"},
		"the deepest wins":               {Layout{ReadWrite: places("/a /a/b/c"), Deny: places("/a/b")}, "write /a, hidden* /a/b, write /a/b/c"},
		"what is denied cannot be made":  {Layout{Deny: places("/h/p/x? /elsewhere?")}, "hidden* /h/p/x"},
	} {
		var got []string
		for _, rule := range decided(t, c.layout).Rules {
			line := fmt.Sprint(rule.Access, map[bool]string{true: "*"}[rule.Pinned], " ", rule.Path)
			if line != "hidden /h" && line != "hidden /h/.botmux" && line != "write /h/p" {
				got = append(got, line)
			}
		}
		if strings.Join(got, ", ") != c.want {
			t.Errorf("%s: got %q, want %q", name, got, c.want)
		}
	}
}

func TestTheHomesAreNeverTheDirectory(t *testing.T) {
	for _, dir := range []string{"/", "/home", "/home/u", "/srv", "/srv/botmux", "/srv/botmux/data"} {
		if _, err := Decide(Layout{Dir: dir, Home: "/home/u", Botmux: "/srv/botmux"}); err == nil || texts.Of(err) != texts.SandboxRefusesDir.With(dir) {
			t.Errorf("%s: %v", dir, err)
		}
	}
}

func TestSeatbeltProfile(t *testing.T) {
	policy := decided(t, Layout{Read: places(`/u"sr\`), Guarded: places("/h/p/.git/hooks?")})
	profile := policy.Seatbelt(Openings{Connect: []int{3128}, Listen: []int{4096}, Socket: "/s/own.sock", Terminal: "/dev/ttys003"})
	want := seatbeltBase + `(deny file-read-data file-read-xattr file-write* (subpath "/h"))
(deny file-read-data file-read-xattr file-write* (subpath "/h/.botmux"))
(allow file-read* file-read-data file-read-xattr file-write* (subpath "/h/p"))
(deny file-write-unlink (literal "/h/p"))
(allow file-read* file-read-data file-read-xattr file-write* (subpath "/h/p/.git"))
(deny file-write-unlink (literal "/h/p/.git"))
(allow file-read* file-read-data file-read-xattr (subpath "/h/p/.git/hooks"))
(deny file-write* (subpath "/h/p/.git/hooks"))
(allow file-read* file-read-data file-read-xattr (subpath "/u\"sr\\"))
(deny file-write* (subpath "/u\"sr\\"))
(allow file-read* file-write-data file-ioctl (literal "/dev/ttys003"))
(allow system-socket (socket-domain AF_UNIX))
(allow network-outbound (remote unix-socket (path-literal "/s/own.sock")))
(allow network-bind network-inbound (local ip "localhost:4096"))
(allow network-outbound (remote ip "localhost:3128"))
(allow network-outbound (remote ip "localhost:4096"))
`
	if diff := cmp.Diff(want, profile); diff != "" || !strings.HasPrefix(profile, "(version 1)\n(deny default)\n") {
		t.Error(diff)
	}
}
