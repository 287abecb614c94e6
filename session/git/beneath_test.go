package git

import (
	"io"
	"os"
	"testing"

	"golang.org/x/sys/unix"
)

func TestAConfinedCheckoutsFilesAreReadThroughNoLink(t *testing.T) {
	t.Parallel()
	c := newCheckout(t, files{"dir/a": "a\n", "hidden": "hidden\n"})
	c.put(files{c.beside("outside/key"): "key\n"})
	check(os.Symlink(c.beside("outside"), c.path("out")))
	check(os.Symlink(".", c.path("here")))
	check(unix.Mkfifo(c.path("pipe"), 0o600))
	for name, want := range map[string]string{
		"dir/a": modeFile + "a\n", "here": modeLink + ".", "out/key": "", "here/hidden": "", "../outside/key": "", "pipe": "", "dir": "", "gone/a": "",
	} {
		got := ""
		read := beneath(c.Dir, name, func(mode string, content io.Reader) { got = mode + string(must(io.ReadAll(content))) })
		same(t, name, got, want)
		same(t, name+" was read", read, want != "")
	}
}
