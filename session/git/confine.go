package git

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/unix"
)

// refs runs the commands that need the real git directory. They must not read
// the content of the checkout's files, because that would run filters.
func (j *job) refs() runner {
	if !j.Confined {
		return j.plain()
	}
	return j.plain().with(configured(j.noHooks()...)...).with("GIT_ALLOW_PROTOCOL=none")
}

// noHooks returns the settings under which git starts no hook. Newer gits also take hooks from
// the configuration. They are turned off by name and, for one that is added meanwhile, by event.
func (j *job) noHooks() []string {
	pairs := []string{"core.hooksPath", os.DevNull, "core.fsmonitor", "false"}
	for _, event := range []string{"reference-transaction", "post-index-change", "post-checkout", "pre-push"} {
		pairs = append(pairs, "hook."+event+".enabled", "false")
	}
	for key := range j.allSettings() {
		if hook, ok := strings.CutSuffix(key, ".command"); ok && strings.HasPrefix(hook, "hook.") {
			pairs = append(pairs, hook+".enabled", "false")
		}
	}
	return pairs
}

// harmless are the settings of a confined repository that we follow.
var harmless = []string{
	"user.name", "user.email", "core.autocrlf", "core.eol", "core.filemode", "core.symlinks",
	"core.ignorecase", "core.precomposeunicode", "core.excludesfile",
}

// work runs the commands that read or write content. They name commits by id,
// never by ref: for a confined checkout they run in a git directory of ours,
// which shares the objects and the index but not the configuration. There they run no filter.
func (j *job) work() runner {
	if !j.Confined {
		return j.plain()
	}
	if j.shadow == nil {
		dir := j.temp()
		j.initialize(dir, "* !diff\n") // or an attribute could hide a change from review
		j.copyExcludes(dir)
		j.copySharedIndex(dir)
		j.learnIncluded(dir)
		j.shadow = append(configured(j.confinedSettings()...), "GIT_DIR="+dir, "GIT_WORK_TREE="+j.Dir,
			"GIT_OBJECT_DIRECTORY="+filepath.Join(j.CommonDir, "objects"), "GIT_INDEX_FILE="+filepath.Join(j.GitDir, "index"))
		if shallow := readInside(j.CommonDir, "shallow"); shallow != "" {
			j.write(filepath.Join(dir, "shallow"), shallow)
		}
	}
	return runner{job: j, dir: j.Dir, env: j.shadow}
}

// learnIncluded adds, as empty, the programs that an includeIf of the user's names only for a git directory of ours.
func (j *job) learnIncluded(dir string) {
	known := j.allSettings()
	for _, key := range (runner{job: j, dir: dir, env: []string{"GIT_DIR=" + dir}}).list("config", "--list", "--name-only", "-z") {
		section, _, _ := strings.Cut(key, ".")
		if _, has := known[key]; !has && (section == "filter" || section == "hook" || kindOfSetting(key) == "merge.driver") {
			known[key] = ""
		}
	}
}

// filtered is work with the repository's filters, for a command that opens no file of the checkout. Git follows
// a link that is put in a folder's place, and would hand a filter of the agent's whatever lies behind it.
func (g runner) filtered() runner {
	if !g.Confined {
		return g
	}
	pairs := g.confinedSettings()
	for key, value := range g.allSettings() {
		switch kind := kindOfSetting(key); {
		case kind == "filter.required": // without a sandbox, git then refuses the file
			pairs = append(pairs, key, value)
		case slices.Contains(filterCommands, kind) && len(g.Sandbox) > 0 && value != "":
			pairs = append(pairs, key, g.confineFilter(kind, value))
		}
	}
	return g.with(configured(pairs...)...)
}

func (j *job) confineFilter(kind, command string) string {
	if kind == "filter.process" {
		return shellLine(j.confine(nil, "sh", "-c", command))
	}
	// git puts a quoted file name for each %f in the whole line, so only one outside our quotes may be left.
	command = strings.NewReplacer("%%", "%", "%f", `"$0"`).Replace(command)
	return strings.ReplaceAll(shellLine(j.confine(nil, "sh", "-c", command)), "%", "%%") + " %f"
}

var filterCommands = []string{"filter.clean", "filter.smudge", "filter.process"}

// kindOfSetting is a key without its middle part.
func kindOfSetting(key string) string {
	section, _, _ := strings.Cut(key, ".")
	return section + filepath.Ext(key)
}

func (j *job) confinedSettings() []string {
	pairs := append(j.noHooks(), "core.splitIndex", "false", "submodule.recurse", "false", "gc.auto", "0", "maintenance.auto", "false")
	for key, value := range j.allSettings() {
		switch kind := kindOfSetting(key); {
		case slices.Contains(filterCommands, kind):
			pairs = append(pairs, key, "")
		case kind == "filter.required":
			pairs = append(pairs, key, "false")
		case kind == "merge.driver":
			pairs = append(pairs, key, "false") // a conflict, which the agent can resolve in its sandbox
		case slices.Contains(harmless, key):
			pairs = append(pairs, key, value)
		}
	}
	return pairs
}

// denies goes by no case, since the agent spells the names in the index, and macOS would open the file by any.
func (j *job) denies(file string) bool {
	return slices.ContainsFunc(j.Denied, func(name string) bool { return among(strings.ToLower(file), []string{strings.ToLower(name)}) })
}

// withFilter returns those of the paths that have a filter.
func (j *job) withFilter(paths []string) (filtered []string) {
	if len(paths) == 0 {
		return nil
	}
	items := strings.Split(j.work().input(joined(paths)).run("check-attr", "-z", "--stdin", "filter"), "\x00")
	for i := 0; i+2 < len(items); i += 3 {
		if items[i+2] != "unspecified" {
			filtered = append(filtered, items[i])
		}
	}
	return filtered
}

// confine returns the command line that runs a program at the top of the checkout,
// in the sandbox if there must be one. A sandbox may reset the directory and environment.
func (j *job) confine(env []string, command ...string) []string {
	words := slices.Concat([]string{"sh", "-c",
		`unset GIT_DIR GIT_WORK_TREE GIT_OBJECT_DIRECTORY GIT_INDEX_FILE GIT_CONFIG_COUNT; cd "$0" && exec env "$@"`, j.Dir},
		env, []string{"sh", "-c", `exec "$0" "$@"`}, command)
	if j.Confined {
		return slices.Concat(j.Sandbox, words)
	}
	return words
}

func shellLine(words []string) string {
	var quoted []string
	for _, word := range words {
		quoted = append(quoted, "'"+strings.ReplaceAll(word, "'", `'\''`)+"'")
	}
	return strings.Join(quoted, " ")
}

// hookPath returns the hook of that name, if there is one and it may run.
func (j *job) hookPath(name string) string {
	if j.Confined && len(j.Sandbox) == 0 {
		return ""
	}
	path := filepath.Join(j.CommonDir, "hooks", name)
	if j.setting("core.hookspath") != "" {
		path = j.plain().line("rev-parse", "--path-format=absolute", "--git-path", "hooks/"+name)
	}
	if unix.Access(path, unix.X_OK) != nil {
		return ""
	}
	return path
}

// hook runs one of the repository's hooks, and returns its objection.
func (j *job) hook(name, stdin string, env []string, args ...string) error {
	path := j.hookPath(name)
	if path == "" {
		return nil
	}
	words := j.confine(append(env, "GIT_EDITOR=:"), append([]string{path}, args...)...)
	out, said, code := runner{job: j, dir: j.Dir, limit: 1 << 20, foreign: true}.input(stdin).exec(words[0], words[1:]...)
	if code != 0 {
		return hookRefused.With(name, brief(out+said))
	}
	return nil
}

func (j *job) layout() string {
	return digest(commonOf(j.CommonDir), readInside(j.CommonDir, "objects/info/alternates"))
}

// commonOf returns the directory whose refs a git directory uses. It names itself
// with no commondir file, or with the "." that a sandbox puts there.
func commonOf(gitDir string) string {
	named := strings.TrimSuffix(readInside(gitDir, "commondir"), "\n")
	if slices.Contains([]string{"", ".", "../.."}, named) {
		return filepath.Join(gitDir, named)
	}
	return named
}

// guard refuses a confined git directory that would lead git to read or write elsewhere.
func (j *job) guard() {
	if !j.Confined {
		return
	}
	if j.layout() != j.LayoutPin || !slices.Contains([]string{j.GitDir, j.CommonDir}, commonOf(j.GitDir)) {
		j.fail(tampered.With("commondir, objects/info/alternates"))
	}
	j.fail(filepath.WalkDir(j.CommonDir, func(path string, entry fs.DirEntry, err error) error {
		name := strings.TrimPrefix(path, j.CommonDir+"/")
		switch {
		case os.IsNotExist(err):
			return nil
		case err != nil:
			return err
		case slices.Contains([]string{"hooks", "modules", "lfs", "annex"}, name): // nothing that we run outside the sandbox uses these
			if entry.IsDir() {
				return fs.SkipDir
			}
		case !entry.IsDir() && entry.Type()&^fs.ModeSocket != 0 && entry.Name() != indexLock:
			return tampered.With(path)
		}
		return nil
	}))
}

// initialize makes a git directory of our own.
func (j *job) initialize(dir, attributes string) {
	j.fail(os.MkdirAll(filepath.Join(dir, "objects"), 0o700))
	j.fail(os.MkdirAll(filepath.Join(dir, "refs"), 0o700))
	j.write(filepath.Join(dir, "config"), "[core]\nrepositoryformatversion=1\n[extensions]\nobjectformat="+j.Format+"\n")
	j.write(filepath.Join(dir, "info", "attributes"), attributes)
	j.write(filepath.Join(dir, "HEAD"), "ref: refs/heads/none\n")
}

func (j *job) copyExcludes(dir string) {
	path, want := filepath.Join(dir, "info", "exclude"), readInside(j.CommonDir, "info/exclude")+"\n"+partial+"*\n"
	if have, _ := os.ReadFile(path); string(have) != want {
		j.write(path, want)
	}
}
