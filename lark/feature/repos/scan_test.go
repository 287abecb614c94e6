package repos

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"

	"botmux/assets/texts"
	"botmux/lark/card"
	"botmux/store/config"
	"botmux/terminal/testtool"
)

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func fakeRepo(t *testing.T, dir, head string) {
	t.Helper()
	must(t, os.MkdirAll(filepath.Join(dir, ".git"), 0o700))
	must(t, os.WriteFile(filepath.Join(dir, ".git", "HEAD"), []byte(head+"\n"), 0o600))
}

func expectRepos(t *testing.T, listing Listing, want ...string) {
	t.Helper()
	var got []string
	for _, repo := range listing.Repos {
		got = append(got, repo.Name()+" "+repo.Branch+map[bool]string{true: " worktree"}[repo.Worktree])
	}
	if !slices.Equal(got, want) || listing.Partial {
		t.Errorf("got %q (partial: %t), want %q", got, listing.Partial, want)
	}
}

func TestScanGoesThreeLevelsDownAndSkipsWhatIsNoProject(t *testing.T) {
	root, elsewhere := t.TempDir(), t.TempDir()
	for _, dir := range []string{"web", "a/b/API", "项目 一", "a/b/c/too-deep", "web/inside", ".hidden/x", "node_modules/x", "a/vendor/x", "dist/x"} {
		fakeRepo(t, filepath.Join(root, dir), "ref: refs/heads/main")
	}
	fakeRepo(t, filepath.Join(root, "old/web"), "0123456789abcdef0123456789abcdef01234567")
	fakeRepo(t, filepath.Join(elsewhere, "x"), "ref: refs/heads/fix/login")
	must(t, os.Symlink(filepath.Join(elsewhere, "x"), filepath.Join(root, "linked")))
	must(t, os.Symlink(root, filepath.Join(root, "a", "loop")))
	must(t, os.MkdirAll(filepath.Join(root, "pipe", ".git"), 0o700))
	must(t, syscall.Mkfifo(filepath.Join(root, "pipe", ".git", "HEAD"), 0o600))

	expectRepos(t, Scan(t.Context(), []string{root}),
		"API main", "linked fix/login", "web 0123456", "web main", "项目 一 main")
}

func TestScanListsGitsWorktreesOnceAfterTheRepositories(t *testing.T) {
	git, root, elsewhere := testtool.Need(t, "git"), t.TempDir(), t.TempDir()
	for _, args := range []string{
		"init -b main zoo", "-C zoo commit --allow-empty -m first",
		"-C zoo worktree add -b near ../beside", "-C zoo worktree add -b far " + filepath.Join(elsewhere, "away"),
		"-C zoo worktree add -b gone ../deleted",
	} {
		command := exec.CommandContext(t.Context(), git, strings.Fields("-c user.name=Test -c user.email=test@example.com "+args)...)
		command.Dir, command.Env = root, []string{"HOME=" + root, "GIT_CONFIG_NOSYSTEM=1"}
		if out, err := command.CombinedOutput(); err != nil {
			t.Fatalf("git %s: %v\n%s", args, err, out)
		}
	}
	must(t, os.RemoveAll(filepath.Join(root, "deleted")))
	expectRepos(t, Scan(t.Context(), []string{root, root}), "zoo main", "away far worktree", "beside near worktree")
}

func TestScanThatRunsOutOfTimeSaysSo(t *testing.T) {
	root := t.TempDir()
	fakeRepo(t, filepath.Join(root, "web"), "ref: refs/heads/main")
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	listing := Scan(ctx, []string{root})
	view := picker{Listing: listing, bot: config.Bot{Lang: texts.En}}
	if !listing.Partial || !strings.Contains(view.card().JSON(), "cut short") {
		t.Errorf("got %+v", listing)
	}
}

func TestEveryPageOfTheLongestNamesFitsACard(t *testing.T) {
	view := picker{}
	for i := range 500 {
		view.Repos = append(view.Repos, Repo{Path: fmt.Sprintf("/p/%s%d", strings.Repeat("仓", 80), i), Branch: strings.Repeat("支<", 80), Worktree: true})
	}
	for view.Page = range 11 {
		if size := view.card().Size(); size > card.MaxSize {
			t.Fatalf("page %d weighs %d bytes", view.Page, size)
		}
	}
}
