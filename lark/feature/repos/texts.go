package repos

import "botmux/assets/texts"

// Choosing a session's directory.
var (
	projectPickTitle      = texts.Text{Zh: "📁 选择项目", En: "📁 Choose a project"}
	projectPickHint       = texts.Text{Zh: "选择一个仓库", En: "Choose a repository"}
	projectSearchHint     = texts.Text{Zh: "仓库名、路径或分支", En: "Name, path or branch"}
	projectUseDefault     = texts.Text{Zh: "使用默认目录", En: "Use the default directory"}
	projectCurrent        = texts.Text{Zh: "← 当前", En: "← current"}
	projectFooter         = texts.Text{Zh: "默认目录是 %s。也可以发送 /repo 加编号、仓库名或路径。", En: "The default is %s. You can also send /repo with a number, a name or a path."}
	projectPartial        = texts.Text{Zh: "目录太大，只扫描了一部分。可以把 workingDirs 设得更具体。", En: "The scan was cut short, so some are missing. Narrower workingDirs would help."}
	projectHostAway       = texts.Text{Zh: "⚠️ 现在连不上主机 %s，列出的是上次在那里看到的仓库。选了它上面的目录，消息会等到连上为止。", En: "⚠️ The host %s cannot be reached, so its repositories are listed as last seen. If you choose a directory there, messages wait until it is back."}
	projectAwayMark       = texts.Text{Zh: "· 连不上", En: "· away"}
	projectSwitchWarning  = texts.Text{Zh: "⚠️ 切换项目会结束 %s 里的当前会话。", En: "⚠️ Switching ends the current session in %s."}
	ProjectHeld           = texts.Text{Zh: "已收到。请先在上面的卡片里选择项目，这条消息会一起发出。", En: "Got it. Choose a project on the card above, and this message goes along."}
	projectChosen         = texts.Text{Zh: "📁 工作目录：%s", En: "📁 Working in %s"}
	projectChosenForNext  = texts.Text{Zh: "📁 下一条消息会在 %s 开始新会话。", En: "📁 Your next message starts a new session in %s."}
	projectNotStarted     = texts.Text{Zh: "%s\n会话没有启动，消息已保留：处理好之后再发一条消息，或者发送 /repo 加路径。", En: "%s\nNo session was started, and your message is kept: mend this and write again, or send /repo with a path."}
	projectExpired        = texts.Text{Zh: "一直没有选择项目，之前保留的消息已作废，没有执行。", En: "No project was chosen, so the messages that were held here have been dropped without being run."}
	projectNoRoot         = texts.Text{Zh: "项目目录 %s 不存在。请创建它，或修改 bots.json 里的 workingDir。", En: "The project directory %s does not exist. Create it, or change workingDir in bots.json."}
	projectPicked         = texts.Text{Zh: "已选择 %s", En: "Chose %s"}
	projectPickerOver     = texts.Text{Zh: "这张卡片已失效。发送 /repo 可以重新选择。", En: "This card is out of date. /repo brings a new one."}
	projectNoneFound      = texts.Text{Zh: "%s 下面没有找到 git 仓库。可以发送 /repo 加路径来指定目录。", En: "There is no git repository under %s. Send /repo with a path to name a directory."}
	projectUnseen         = texts.Text{Zh: "主机 %s 为每个话题单独开一台机器，所以没有仓库可列。可以发送 /repo 加路径来指定目录。", En: "The host %s has a machine for each topic, so there is nothing to list. Send /repo with a path to name a directory."}
	projectNotListed      = texts.Text{Zh: "这个仓库已经不在列表里了，请选择别的。", En: "That repository is no longer listed. Choose another."}
	projectNoSuchNumber   = texts.Text{Zh: "这个群最近的仓库列表里没有第 %d 项。发送 /repo 可以查看列表。", En: "This chat's last list has no number %d. /repo shows the list."}
	projectNoSuchName     = texts.Text{Zh: "没有叫「%s」的仓库或目录。请写完整的仓库名或路径。", En: "No repository or directory is called \"%s\". Give its whole name, or its path."}
	projectAmbiguous      = texts.Text{Zh: "有多个仓库叫「%s」，请写出路径：\n%s", En: "Several repositories are called \"%s\". Give the path:\n%s"}
	repoUsage             = texts.Text{Zh: "[编号、仓库名或路径]", En: "[number, name or path]"}
	repoHelp              = texts.Text{Zh: "选择项目；会结束当前会话", En: "Choose a project; this ends the current session"}
	repoWtUsage           = texts.Text{Zh: "<编号、仓库名或路径> [分支]", En: "<number, name or path> [branch]"}
	repoWtHelp            = texts.Text{Zh: "在这个仓库的新工作树里开始；会结束当前会话", En: "Start in a new worktree of a repository; this ends the current session"}
	repoWtNeedsName       = texts.Text{Zh: "请写上仓库，例如 /repo wt api。要带着当前对话搬进工作树，请发送 /worktree。", En: "Name a repository, as in /repo wt api. To take this conversation into a worktree, send /worktree."}
	projectNoRepository   = texts.Text{Zh: "%s 不在 git 仓库里，无法创建工作树。", En: "%s is not in a git repository, so it can have no worktree."}
	projectNotForGuests   = texts.Text{Zh: "访客只能选择 workingDirs 里的仓库。请选择别的，或请管理员来选。", En: "A guest may choose only a repository that lies in workingDirs. Choose another, or ask an operator to."}
	projectInUse          = texts.Text{Zh: "⚠️ %[2]s正在 %[1]s 里工作。在工作树里开始，两边就不会改到同一份文件。", En: "⚠️ %s is in use by %s. In a worktree, the two do not edit the same files."}
	projectTopicNamed     = texts.Text{Zh: "话题「%s」", En: "the topic “%s”"}
	projectTopicElsewhere = texts.Text{Zh: "另一个聊天里的话题", En: "a topic in another chat"}
	projectUsedMark       = texts.Text{Zh: "· 使用中", En: "· in use"}
	projectWorktreeOf     = texts.Text{Zh: "🌿 %s 的新工作树（worktree）", En: "🌿 New worktree of %s"}
	projectInWorktree     = texts.Text{Zh: "🌿 新工作树（worktree）…", En: "🌿 New worktree…"}
	projectInCheckout     = texts.Text{Zh: "直接在仓库里工作…", En: "Work in the repository itself…"}
	projectWorktreeHint   = texts.Text{Zh: "为哪个仓库创建工作树？", En: "A worktree of which repository?"}
	projectWorktreeWhy    = texts.Text{Zh: "🌿 这个话题会得到自己的目录和分支，不影响仓库里现有的文件。", En: "🌿 This topic gets a directory and a branch of its own, and leaves the repository's files alone."}
	cdUsage               = texts.Text{Zh: "<路径>", En: "<path>"}
	cdHelp                = texts.Text{Zh: "换一个目录继续当前会话", En: "Go on with this session in another directory"}
	cdNeedsPath           = texts.Text{Zh: "请写上目录，例如 /cd ~/projects/api", En: "Name a directory, as in /cd ~/projects/api"}
)
