package repos

import "botmux/assets/texts"

// Choosing a session's directory.
var (
	projectPickTitle     = texts.Text{Zh: "📁 选择项目", En: "📁 Choose a project"}
	projectPickHint      = texts.Text{Zh: "选择一个仓库", En: "Choose a repository"}
	projectSearchHint    = texts.Text{Zh: "仓库名、路径或分支", En: "Name, path or branch"}
	projectUseDefault    = texts.Text{Zh: "使用默认目录", En: "Use the default directory"}
	projectCurrent       = texts.Text{Zh: "← 当前", En: "← current"}
	projectFooter        = texts.Text{Zh: "默认目录是 %s。也可以发送 /repo 加编号、仓库名或路径。", En: "The default is %s. You can also send /repo with a number, a name or a path."}
	projectPartial       = texts.Text{Zh: "目录太大，只扫描了一部分。可以把 workingDirs 设得更具体。", En: "The scan was cut short, so some are missing. Narrower workingDirs would help."}
	projectSwitchWarning = texts.Text{Zh: "⚠️ 切换项目会结束 %s 里的当前会话。", En: "⚠️ Switching ends the current session in %s."}
	ProjectHeld          = texts.Text{Zh: "已收到。请先在上面的卡片里选择项目，这条消息会一起发出。", En: "Got it. Choose a project on the card above, and this message goes along."}
	projectChosen        = texts.Text{Zh: "📁 工作目录：%s", En: "📁 Working in %s"}
	projectChosenForNext = texts.Text{Zh: "📁 下一条消息会在 %s 开始新会话。", En: "📁 Your next message starts a new session in %s."}
	projectNotStarted    = texts.Text{Zh: "%s\n会话没有启动，消息已保留：处理好之后再发一条消息，或者发送 /repo 加路径。", En: "%s\nNo session was started, and your message is kept: mend this and write again, or send /repo with a path."}
	projectExpired       = texts.Text{Zh: "一直没有选择项目，之前保留的消息已作废，没有执行。", En: "No project was chosen, so the messages that were held here have been dropped without being run."}
	projectNoRoot        = texts.Text{Zh: "项目目录 %s 不存在。请创建它，或修改 bots.json 里的 workingDir。", En: "The project directory %s does not exist. Create it, or change workingDir in bots.json."}
	projectPicked        = texts.Text{Zh: "已选择 %s", En: "Chose %s"}
	projectPickerOver    = texts.Text{Zh: "这张卡片已失效。发送 /repo 可以重新选择。", En: "This card is out of date. /repo brings a new one."}
	projectNoneFound     = texts.Text{Zh: "%s 下面没有找到 git 仓库。可以发送 /repo 加路径来指定目录。", En: "There is no git repository under %s. Send /repo with a path to name a directory."}
	projectNotListed     = texts.Text{Zh: "这个仓库已经不在列表里了，请选择别的。", En: "That repository is no longer listed. Choose another."}
	projectNoSuchNumber  = texts.Text{Zh: "这个群最近的仓库列表里没有第 %d 项。发送 /repo 可以查看列表。", En: "This chat's last list has no number %d. /repo shows the list."}
	projectNoSuchName    = texts.Text{Zh: "没有叫「%s」的仓库或目录。请写完整的仓库名或路径。", En: "No repository or directory is called \"%s\". Give its whole name, or its path."}
	projectAmbiguous     = texts.Text{Zh: "有多个仓库叫「%s」，请写出路径：\n%s", En: "Several repositories are called \"%s\". Give the path:\n%s"}
	repoUsage            = texts.Text{Zh: "[编号、仓库名或路径]", En: "[number, name or path]"}
	repoHelp             = texts.Text{Zh: "选择项目；会结束当前会话", En: "Choose a project; this ends the current session"}
	cdUsage              = texts.Text{Zh: "<路径>", En: "<path>"}
	cdHelp               = texts.Text{Zh: "换一个目录继续当前会话", En: "Go on with this session in another directory"}
	cdNeedsPath          = texts.Text{Zh: "请写上目录，例如 /cd ~/projects/api", En: "Name a directory, as in /cd ~/projects/api"}
	cdDone               = texts.Text{Zh: "📁 下一条消息会在 %s 继续。", En: "📁 Your next message goes on in %s."}
)
