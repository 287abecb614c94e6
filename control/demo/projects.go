package demo

import (
	"context"
	"os"
	"os/exec"
	"path/filepath"

	"botmux/store/config"
)

const greeterTests = `#!/bin/sh
check() {
	if [ "$2" = "$3" ]; then echo "ok   $1"; else echo "FAIL $1: got '$2', want '$3'"; fi
}
check "greets by name" "$(sh greet.sh Alice)" "Hello, Alice!"
check "greets without a name" "$(sh greet.sh)" "Hello, world!"
`

// project is where sessions start.
func (d *demo) project() string { return filepath.Join(d.projects, "greeter") }

// makeProjects writes a project with a bug to fix, and a second one for /repo to offer.
func makeProjects(ctx context.Context, root string) error {
	for project, files := range map[string]map[string]string{
		"greeter": {
			"README.md": "# greeter\n\nRun `sh greet.sh NAME` to be greeted, and `sh test.sh` for the tests.\n",
			"greet.sh":  "#!/bin/sh\necho \"Hello, $1!\"\n",
			"test.sh":   greeterTests,
		},
		"notes": {"README.md": "# notes\n\nAn empty project to play in.\n"},
	} {
		dir := filepath.Join(root, project)
		for name, content := range files {
			if err := config.WriteFile(filepath.Join(dir, name), []byte(content), 0o644); err != nil {
				return err
			}
		}
		// Without git all else still works. The bare environment keeps out GIT_DIR and the user's templates.
		for _, args := range [][]string{
			{"init", "--quiet", "--initial-branch=main"}, {"config", "user.name", "Alice"}, {"config", "user.email", "alice@example.com"},
			{"config", "commit.gpgSign", "false"}, {"add", "."}, {"commit", "--quiet", "--message=Start the project"},
		} {
			git := exec.CommandContext(ctx, "git", args...)
			if git.Dir, git.Env = dir, []string{"PATH=" + os.Getenv("PATH")}; git.Run() != nil {
				break
			}
		}
	}
	return nil
}
