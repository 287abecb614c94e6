package host

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"os"
	"path"
	"runtime"
	"strings"
	"sync"

	"botmux/adapters"
	"botmux/assets/texts"
)

// Subcommand runs a worker. It takes --build, or else --home DIR and --greeting LINE.
const Subcommand = "worker"

// usualPath is where botmux, tmux, git and bubblewrap may be, though a login without a terminal does not look there.
const usualPath = "$HOME/.local/bin:$HOME/bin:$HOME/go/bin:/usr/local/bin:/opt/homebrew/bin"

// Build is the running binary.
type Build struct {
	Self    string // its path
	Version string
}

// Platform is what this binary runs on, as Go names it.
const Platform = runtime.GOOS + "/" + runtime.GOARCH

// open is the binary that runs, even if an upgrade has put another at its path.
func (b Build) open() (*os.File, error) {
	if own, err := os.Executable(); runtime.GOOS == "linux" && (err != nil || own == b.Self) {
		return os.Open("/proc/self/exe")
	}
	return os.Open(b.Self)
}

var stamps sync.Map // by Build

// Stamp is what `botmux worker --build` prints: the version, and a checksum that tells two builds of one version apart.
func (b Build) Stamp() (string, error) {
	if stamp, known := stamps.Load(b); known {
		return stamp.(string), nil
	}
	file, err := b.open()
	if err != nil {
		return "", err
	}
	defer file.Close()
	sum := crc32.NewIEEE()
	size, err := io.Copy(sum, file)
	if err != nil {
		return "", err
	}
	stamp := fmt.Sprintf("%s %x-%d", b.Version, sum.Sum32(), size)
	stamps.Store(b, stamp)
	return stamp, nil
}

// serves reports whether the botmux with the stamp theirs can be our worker.
func serves(theirs, ours string, samePlatform bool) bool {
	version, _, _ := strings.Cut(ours, " ")
	unreleased := strings.HasSuffix(version, "-dev") || strings.HasSuffix(version, "+dirty")
	return theirs == ours || strings.HasPrefix(theirs, version+" ") && (!unreleased || !samePlatform)
}

// platformOf reads what `uname -sm` prints.
func platformOf(uname string) string {
	system, processor, _ := strings.Cut(strings.ToLower(uname), " ")
	return system + "/" + cmp.Or(map[string]string{"x86_64": "amd64", "aarch64": "arm64", "i686": "386", "armv7l": "arm"}[processor], processor)
}

// homeWord is the worker's home, as a word for the shell there. Two names for one machine have one each, as have two daemons.
func (m *machine) homeWord() (string, error) {
	id, err := m.hosts.ID()
	base := cmp.Or(m.entry.Home, "~/.botmux")
	own := path.Join(strings.TrimPrefix(base, "~"), "workers", m.at.Host+"-"+id)
	if path.IsAbs(base) {
		return adapters.ShellLine(own), err
	}
	return `"${HOME:?is not set; give the host a home in config.json}"/` + adapters.ShellLine(strings.TrimPrefix(own, "/")), err
}

// startWorker finds or installs a botmux like ours on the machine, and returns the link to it.
func (m *machine) startWorker(ctx context.Context, progress func(texts.Text)) (_ io.ReadWriteCloser, err error) {
	home, err := m.homeWord()
	stamp, err2 := m.hosts.Stamp()
	if err = errors.Join(err, err2); err != nil {
		return nil, err
	}
	shell, err := openShell(ctx, m.transport, m.at.Session, m.hosts.Home.Env)
	if err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			_ = shell.Close()
		}
	}()
	facts, err := shell.ask(`export PATH="$PATH:` + usualPath + `"; home=` + home + `; own=$home/bin/botmux; ` + shell.say(`$(uname -sm)|$own`))
	if err != nil {
		return nil, err
	}
	uname, own, _ := strings.Cut(facts, "|")
	platform, program := platformOf(uname), ""
	for _, candidate := range []string{`"$own"`, `"$(command -v botmux)"`} {
		theirs, err := shell.ask(`found=` + candidate + `; ` + shell.say(`$("$found" worker --build </dev/null 2>/dev/null)`))
		if err != nil {
			return nil, err
		}
		if serves(theirs, stamp, platform == Platform) {
			program = `"$found"`
			break
		}
	}
	if shell.forget(); program == "" && platform != Platform {
		system, processor, _ := strings.Cut(platform, "/")
		return nil, otherPlatform.With(platform, Platform, m.hosts.Version, own, "CGO_ENABLED=0 GOOS="+system+" GOARCH="+processor+" go build")
	} else if program == "" {
		progress(copying)
		if err := m.install(shell, stamp); err != nil {
			return nil, notCopied.With(own, texts.Of(err))
		}
		program = `"$own"`
	}
	_, err = shell.ask(`exec ` + program + ` worker --home "$home" --greeting '` + shell.mark + `'`)
	return shell, err
}

// install copies our binary, and puts it in place only once it has been seen to run and to be whole.
// The shell ends at any failure, or it would take the rest of the file for commands.
func (m *machine) install(shell *farShell, stamp string) error {
	file, err := m.hosts.open()
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	_, err = shell.ask(fmt.Sprintf(`new=$own.new$$; (umask 077; mkdir -p "$home/bin") && rm -f "$own".new* && : >"$new" && %s && head -c %d >"$new" && chmod 755 "$new" && %s || { rm -f "$new"; exit 1; }`,
		shell.say("ready"), info.Size(), shell.say(`$("$new" worker --build </dev/null)`)))
	if err != nil {
		return err
	}
	if err := shell.upload(file); errors.Is(err, os.ErrDeadlineExceeded) {
		return silent
	}
	if copied, err := shell.answer(); err != nil {
		return err
	} else if copied != stamp {
		_, _ = shell.ask(`rm -f "$new"; ` + shell.say("removed"))
		return shell.lastWords(notWhole)
	}
	_, err = shell.ask(`mv -f "$new" "$own" || exit 1; ` + shell.say("installed"))
	return err
}
