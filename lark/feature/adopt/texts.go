package adopt

import "botmux/assets/texts"

// /adopt and its cards.
var (
	adoptUsage       = texts.Text{Zh: "[会话:窗口.窗格]", En: "[session:window.pane]"}
	adoptHelp        = texts.Text{Zh: "接入你自己的 tmux 里正在运行的 CLI", En: "Connect a CLI that runs in your own tmux"}
	adoptPickerTitle = texts.Text{Zh: "接入正在运行的 CLI", En: "Adopt a running CLI"}
	adoptFound       = texts.Text{Zh: "在 tmux 里找到 %d 个可接入的 CLI。", En: "CLIs in your tmux that can be adopted: %d."}
	adoptChoose      = texts.Text{Zh: "选择一个", En: "Choose one"}
	adoptedTitle     = texts.Text{Zh: "🔗 已接入 %s", En: "🔗 Adopted %s"}
	adoptedHow       = texts.Text{
		Zh: "在这里发的消息会输入到那个窗格，终端里的对话也会同步到这里。「断开」不影响 CLI 运行；「接管」会结束它，改由 botmux 接着同一段对话运行。",
		En: "Messages here are typed into that pane, and turns typed there appear here. Disconnect leaves the CLI running. Take over ends it, and botmux goes on with its conversation.",
	}
	adoptTakingOver = texts.Text{Zh: "正在接管…", En: "Taking over…"}
)

// Why /adopt refuses.
var (
	adoptNothingFound = texts.Text{
		Zh: "没有在你的 tmux（%s）里找到正在运行的 CLI。请先在 tmux 里启动它，再发送 /adopt。",
		En: "No CLI runs in your tmux (%s). Start one there, then send /adopt again.",
	}
	adoptNoSuchPane = texts.Text{
		Zh: "找不到窗格「%s」。地址的格式是 会话:窗口.窗格，例如 0:2.0；只发送 /adopt 可以从列表里选。",
		En: "There is no pane “%s”. An address is session:window.pane, such as 0:2.0; /adopt alone offers a list.",
	}
	adoptNoCLIInPane = texts.Text{Zh: "窗格 %s 的前台没有 botmux 认识的 CLI。", En: "No CLI that botmux knows runs in the foreground of pane %s."}
	adoptNotInTmux   = texts.Text{
		Zh: "这个 CLI 不在你的 tmux 里，或者已经退出，无法接入。可以分叉它，或者在那里退出后重新发送 /resume。",
		En: "That CLI is not in your tmux, or has ended, so it cannot be adopted. Fork it, or quit it and send /resume again.",
	}
	adoptCLIGone      = texts.Text{Zh: "那个 CLI 已经退出了，请重新发送 /adopt。", En: "That CLI has exited. Send /adopt again."}
	adoptTaken        = texts.Text{Zh: "窗格 %s 已经接入了另一个话题，请先在那边断开。", En: "Pane %s is adopted in another topic. Disconnect it there first."}
	adoptOtherSession = texts.Text{
		Zh: "无法接管：这段对话也属于 botmux 的会话「%s」，请先关闭那个会话。",
		En: "Cannot take over: the conversation also belongs to the botmux session “%s”. Close that first.",
	}
	adoptAllTaken    = texts.Text{Zh: "tmux 里的 CLI 都已经接入了其他话题。", En: "Every CLI in your tmux is adopted in another topic."}
	adoptAlreadyHere = texts.Text{Zh: "这个话题已经接入了窗格 %s，请先断开。", En: "This topic has adopted pane %s. Disconnect it first."}
	adoptTopicBusy   = texts.Text{Zh: "这个话题已经有自己的会话了。请先 /close，或者另开一个话题。", En: "This topic has a session of its own. /close it first, or use a new topic."}
)
