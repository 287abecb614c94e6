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
	ModelIgnored = Text{
		Zh: "%s 没有选择模型的参数，设置的模型 %s 未生效。",
		En: "%s has no argument that chooses a model, so the setting %s has no effect.",
	}
	CannotResume = Text{
		Zh: "%s 无法恢复对话，接管会丢失上下文，因此没有接管。",
		En: "%s cannot resume this conversation, so a takeover would lose it.",
	}
)
