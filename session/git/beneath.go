package git

import (
	"io"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"golang.org/x/sys/unix"
)

// Git makes sure that a path leads through no link, and then opens it. A process in the sandbox could put
// a link there in between, and so have us read any file for it. So we read a confined checkout's files ourselves.

// beneath hands use the mode and the content of a file or a link, having followed no link to it.
// For anything else it reports false.
func beneath(top, name string, use func(mode string, content io.Reader)) bool {
	const flags = unix.O_RDONLY | unix.O_NOFOLLOW | unix.O_NONBLOCK | unix.O_CLOEXEC
	if !writable(name) {
		return false
	}
	parts := strings.Split(name, "/")
	dir, err := unix.Open(top, flags|unix.O_DIRECTORY, 0)
	for ; err == nil && len(parts) > 1; parts = parts[1:] {
		parent := dir
		dir, err = unix.Openat(parent, parts[0], flags|unix.O_DIRECTORY, 0)
		_ = unix.Close(parent)
	}
	if err != nil {
		return false
	}
	defer unix.Close(dir)
	target := make([]byte, unix.PathMax)
	if n, err := unix.Readlinkat(dir, parts[0], target); err == nil {
		use(modeLink, strings.NewReader(string(target[:n])))
		return true
	}
	fd, err := unix.Openat(dir, parts[0], flags, 0)
	if err != nil {
		return false
	}
	file := os.NewFile(uintptr(fd), name)
	defer file.Close()
	info, err := file.Stat()
	if err != nil || !info.Mode().IsRegular() {
		return false
	}
	if info.Mode()&0o100 != 0 {
		use(modeProgram, file)
	} else {
		use(modeFile, file)
	}
	return true
}

// keep puts the checkout's files into the snapshots' index. In a confined checkout, what cannot
// be read at this moment stays as it was there, and so do submodules.
func (j *job) keep(names []string) {
	g := j.snapshots()
	if !j.Confined {
		g.input(joined(names)).run("update-index", "-z", "--add", "--remove", "--replace", "--stdin")
		return
	}
	folder := filepath.Dir(j.temp())
	defer os.RemoveAll(folder)
	var kept []edit
	var copies strings.Builder
	for i, name := range names {
		beneath(j.Dir, name, func(mode string, content io.Reader) {
			all, err := io.ReadAll(io.LimitReader(content, maxFile+1))
			if path := filepath.Join(folder, strconv.Itoa(i)); err == nil && len(all) <= maxFile && j.ok() {
				j.fail(os.WriteFile(path, all, 0o600))
				kept = append(kept, edit{path: name, to: entry{mode: mode}})
				copies.WriteString(path + "\n")
			}
		})
	}
	entries := map[string]entry{}
	for i, id := range strings.Fields(g.input(copies.String()).run("hash-object", "-w", "--no-filters", "--stdin-paths")) {
		entries[kept[i].path] = entry{kept[i].to.mode, id}
	}
	g.stage(entries)
}

// add is keep for an index of the repository's own, whose files go through its filters. staged is what that index has.
func (g runner) add(names []string, staged map[string]entry) {
	if !g.Confined {
		g.input(joined(names)).run("update-index", "-z", "--add", "--remove", "--replace", "--stdin")
		return
	}
	entries := map[string]entry{}
	for _, name := range names {
		read := beneath(g.Dir, name, func(mode string, content io.Reader) {
			hash, how := g.filtered(), "--path="+name
			if hash.stdin = content; mode == modeLink {
				how = "--no-filters"
			} else if staged[name].regular() && g.setting("core.filemode") == "false" {
				mode = staged[name].mode
			}
			entries[name] = entry{mode, hash.line("hash-object", "-w", "--stdin", how)}
		})
		if !read && staged[name].mode != modeModule {
			g.fail(tampered.With(name))
		}
	}
	g.stage(entries)
}
