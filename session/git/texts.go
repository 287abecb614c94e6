package git

import "botmux/assets/texts"

// The refusals that a caller may want to tell apart, with errors.Is.
var (
	NotARepository  = texts.Text{Zh: "这个目录不在 git 仓库里。", En: "This directory is not in a git repository."}
	TooSlow         = texts.Text{Zh: "快照耗时过长，这一轮无法撤销。", En: "The snapshot took too long, so this turn cannot be undone."}
	NothingToCommit = texts.Text{Zh: "这个话题没有未提交的改动。", En: "This topic has no uncommitted changes."}
	Moved           = texts.Text{Zh: "内容在展示之后变了，因此没有执行。请重新查看。", En: "It has changed since it was shown, so nothing was done. Look at it again."}
)

var (
	full = texts.Text{
		Zh: "快照将超过 %d MB，这一轮无法撤销。请把生成的文件写进 .gitignore，或新开一个话题。",
		En: "The snapshots would exceed %d MB, so this turn cannot be undone. Put generated files in .gitignore, or start a new topic.",
	}
	failed      = texts.Text{Zh: "%s 失败：%s", En: "%s failed: %s"}
	cannotRun   = texts.Text{Zh: "无法运行 %s：%s", En: "%s could not be run: %s"}
	tooOld      = texts.Text{Zh: "git 的回答无法识别。需要 git 2.38 或更新的版本。", En: "git's answer was not understood. git 2.38 or later is needed."}
	storeInside = texts.Text{Zh: "快照目录 %s 位于仓库 %s 之内。请把 botmux 的数据放到别处。", En: "The snapshots' directory %s lies inside the repository %s. Keep botmux's data elsewhere."}
	tampered    = texts.Text{
		Zh: "%s 被改动过或指向了别处，因此没有执行。请在本机检查它。",
		En: "%s was changed or leads elsewhere, so nothing was done. Check it on the machine.",
	}
	busy = texts.Text{
		Zh: "另一个 git 命令正占用 %s。请稍后再试；如果没有 git 在运行，请删除该文件。",
		En: "Another git command holds %s. Try again, or delete that file if no git is running.",
	}
	unfinished   = texts.Text{Zh: "%s 里有未完成的合并或变基。请先完成或中止它。", En: "A merge or rebase is under way in %s. Finish or abort it first."}
	hookRefused  = texts.Text{Zh: "仓库的 %s 钩子拒绝了：%s", En: "The repository's %s hook refused: %s"}
	patchTooLong = texts.Text{Zh: "补丁超过 %d KB。请逐轮查看，或在本机查看。", En: "The patch exceeds %d KB. Look at one turn at a time, or on the machine."}

	noMessage = texts.Text{Zh: "提交需要一段说明。", En: "A commit needs a message."}
	entangled = texts.Text{
		Zh: "这些文件里，话题的改动和其他改动分不开：%s。没有提交。请在本机提交它们，或交给智能体。",
		En: "The topic's changes cannot be separated from other work in: %s. Nothing was committed. Commit those on the machine, or ask the agent to.",
	}

	badBranch      = texts.Text{Zh: "%q 不能用作分支名。", En: "%q cannot be the name of a branch."}
	noBranch       = texts.Text{Zh: "没有名为 %s 的分支。", En: "There is no branch %s."}
	notOnBranch    = texts.Text{Zh: "当前不在任何有提交的分支上。请先切换到一个分支。", En: "No branch with commits is checked out. Switch to one first."}
	nothingToMerge = texts.Text{Zh: "%s 没有 %s 所缺的提交。请先 /commit。", En: "%s has no commit that %s lacks. Use /commit first."}
	conflicting    = texts.Text{Zh: "合并有冲突：%s。没有做任何改动。", En: "The merge has conflicts: %s. Nothing was changed."}
	filesBehind    = texts.Text{
		Zh: "已合并进 %s，但它的检出目录还没有更新。排除原因后请再合并一次：%s",
		En: "It is merged into %s, but the files of its checkout are not up to date. Merge again once this is put right: %s",
	}
	inTheWay = texts.Text{
		Zh: "合并会覆盖 %s 里未提交的改动：%s。请先提交或移走它们。",
		En: "The merge would overwrite uncommitted work in %s: %s. Commit it or move it away first.",
	}

	noRemote      = texts.Text{Zh: "这个仓库没有远程。请用 git remote add 添加，或改用 /merge。", En: "This repository has no remote. Add one with git remote add, or use /merge."}
	pushToDefault = texts.Text{Zh: "%s 是远程的默认分支，不会直接推送。请先 /worktree。", En: "%s is the remote's default branch, and is not pushed to directly. Use /worktree first."}
	diverged      = texts.Text{
		Zh: "远程的 %s 有本地没有的提交，没有推送。请先把它们合并进来。",
		En: "The remote's %s has commits that are not here, so nothing was pushed. Merge them in first.",
	}

	noCommits    = texts.Text{Zh: "这个仓库还没有提交，无法创建工作树。请先提交一次。", En: "This repository has no commit to start a worktree from. Make one first."}
	placeTaken   = texts.Text{Zh: "%s 已被别的内容占用。请移走它，或换一个分支名。", En: "%s holds something else. Move it away, or name another branch."}
	branchInUse  = texts.Text{Zh: "分支 %s 已在 %s 检出。请换一个分支名。", En: "The branch %s is checked out in %s. Name another."}
	notAWorktree = texts.Text{Zh: "%s 是仓库本身而不是工作树，不会删除。", En: "%s is the repository itself, not a worktree, and is not removed."}
	locked       = texts.Text{Zh: "工作树 %s 已锁定。请先运行 git worktree unlock。", En: "The worktree %s is locked. Run git worktree unlock first."}
)
