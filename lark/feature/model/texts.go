package model

import "botmux/assets/texts"

var (
	modelNoun   = texts.Text{Zh: "模型", En: "model"}
	effortNoun  = texts.Text{Zh: "思考强度", En: "effort"}
	modeNoun    = texts.Text{Zh: "权限模式", En: "mode"}
	modelUsage  = texts.Text{Zh: "[名称]", En: "[name]"}
	effortUsage = texts.Text{Zh: "[档位]", En: "[level]"}
	modeUsage   = texts.Text{Zh: "[plan|ask|edits]", En: "[plan|ask|edits]"}
	modelHelp   = texts.Text{Zh: "选择本话题的模型", En: "Choose this topic's model"}
	effortHelp  = texts.Text{Zh: "选择本话题的思考强度", En: "Choose how hard the model thinks in this topic"}
	modeHelp    = texts.Text{Zh: "选择本话题的权限模式：计划、询问或接受编辑", En: "Have this topic plan, ask, or accept edits"}

	planLabel      = texts.Text{Zh: "计划", En: "plan"}
	askLabel       = texts.Text{Zh: "询问", En: "ask"}
	editsLabel     = texts.Text{Zh: "接受编辑", En: "accept edits"}
	defaultLabel   = texts.Text{Zh: "默认", En: "default"}
	defaultIs      = texts.Text{Zh: "默认（%s）", En: "default (%s)"}
	skipsApprovals = texts.Text{Zh: "跳过所有审批", En: "all approvals are skipped"}
	cliDecides     = texts.Text{Zh: "按 CLI 自己的设置审批", En: "approvals as the CLI is set up"}

	cardTitle      = texts.Text{Zh: "选择%s", En: "Choose the %s"}
	nowIs          = texts.Text{Zh: "当前：%s", En: "Now: %s"}
	cliReports     = texts.Text{Zh: "CLI 报告的模型：%s", En: "The CLI reports %s."}
	anyName        = texts.Text{Zh: "其他模型：发送 /model 名称。", En: "For another model, send /model and its name."}
	effortNote     = texts.Text{Zh: "越高想得越深，也越慢、越贵。不是每个模型都支持每一档。", En: "Higher is deeper, slower and dearer. Not every model has every level."}
	modesExplained = texts.Text{
		Zh: "计划（plan）：只读，先给出方案。\n询问（ask）：改文件、跑命令前先问你。\n接受编辑（edits）：改项目里的文件不再询问。",
		En: "plan: it only reads, and proposes.\nask: it asks before it edits or runs anything.\naccept edits: it edits the project's files unasked.",
	}
	thisTopicOnly = texts.Text{Zh: "只影响本话题，不会写入 CLI 的设置。", En: "For this topic only. Nothing is saved in the CLI's settings."}
	chosenBy      = texts.Text{Zh: "由 {@} 选择", En: "Chosen by {@}"}

	changed        = texts.Text{Zh: "本话题的%s已设为 %s，从下一条消息起生效。", En: "This topic's %s is %s from the next message on."}
	leavingPlan    = texts.Text{Zh: "批准计划或再次发送 /mode 即可退出计划模式。", En: "Plan mode ends when you approve a plan, or send /mode again."}
	turnGoesOn     = texts.Text{Zh: "正在进行的这一轮不受影响。", En: "The running turn goes on as it began."}
	backgroundEnds = texts.Text{Zh: "下一条消息会重启 CLI，届时仍在运行的后台任务会随之结束。", En: "That message relaunches the CLI, which ends any background work that still runs."}

	cannot             = texts.Text{Zh: "%s 不支持为单个话题选择%s。", En: "%s has no way to choose the %s for one topic."}
	adoptedKeepsItsOwn = texts.Text{
		Zh: "接入的 CLI 由你自己的终端控制。请在终端里切换，或先点卡片上的「接管」。",
		En: "An adopted CLI belongs to your own terminal. Change it there, or take the session over first.",
	}
	notAName = texts.Text{
		Zh: "「%s」不像模型名称。名称中不能有空格，要说的话请另发一条消息；发送 /model 可查看选项。",
		En: "“%s” is no model's name. A name has no spaces, and a prompt goes in a message of its own. /model alone shows the choices.",
	}
	needsProvider     = texts.Text{Zh: "%s 的模型要写成 提供方/模型，例如 anthropic/claude-sonnet-5-6。", En: "%s names a model as provider/model, such as anthropic/claude-sonnet-5-6."}
	noSuchValue       = texts.Text{Zh: "%s 没有%s「%s」。可选：%s, default。", En: "%s has no %s “%s”. It has: %s, default."}
	guestModels       = texts.Text{Zh: "访客只能选择这些模型：%s。", En: "A guest may choose only among: %s."}
	guestHasNoModels  = texts.Text{Zh: "这个机器人没有配置 models，只有管理员能更换模型。", En: "This bot lists no models, so only an operator may change the model."}
	guestCannotLoosen = texts.Text{Zh: "访客只能收紧权限模式（如 /mode plan），放宽需要管理员。", En: "A guest may only make the mode stricter, as with /mode plan. An operator can loosen it."}
)
