package changes

import "botmux/assets/texts"

// Making a worktree.
var (
	wtUsage           = texts.Text{Zh: "[分支]", En: "[branch]"}
	wtHelp            = texts.Text{Zh: "带着对话搬进这个话题自己的 git 工作树", En: "Move this topic, with its conversation, into a git worktree of its own"}
	wtNeedsRepository = texts.Text{Zh: "这个话题还没有选择项目。请发送 /repo wt 加仓库名，或在 /repo 的卡片上选择工作树。", En: "This topic has no project yet. Send /repo wt with a repository's name, or choose a worktree on the card of /repo."}
	wtNoRepository    = texts.Text{Zh: "%s 不在 git 仓库里，无法创建工作树。可以发送 /repo wt 加仓库名。", En: "%s is not in a git repository, so it can have no worktree. /repo wt takes a repository's name."}
	wtAlready         = texts.Text{Zh: "这个话题已经在工作树 %s 里，分支是 %s。", En: "This topic is already in the worktree %s, on the branch %s."}
	wtTitle           = texts.Text{Zh: "🌿 工作树 %s", En: "🌿 Worktree %s"}
	wtWhere           = texts.Text{Zh: "这个话题在 %s 工作。", En: "This topic works in %s."}
	wtMovedAlong      = texts.Text{Zh: "对话从下一条消息起在这里继续。之前改过的文件仍留在 %s。", En: "The conversation goes on here from your next message. What was edited before stays in %s."}
	wtRemade          = texts.Text{Zh: "它之前已被删除，现在在原来的路径重新创建。", En: "It had been removed, and was made again at the same path."}
	wtStale           = texts.Text{Zh: "⚠️ 连不上远程，起点可能不是最新的。", En: "⚠️ The remote could not be reached, so its start may be out of date."}
	wtFooter          = texts.Text{Zh: "/diff 查看 · /commit 提交 · /merge 合并 · /pr 推送 · /discard 丢弃", En: "/diff to look · /commit · /merge · /pr to push · /discard"}
	gitTookTooLong    = texts.Text{Zh: "git 或它的钩子 10 分钟还没有结束，已被中止。", En: "git or one of its hooks had not ended after 10 minutes, and was stopped."}

	wtSettingUp     = texts.Text{Zh: "⏳ 正在运行 worktreeSetup，消息会等它结束。", En: "⏳ worktreeSetup is running, and messages wait for it."}
	wtSetUp         = texts.Text{Zh: "✅ worktreeSetup 已完成。", En: "✅ worktreeSetup has finished."}
	wtSetupFailed   = texts.Text{Zh: "⚠️ worktreeSetup 失败：%s。工作树仍可使用，可以请智能体补救。", En: "⚠️ worktreeSetup failed: %s. The worktree can be used, and the agent can be asked to mend it."}
	wtSetupTooLong  = texts.Text{Zh: "%d 分钟还没有结束", En: "it had not ended after %d minutes"}
	wtSetupConfined = texts.Text{Zh: "%s\n沙箱里的智能体写过这个仓库，所以它在沙箱里运行，只能访问 sandboxHosts。", En: "%s\nA confined agent has worked in this repository, so it ran in a sandbox and could reach only sandboxHosts."}
	wtSetupLeftOut  = texts.Text{Zh: "⚠️ 没有运行 worktreeSetup：沙箱里的智能体写过这个仓库，而现在无法启动沙箱。botmux doctor 会说明原因。", En: "⚠️ worktreeSetup was not run: a confined agent has worked in this repository, and no sandbox can start now. botmux doctor says why."}

	wtFailedTitle = texts.Text{Zh: "工作树没有创建成功", En: "The worktree could not be made"}
	wtFailedAsk   = texts.Text{Zh: "可以处理好之后重试，用 /worktree 换一个分支名，或者留在和其他话题共用的 %s。", En: "Mend this and try again, name another branch with /worktree, or stay in %s, which other topics share."}
	wtAgain       = texts.Text{Zh: "重试", En: "Try again"}
	wtShare       = texts.Text{Zh: "使用共用目录", En: "Use the shared checkout"}
	wtTriedAgain  = texts.Text{Zh: "重新创建工作树…", En: "Trying again to make the worktree…"}
	wtShared      = texts.Text{Zh: "不用工作树，在 %s 工作。", En: "Working in %s, without a worktree."}
	wtUndecided   = texts.Text{Zh: "工作树没有创建成功。请管理员在上面的卡片里选择重试，或使用共用目录。", En: "The worktree could not be made. On the card above, an operator can try again or use the shared checkout."}
	wtNotRemade   = texts.Text{Zh: "工作树 %s 无法重新创建：%s 处理好之后再发一条消息，或用 /cd 换一个目录。", En: "The worktree %s could not be made again: %s Mend this and write again, or move on with /cd."}
)

// Removing one.
var (
	wtRemoved            = texts.Text{Zh: "🧹 工作树 %s 没有未合并或未推送的内容，已删除。恢复会话时会在原路径重建。", En: "🧹 The worktree %s held nothing that is not merged or pushed, and was removed. Resuming makes it again."}
	wtRemovedWithIgnored = texts.Text{Zh: "%s\ngit 忽略的文件一并删除了：%s", En: "%s\nThe files that git ignores went with it: %s"}
	wtDiscarded          = texts.Text{Zh: "🗑 已丢弃工作树 %s。", En: "🗑 The worktree %s was discarded."}
	wtNotRemoved         = texts.Text{Zh: "工作树 %s 已保留：%s", En: "The worktree %s is kept: %s"}
	wtIsGone             = texts.Text{Zh: "工作树 %s 已经删除。", En: "The worktree %s has been removed."}
	wtKeptTitle          = texts.Text{Zh: "工作树已保留：%s", En: "Worktree kept: %s"}
	wtKept               = texts.Text{Zh: "%s 里还有别处没有的内容。恢复会话会回到这里。", En: "%s holds work that is nowhere else. Resuming the session returns to it."}

	lossFiles   = texts.Text{Zh: "未提交的文件（%d）：", En: "Uncommitted files (%d):"}
	lossCommits = texts.Text{Zh: "未合并也未推送的提交（%d）：", En: "Commits that are neither merged nor pushed (%d):"}
	lossIgnored = texts.Text{Zh: "git 忽略的文件（%d）：", En: "Files that git ignores (%d):"}
	lossMidway  = texts.Text{Zh: "有一次未完成的合并或变基。", En: "A merge or rebase is under way."}

	discardHelp         = texts.Text{Zh: "丢弃这个话题的工作树；先列出会丢失什么", En: "Discard this topic's worktree, after a look at what would be lost"}
	discardNothing      = texts.Text{Zh: "这个话题没有自己的工作树。要撤销智能体的改动，请用 /undo。", En: "This topic has no worktree of its own. /undo takes back what the agent changed."}
	discardAsk          = texts.Text{Zh: "丢弃…", En: "Discard…"}
	discardTitle        = texts.Text{Zh: "丢弃工作树 %s？", En: "Discard the worktree %s?"}
	discardLoses        = texts.Text{Zh: "%s 会被删除，下面的内容无法找回。", En: "%s would be removed, and what follows could not be brought back."}
	discardLosesNothing = texts.Text{Zh: "%s 会被删除。它没有未提交、未合并或未推送的内容。", En: "%s would be removed. It holds nothing that is not committed, and merged or pushed."}
	discardKeepsBranch  = texts.Text{Zh: "分支 %s 和它的提交会留在仓库里。", En: "The branch %s and its commits stay in the repository."}
	discardCloses       = texts.Text{Zh: "这个话题的会话也会关闭。", En: "This topic's session is closed too."}
	discardYes          = texts.Text{Zh: "丢弃", En: "Discard"}
	discardNo           = texts.Text{Zh: "保留", En: "Keep"}
	discardAgreed       = texts.Text{Zh: "已确认丢弃。", En: "Agreed to discard it."}
	discardCancelled    = texts.Text{Zh: "没有丢弃。", En: "Nothing was discarded."}
	discardMoved        = texts.Text{Zh: "工作树在展示之后变了，没有丢弃。请重新发送 /discard。", En: "The worktree has changed since it was shown, so nothing was discarded. Send /discard again."}
	discardInUse        = texts.Text{Zh: "另一个话题的会话（%s）还在这个工作树里。请先关闭它。", En: "A session of another topic (%s) still works in this worktree. Close that first."}
)

// Landing a branch.
var (
	landUncommitted = texts.Text{Zh: "⚠️ 未提交、因此不包含在内的文件（%d）：", En: "⚠️ Not committed, and so not included (%d):"}
	landUnderWay    = texts.Text{Zh: "这里有一次合并或推送正在进行。请等它的结果。", En: "A merge or a push is under way here. Wait for its outcome."}
	landWhileBusy   = texts.Text{Zh: "沙箱里的智能体还在工作。请等这一轮结束，或先 /stop。", En: "A confined agent is still at work. Wait for its turn to end, or /stop it."}

	mergeUsage          = texts.Text{Zh: "[目标分支]", En: "[target branch]"}
	mergeHelp           = texts.Text{Zh: "查看这个话题的提交和改动，确认后合并", En: "Look at this topic's commits and diff, and then merge them"}
	mergeNeedsTarget    = texts.Text{Zh: "不知道该合并进哪个分支。请写上它，例如 /merge develop。", En: "It is not clear which branch to merge into. Name it, as in /merge develop."}
	mergeIntoItself     = texts.Text{Zh: "这个话题就在 %s 上，无需合并：/commit 会直接提交到它。/worktree 可以给话题一个自己的分支。", En: "This topic is on %s itself, so there is nothing to merge: /commit commits to it. /worktree gives a topic a branch of its own."}
	mergeTitle          = texts.Text{Zh: "合并 %s → %s", En: "Merge %s → %s"}
	mergeCommits        = texts.Text{Zh: "提交（%d）：", En: "Commits (%d):"}
	mergeNow            = texts.Text{Zh: "合并", En: "Merge"}
	mergeUnderWay       = texts.Text{Zh: "⏳ 正在合并…", En: "⏳ Merging…"}
	mergeDone           = texts.Text{Zh: "✅ 已合并：%s → %s（%s）", En: "✅ Merged %s into %s (%s)"}
	mergeDoneBut        = texts.Text{Zh: "%s\n这些文件在合并时被人保存过，保持了保存的样子：%s", En: "%s\nSomebody saved these files meanwhile, and they stay as saved: %s"}
	mergeRefused        = texts.Text{Zh: "没有合并。%s", En: "Nothing was merged. %s"}
	mergeMoved          = texts.Text{Zh: "没有合并：分支或它的目标在展示之后变了。请重新查看。", En: "Nothing was merged: the branch or its target has changed since it was shown. Look at it again."}
	mergeUnknown        = texts.Text{Zh: "这次合并的记录已丢失。发送 /merge 可以看到还有什么没合并。", En: "The record of this merge is lost. /merge shows what is still not merged."}
	mergeLookAgain      = texts.Text{Zh: "重新查看", En: "Look again"}
	mergeConflicts      = texts.Text{Zh: "有冲突的文件（%d）：", En: "Files in conflict (%d):"}
	mergeConflictAdvice = texts.Text{Zh: "没有做任何改动。智能体可以在这个话题的分支上解决冲突。", En: "Nothing was changed. The agent can resolve the conflict on this topic's branch."}
	mergeResolve        = texts.Text{Zh: "交给智能体解决", En: "Hand it to the agent"}
	mergeResolveTitle   = texts.Text{Zh: "解决合并冲突", En: "Resolve the conflict"}
	mergeResolvePrompt  = texts.Text{
		Zh: "请把本地分支 %s 合并进当前分支 %s，解决冲突并保留双方的意图，然后提交。不要改动其他分支，也不要推送。最后说明每处冲突是怎么解决的。",
		En: "Merge the local branch %s into the current branch %s, resolve the conflicts so that both sides keep their intent, and commit. Change no other branch, and do not push. Then say how you resolved each conflict.",
	}
	mergeHandedOver   = texts.Text{Zh: "已交给智能体。它完成之后请重新查看。", En: "The agent has it. Look again when it has finished."}
	mergeNeedsSession = texts.Text{Zh: "这个话题没有打开的会话。请先恢复会话，再发送 /merge。", En: "This topic has no open session. Resume it, and send /merge again."}

	prUsage   = texts.Text{Zh: "[标题]", En: "[title]"}
	prHelp    = texts.Text{Zh: "推送这个话题的分支，并发起合并请求", En: "Push this topic's branch, and open a pull request"}
	prTitle   = texts.Text{Zh: "已推送 %s", En: "Pushed %s"}
	prPushed  = texts.Text{Zh: "%s 上的 %s 现在是 %s。", En: "On %s, %s is now at %s."}
	prOpened  = texts.Text{Zh: "合并请求：%s", En: "The request: %s"}
	prToOpen  = texts.Text{Zh: "在这里发起合并请求：%s", En: "Open a request here: %s"}
	prShow    = texts.Text{Zh: "查看请求", En: "Show the request"}
	prOpenOne = texts.Text{Zh: "发起请求", En: "Open a request"}
	prNoLink  = texts.Text{Zh: "这个远程没有网页地址，所以没有发起请求的链接。", En: "This remote has no web address, so there is no link to open a request."}
	prRefused = texts.Text{Zh: "推送没有成功：%s", En: "The push failed: %s"}
	prUnknown = texts.Text{Zh: "推送 10 分钟还没有结束，已被中止，远程可能收到了也可能没有。再发一次 /pr 即可，不会重复推送。", En: "The push had not ended after 10 minutes and was stopped, so the remote may or may not have it. Send /pr again: nothing is pushed twice."}
)
