package sandbox

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"botmux/adapters"
	"botmux/assets/texts"
)

// The lists are separated by spaces. Those without a leading slash lie in the home.
const (
	system = "/usr /bin /sbin /lib /lib32 /lib64 /etc /opt /nix/store /snap /home/linuxbrew/.linuxbrew /sys/devices/system/cpu " +
		"/run/current-system /System/Library /System/Cryptexes /Library/Apple /Library/Developer /Library/Frameworks " +
		"/Applications/Xcode.app /private/var/db/timezone /private/var/select"
	toolchains = ".nvm .fnm .volta .pyenv .rbenv .rustup .asdf .sdkman .bun/bin .cargo/bin .deno/bin go/bin .local/bin " +
		".local/share/fnm .local/share/mise .local/share/pipx .local/share/uv/python .local/share/uv/tools .config/git/ignore"
	// credentials stay hidden even where sandboxPaths opens a folder above them.
	credentials = ".ssh .aws .azure .gnupg .netrc .npmrc .pypirc .git-credentials .kube .docker .password-store .lark-cli " +
		".config/gh .config/glab-cli .config/gcloud .config/op .cargo/credentials.toml .m2/settings.xml .gradle/gradle.properties Library/Keychains"
	// startUp files may be links into a project, as with a repository of dotfiles.
	startUp = ".profile .bashrc .bash_profile .bash_login .zshenv .zprofile .zshrc .zlogin .config/fish .gitconfig .config/git .tmux.conf"
	// editors run tasks that they find in a project.
	editors = ".vscode .idea"
)

// A survey fills in a Layout from the machine.
type survey struct {
	Layout
	accepted []string // sandboxPaths.readWrite, as it was written
	err      error
}

// locate resolves the links in as much of path as exists.
func locate(path string) Place {
	path = filepath.Clean(path)
	if resolved, err := filepath.EvalSymlinks(path); err == nil {
		info, err := os.Stat(resolved)
		return Place{Path: resolved, File: err == nil && !info.IsDir()}
	}
	if path == filepath.Dir(path) {
		return Place{Path: path, Missing: true}
	}
	return Place{Path: filepath.Join(locate(filepath.Dir(path)).Path, filepath.Base(path)), Missing: true}
}

// agentsLink returns a link on the way to path that the agent could have made, or could replace.
func (s *survey) agentsLink(path string) string {
	for ; path != filepath.Dir(path); path = filepath.Dir(path) {
		if info, err := os.Lstat(path); err != nil || info.Mode()&fs.ModeSymlink == 0 {
			continue
		}
		folder := locate(filepath.Dir(path)).Path
		if within(folder, s.Dir) || slices.ContainsFunc(slices.Concat(s.Write, s.ReadWrite), func(p Place) bool { return within(folder, p.Path) }) {
			return path
		}
	}
	return ""
}

// allow adds paths to a list of what is shown, each also under the name by which it was given.
func (s *survey) allow(list *[]Place, paths ...string) {
	for _, path := range paths {
		if !filepath.IsAbs(path) || s.agentsLink(path) != "" {
			continue
		}
		place := locate(path)
		if *list = append(*list, place); !place.Missing && place.Path != filepath.Clean(path) {
			s.Links[filepath.Clean(path)] = place.Path
		}
	}
}

// guard keeps a path from being written. Nothing can be mounted on a link, so one is refused unless the owner accepts it.
func (s *survey) guard(place Place) {
	path := place.Path
	if link := s.agentsLink(path); link != "" && !slices.ContainsFunc(s.accepted, func(p string) bool { return sameName(p, link) }) {
		s.err = texts.SandboxGuardIsLink.With(link)
	}
	found := locate(path)
	found.File, found.Fragile = found.File || found.Missing && place.File, found.Missing && place.Fragile
	s.Guarded = append(s.Guarded, found)
}

func sameName(a, b string) bool {
	name := func(path string) string { return filepath.Join(locate(filepath.Dir(path)).Path, filepath.Base(path)) }
	return name(filepath.Clean(a)) == name(b)
}

func inHome(home, list string) (paths []string) {
	for name := range strings.FieldsSeq(list) {
		paths = append(paths, filepath.Join(home, name))
	}
	return paths
}

// project guards the files from which any CLI, an editor or a shell would later take commands.
func (s *survey) project(all adapters.Set) {
	names, fragile := strings.Fields(editors), []string{}
	for _, adapter := range all {
		if cli, is := adapter.(adapters.Confinable); is {
			sturdy, others := cli.ProjectFiles()
			names, fragile = slices.Concat(names, sturdy, others), append(fragile, others...)
		}
	}
	for _, name := range names {
		s.guard(Place{Path: filepath.Join(s.Dir, name), Fragile: slices.Contains(fragile, name)})
	}
	for _, path := range inHome(s.Home, startUp+" "+strings.Join(names, " ")) {
		if place := locate(path); !place.Missing {
			s.Guarded = append(s.Guarded, place)
		}
	}
}

// tools shows the system, the toolchains, and what is on PATH.
func (s *survey) tools(env map[string]string) {
	s.allow(&s.Read, strings.Fields(system)...)
	s.allow(&s.Read, inHome(env["HOME"], toolchains)...)
	for _, dir := range filepath.SplitList(env["PATH"]) {
		if path := locate(dir).Path; within(path, s.Dir) || path == "/tmp" {
			continue
		}
		if s.allow(&s.Read, dir); filepath.Base(dir) == "bin" && locate(filepath.Dir(dir)).Path != s.Home {
			s.allow(&s.Read, filepath.Join(dir, "../lib"), filepath.Join(dir, "../libexec"), filepath.Join(dir, "../pyvenv.cfg"))
		}
	}
	for name := range strings.FieldsSeq(pathVariables) {
		s.allow(&s.Read, env[name])
	}
	for _, path := range inHome(s.Home, credentials) {
		s.Secret = append(s.Secret, locate(path))
	}
	s.keptFromOthers(locate("/etc").Path)
}

// program shows a program, and the packages that it was installed among.
func (s *survey) program(path string) {
	s.allow(&s.Read, path)
	if prefix, _, packaged := strings.Cut(locate(path).Path, "/node_modules/"); packaged && !within(prefix, s.Dir) {
		s.allow(&s.Read, prefix+"/node_modules")
	}
}

// keptFromOthers hides what only this user may read below dir. For root, that is the machine's passwords and keys.
func (s *survey) keptFromOthers(dir string) {
	_ = filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.Type()&fs.ModeSymlink != 0 {
			return nil
		}
		info, err := entry.Info()
		if err != nil || info.Mode()&0o004 != 0 || info.Size() == 0 && !info.IsDir() || syscall.Access(path, 4) != nil {
			return nil
		}
		if s.Secret = append(s.Secret, Place{Path: path, File: !info.IsDir()}); info.IsDir() {
			return fs.SkipDir
		}
		return nil
	})
}
