package texts

// What the adapters of the several CLIs have to say.
var (
	ScreenUnexpected = Text{
		Zh: "CLI 的画面和预期不一致，已停止按键。请打开终端查看。",
		En: "The CLI's screen is not what was expected, so no more keys were pressed. Open the terminal to look.",
	}
	SharedServerHoldsThread = Text{
		Zh: "这段对话可能由 Codex 的共享后台服务持有，接管会让两个进程同时写它。请退出 Codex，用 codex --no-daemon resume %s 重新打开后再接管。",
		En: "Codex's shared background server may hold this conversation, and a takeover would leave two processes on it. " +
			"Quit Codex, reopen it with codex --no-daemon resume %s, and take over then.",
	}
	RemoteServerHoldsThread = Text{
		Zh: "这个终端只是另一个服务的客户端，对话在那个服务里，无法接管。",
		En: "This terminal is only a client of another server, which holds the conversation, so it cannot be taken over.",
	}
	ModelKept = Text{
		Zh: "%s 的设置里没有默认模型，这个对话可能沿用上次的模型。可以用 /model 指定一个。",
		En: "%s's settings name no default model, so this conversation may keep the one that it last had. Choose one with /model.",
	}
	ModelIgnored = Text{
		Zh: "%s 没有选择模型的参数，设置的模型 %s 未生效。",
		En: "%s has no argument that chooses a model, so the setting %s has no effect.",
	}
	EffortIgnored = Text{
		Zh: "%s 没有 %s 这一档思考强度，该设置未生效。",
		En: "%s has no effort level %s, so that setting has no effect.",
	}
	ModeIgnored = Text{
		Zh: "%s 不信任这个目录，因此不能自动接受编辑或进入计划模式，每一步仍会先询问。",
		En: "%s does not trust this directory, so it neither accepts edits nor plans, and asks before each step.",
	}
	CannotResume = Text{
		Zh: "%s 无法恢复对话，接管会丢失上下文，因此没有接管。",
		En: "%s cannot resume this conversation, so a takeover would lose it.",
	}
)

// Why a key could not do its job.
var (
	NotSubmitted = Text{Zh: "「%s」没能提交，没有被执行：%s", En: "“%s” could not be submitted, so it did not run: %s"}
	NoKeyFor     = Text{
		Zh: "%s 没有给 %s 留下 botmux 能按的键。请为它绑定一个，例如 ctrl+enter，然后重试。",
		En: "%s leaves %s with no key that botmux can press. Bind one to it, such as ctrl+enter, and try again.",
	}
	CommandNotTaken  = Text{Zh: "这个 CLI 没有这条命令，或现在不能执行它。", En: "This CLI has no such command, or cannot run it now."}
	SubmitKeyIgnored = Text{
		Zh: "按下提交键后，文字仍留在 CLI 的输入框里。请检查 CLI 的按键设置，然后重新发送。",
		En: "The text stayed in the CLI's input box after the submit key. Check the CLI's key bindings, then send it again.",
	}
)

// Why a CLI may lack variables that the user's terminal has.
var (
	ShellEnvIncomplete = Text{
		Zh: "没能读到终端的完整环境变量：`%s` %s。CLI 可能缺少 shell 启动文件里设置的变量。botmux 读取时会设置 BOTMUX_READING_ENV=1，启动文件可以据此跳过耗时或交互的部分；改好后运行 botmux restart。",
		En: "Could not read all of your terminal's environment: `%s` %s. The CLI may lack variables that your shell's start-up files set. " +
			"botmux reads them with BOTMUX_READING_ENV=1, so they can skip what is slow or interactive; then run botmux restart.",
	}
	ShellTooSlow    = Text{Zh: "在 %d 秒内没有结束", En: "did not finish within %d seconds"}
	ShellEndedEarly = Text{Zh: "提前结束了（启动文件里有 exec 或 exit？）", En: "ended early (does a start-up file exec or exit?)"}
	ShellNotStarted = Text{Zh: "无法启动（%s）", En: "could not be started (%s)"}
)

// Where a user's own choice holds against the bot's settings.
var (
	ServersLeftOff = Text{
		Zh: "这个项目的 MCP 服务 %s 还没有被批准，本会话没有启动它们。要使用，请在终端里于该目录运行一次 %s 并批准，然后 /restart。",
		En: "This project's MCP servers %s have not been approved, so this session runs without them. " +
			"To use them, run %s in that directory in a terminal and approve them, then /restart.",
	}
	SettingsKeepApprovals = Text{
		Zh: "%s 自己的设置不允许在这个目录跳过审批，所以操作仍需批准。",
		En: "%s's own settings do not allow approvals to be skipped in this directory, so it still asks.",
	}
)

// The ways to allow a request that spare later ones.
var (
	OfferAlways        = Text{Zh: "本会话总是允许", En: "Always allow in this session"}
	OfferAlwaysCommand = Text{Zh: "本会话总是允许此命令", En: "Always allow this command"}
	OfferAlwaysFiles   = Text{Zh: "本会话允许编辑这些文件", En: "Allow edits to these files"}
	OfferEdits         = Text{Zh: "本会话允许编辑", En: "Allow edits for this session"}
	OfferPlanEdits     = Text{Zh: "批准并允许编辑", En: "Approve and allow edits"}
	OfferCovers        = Text{Zh: "%s：%s", En: "%s: %s"}
	OfferIsForSession  = Text{Zh: "仅对本会话有效，不会写入你的设置。", En: "For this session only. Nothing is saved in your settings."}
)
