package texts

import (
	"net"
	"net/url"
	"strings"
)

// Why a pane takes no input for now.
var (
	PaneInBackground = Text{
		Zh: "终端里的 CLI 已被挂起或转入后台，请先在该终端里执行 fg。",
		En: "The CLI is suspended or in the background. Run fg in its terminal first.",
	}
	TerminalWaking = Text{
		Zh: "CLI 没有在运行，正在唤醒。刚才的输入没有发送，请等它就绪后再发。",
		En: "The CLI is not running, and is being woken. Nothing was sent: send it once the CLI is ready.",
	}
	PaneSynchronized = Text{
		Zh: "该 tmux 窗口开启了 synchronize-panes，按键会同时发给其他窗格，所以没有输入。请关闭该选项后重试。",
		En: "That tmux window has synchronize-panes on, so nothing was typed: keys would reach its other panes too. Turn it off and try again.",
	}
)

// Why the web terminal turns a browser away.
var (
	LinkInvalid = Text{
		Zh: "链接无效。请在话题的卡片上重新点击「打开终端」或「获取操作链接」。",
		En: "This link is not valid. Use “Open terminal” or “Get write link” on the card in the topic.",
	}
	LinkSpent = Text{
		Zh: "这个操作链接已经在另一个浏览器里用过了。请在话题的卡片上点击「获取操作链接」再领一个。",
		En: "This link has been used in another browser. For a new one, click “Get write link” on the card in the topic.",
	}
	LinkExpired = Text{
		Zh: "这个操作链接已过期。请在话题的卡片上点击「获取操作链接」再领一个。",
		En: "This link has expired. For a new one, click “Get write link” on the card in the topic.",
	}
	LinkRevoked     = Text{Zh: "你已不再是这个机器人的管理员。", En: "You are no longer an operator of this bot."}
	LinkClosed      = Text{Zh: "会话已关闭。", En: "The session is closed."}
	LinkOtherOrigin = Text{Zh: "请求来自其他网站，已拒绝。", En: "The request came from another site, and was refused."}
	TooManyViewers  = Text{Zh: "一个终端最多同时打开 %d 个页面，请先关掉一个。", En: "A terminal takes at most %d viewers. Close one first."}
)

var linkIsLocal = Text{
	Zh: "链接只能在运行 botmux 的那台机器上打开。要对外开放，请在 botmux 的 .env 里设置 WEB_HOST，再执行 botmux restart。",
	En: "The link opens only on the machine that runs botmux. To open it up, set WEB_HOST in botmux's .env and run botmux restart.",
}

// LocalLinkNote is what to say beside a link to the web port. It is needed if the link opens only on this machine.
func LocalLinkNote(link string) (note Text, needed bool) {
	address, err := url.Parse(link)
	return linkIsLocal, err == nil && (strings.EqualFold(address.Hostname(), "localhost") || net.ParseIP(address.Hostname()).IsLoopback())
}
