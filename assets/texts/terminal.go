package texts

// Why a pane takes no input for now.
var (
	PaneInBackground = Text{
		Zh: "终端里的 CLI 已被挂起或转入后台，请先在该终端里执行 fg。",
		En: "The CLI is suspended or in the background. Run fg in its terminal first.",
	}
	PaneSynchronized = Text{
		Zh: "该 tmux 窗口开启了 synchronize-panes，按键会同时发给其他窗格，请先关闭该选项。",
		En: "That tmux window has synchronize-panes on, so keys would reach its other panes too. Turn it off first.",
	}
)
