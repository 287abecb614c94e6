package changes

import "botmux/assets/texts"

var (
	filesChanged   = texts.Text{Zh: "%d 个文件 +%d −%d", En: "%d files +%d −%d"}
	oneFileChanged = texts.Text{Zh: "1 个文件 +%d −%d", En: "1 file +%d −%d"}
	moreFiles      = texts.Text{Zh: "……还有 %d 个文件", En: "… and %d more"}
	fileIsCut      = texts.Text{Zh: "这个文件没有显示完。", En: "There is more of this file."}
	noPatch        = texts.Text{Zh: "补丁文件没有发出：%s", En: "The patch file was not sent: %s"}
	onlyLargeFiles = texts.Text{Zh: "改动的文件都超过 8 MB。", En: "Each file that changed has over 8 MB."}
)

// fileNote names a git.File's Status or Kind.
func fileNote(key string) texts.Text {
	return map[string]texts.Text{
		"added":     {Zh: "新增", En: "new"},
		"deleted":   {Zh: "删除", En: "deleted"},
		"renamed":   {Zh: "改名", En: "renamed"},
		"binary":    {Zh: "二进制", En: "binary"},
		"large":     {Zh: "超过 8 MB 或无法读取，未保存内容", En: "over 8 MB or unreadable, so not kept"},
		"symlink":   {Zh: "符号链接", En: "link"},
		"submodule": {Zh: "子模块", En: "submodule"},
	}[key]
}

// Seeing.
var (
	diffHelp  = texts.Text{Zh: "查看话题的全部改动，或某一轮的", En: "Show all that this topic changed, or one turn's part"}
	turnUsage = texts.Text{Zh: "[轮次]", En: "[turn]"}

	diffLabel   = texts.Text{Zh: "查看改动", En: "Diff"}
	turnFigures = texts.Text{Zh: "第 %d 轮 · %s", En: "Turn %d · %s"}
	mayBeOthers = texts.Text{Zh: "其中可能有别人同时做的改动。", En: "This may include what others changed meanwhile."}
	noUndo      = texts.Text{Zh: "没有快照：%s", En: "No snapshot, so no undo: %s"}
	wholeTitle  = texts.Text{Zh: "这个话题的改动", En: "This topic's changes"}
	turnTitle   = texts.Text{Zh: "第 %d 轮的改动", En: "The changes of turn %d"}
	seePatch    = texts.Text{Zh: "卡片放不下全部内容，其余见补丁文件。", En: "It does not all fit on a card. The rest is in the patch file."}

	noSessionHere      = texts.Text{Zh: "这里还没有会话。请在智能体工作过的话题里使用。", En: "There is no session here. Use this in a topic where the agent has worked."}
	noChanges          = texts.Text{Zh: "这个话题没有改动文件。", En: "This topic has changed no files."}
	notATurn           = texts.Text{Zh: "“%s”不是轮次。请写每一轮卡片上的数字，例如 2。", En: "“%s” is not a turn. Give the number on the turn's card, such as 2."}
	noSuchTurn         = texts.Text{Zh: "没有第 %d 轮。最近一轮是第 %d 轮。", En: "There is no turn %d. The latest is turn %d."}
	turnChangedNothing = texts.Text{Zh: "第 %d 轮没有改动文件。", En: "Turn %d changed no files."}
	turnIsMissing      = texts.Text{Zh: "第 %d 轮没有快照：%s", En: "Turn %d has no snapshot: %s"}
	turnsMissing       = texts.Text{Zh: "第 %s 轮没有快照，其改动不在其中。", En: "Turns without a snapshot are not included: %s."}
	turnsElsewhere     = texts.Text{Zh: "更早的轮次在另一个目录里，可用 /diff <轮次> 查看。", En: "Earlier turns were in another checkout. /diff <turn> shows them."}
	snapshotsCleared   = texts.Text{Zh: "关闭会话时，之前的快照已删除。文件本身不受影响。", En: "The earlier snapshots went when the session was closed. The files themselves were not touched."}
)

// The page.
var (
	openPageLabel      = texts.Text{Zh: "在网页中查看", En: "Open as a page"}
	openLocalPageLabel = texts.Text{Zh: "在网页中查看（本机）", En: "Open as a page (this machine)"}
	commentLinkLabel   = texts.Text{Zh: "获取评论链接", En: "Get comment link"}
	openToCommentLabel = texts.Text{Zh: "打开并评论", En: "Open and comment"}
	commentLinkRules   = texts.Text{
		Zh: "点按代码行写评论，发送后成为智能体的下一条消息。链接 %d 分钟内有效，只能在一个浏览器里使用，请勿转发。之后在那个浏览器里，这个话题的改动页都可以评论。",
		En: "Tap a line to comment on it. What you send becomes the agent's next message. The link works for %d minutes and in one browser, so do not pass it on. That browser can then comment on all of this topic's diffs.",
	}
	commentLinkSent      = texts.Text{Zh: "评论链接已通过私聊发给你。", En: "The comment link is in your direct messages."}
	commentLinkUnsent    = texts.Text{Zh: "无法私聊发送评论链接：%s", En: "The comment link could not be sent to you directly: %s"}
	onlyOperatorsComment = texts.Text{Zh: "只有管理员可以评论。请在改动卡片上点击「获取评论链接」。", En: "Only operators can comment. Click “Get comment link” on the diff's card."}
	tooManyComments      = texts.Text{Zh: "一次最多发送 %d 条、共 %d KB 的评论。", En: "At most %d comments and %d KB can be sent at a time."}
	noComments           = texts.Text{Zh: "还没有写评论。", En: "There is no comment to send."}
	removedLine          = texts.Text{Zh: "%s（被删除的第 %d 行）", En: "%s (removed line %d)"}
	reviewTitle          = texts.Text{Zh: "对改动的评论（%d 条）", En: "Comments on the diff (%d)"}
	reviewPrompt         = texts.Text{Zh: "我看了你的改动，请处理下面这些逐行评论。", En: "I have reviewed your changes. Please address these comments on their lines."}
)

// Taking back.
var (
	undoHelp = texts.Text{Zh: "撤销上一轮对文件的改动；再用一次撤销更早的一轮", En: "Take back the last turn's changes to files; again for the turn before"}
	redoHelp = texts.Text{Zh: "恢复刚撤销的改动", En: "Bring back what /undo took back"}

	undoLabel       = texts.Text{Zh: "撤销", En: "Undo"}
	redoLabel       = texts.Text{Zh: "重做", En: "Redo"}
	undoAnywayLabel = texts.Text{Zh: "确认撤销", En: "Undo these files"}
	cancelLabel     = texts.Text{Zh: "取消", En: "Cancel"}

	undoQuestion            = texts.Text{Zh: "撤销第 %d 轮？", En: "Undo turn %d?"}
	topicMayHaveWritten     = texts.Text{Zh: "这一轮期间，话题%s也在同一个目录里工作，下面的改动可能有它的：", En: "The topic %s worked in the same checkout during this turn, so some of these changes may be its own:"}
	otherChatMayHaveWritten = texts.Text{Zh: "这一轮期间，另一个聊天里的话题也在同一个目录里工作，下面的改动可能有它的：", En: "A topic of another chat worked in the same checkout during this turn, so some of these changes may be its own:"}
	personMayHaveWritten    = texts.Text{Zh: "智能体的步骤不能解释下面的全部改动，可能有人同时在这个目录里写过文件：", En: "The agent's steps do not account for all of these changes. Somebody may have written in this checkout meanwhile:"}
	redoReturns             = texts.Text{Zh: "撤销后可以用 /redo 恢复。", En: "/redo brings them back."}
	undoConfirmed           = texts.Text{Zh: "已确认撤销。", En: "The undo was confirmed."}
	undoCancelled           = texts.Text{Zh: "已取消，没有撤销。", En: "Cancelled. Nothing was undone."}

	turnUndone      = texts.Text{Zh: "已撤销第 %d 轮", En: "Turn %d is undone"}
	turnRedone      = texts.Text{Zh: "已重做第 %d 轮", En: "Turn %d is redone"}
	nothingRestored = texts.Text{Zh: "第 %d 轮没有可以恢复的文件", En: "No file of turn %d could be restored"}
	restoredFiles   = texts.Text{Zh: "已恢复", En: "Restored"}
	changedSince    = texts.Text{Zh: "之后又被改过，保持原样", En: "Changed since, so left alone"}
	notKept         = texts.Text{Zh: "快照里没有（子模块或超过 8 MB），保持原样", En: "Not in the snapshots (submodules, or over 8 MB), so left alone"}
	agentWillHear   = texts.Text{Zh: "智能体会随下一条消息得知。", En: "The agent is told with its next message."}

	agentIsBusy   = texts.Text{Zh: "智能体还在工作。请等这一轮结束，或先 /stop。", En: "The agent is still working. Wait for the turn to end, or /stop it first."}
	nothingToUndo = texts.Text{Zh: "没有可以撤销的改动。", En: "There is nothing to undo."}
	nothingToRedo = texts.Text{Zh: "没有可以重做的改动。", En: "There is nothing to redo."}
	notYourTurn   = texts.Text{Zh: "只有管理员和第 %d 轮的发起人可以这样做。", En: "Only operators, and whoever sent turn %d, may do that."}
	alreadyUndone = texts.Text{Zh: "第 %d 轮已经撤销过了。", En: "Turn %d has been undone."}
	notUndone     = texts.Text{Zh: "第 %d 轮没有被撤销。", En: "Turn %d has not been undone."}
	cannotUndo    = texts.Text{Zh: "第 %d 轮没有快照：%s\n再发一次 /undo 会撤销更早的一轮。", En: "Turn %d has no snapshot: %s\nAnother /undo goes on to the turn before."}
	restoreFailed = texts.Text{Zh: "没有完成：%s\n可能已有部分文件被恢复。排除原因后再试一次即可完成其余的。", En: "It was not finished: %s\nSome files may have been restored. Once that is put right, try again for the rest."}
)

// Committing.
var (
	commitHelp  = texts.Text{Zh: "提交这个话题的改动；不写说明则由智能体来写", En: "Commit this topic's changes; without a message, the agent writes one"}
	commitUsage = texts.Text{Zh: "[说明]", En: "[message]"}

	commitQuestion     = texts.Text{Zh: "这些文件也提交吗？", En: "Commit these files too?"}
	strangersFound     = texts.Text{Zh: "它们在这个话题的轮次期间变了，但可能是别人改的：", En: "They changed during this topic's turns, but somebody else may have written them:"}
	commitWithoutLabel = texts.Text{Zh: "提交，不含这些", En: "Commit without them"}
	commitAllLabel     = texts.Text{Zh: "全部提交", En: "Commit all"}
	filesChosen        = texts.Text{Zh: "已选定要提交的文件。", En: "The files to commit were chosen."}

	writeMessageTitle = texts.Text{Zh: "写提交说明", En: "Write the commit message"}
	noMessageWritten  = texts.Text{Zh: "智能体没有给出提交说明，因此没有提交。请用 /commit <说明>。", En: "The agent gave no commit message, so nothing was committed. Use /commit <message>."}
	committedAs       = texts.Text{Zh: "已提交 %s", En: "Committed %s"}
	commitFailed      = texts.Text{Zh: "没有提交", En: "Nothing was committed"}
	hooksNotRun       = texts.Text{
		Zh: "没有运行仓库的钩子：沙箱里的智能体可能改过它们，而这里启动不了沙箱。见 botmux doctor。",
		En: "The repository's hooks were not run: a confined agent could have changed them, and no sandbox starts here. See botmux doctor.",
	}
)

// On another machine.
var (
	finishesLater = texts.Text{
		Zh: "和主机 %s 的连接中途断开了。连上之后会自动完成，并在这里告知结果，不用重发。",
		En: "The link to the host %s was lost on the way. This is finished once it is back, and the outcome is posted here. There is no need to send it again.",
	}
	hostTalksNonsense = texts.Text{
		Zh: "主机 %s 的回答无法识别。请用 botmux doctor 检查它。",
		En: "The answer of the host %s was not understood. Check it with botmux doctor.",
	}
)
