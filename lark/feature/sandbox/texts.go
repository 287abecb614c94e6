package sandbox

import "botmux/assets/texts"

// /sandbox.
var (
	sandboxUsage       = texts.Verbatim("[on|off]")
	sandboxHelp        = texts.Text{Zh: "查看这个话题是否在沙箱中；管理员可以开关", En: "Show whether this topic is confined; operators can change it"}
	sandboxBadArgument = texts.Text{Zh: "无法识别「%s」。请用 /sandbox、/sandbox on 或 /sandbox off。", En: "%q is not understood. Use /sandbox, /sandbox on or /sandbox off."}

	isConfined     = texts.Text{Zh: "🔒 这个会话在沙箱中：只能读写自己的目录。", En: "🔒 This session is in a sandbox: it can read and write only its own directory."}
	willBeConfined = texts.Text{Zh: "🔒 这里的会话会在沙箱中启动。", En: "🔒 The session here will start in a sandbox."}
	notConfined    = texts.Text{Zh: "这个话题不在沙箱中：CLI 拥有运行 botmux 的用户的全部权限。", En: "This topic is not in a sandbox: its CLI can do all that botmux's user can."}
	guestsConfine  = texts.Text{Zh: "访客一发言，CLI 就会先进入沙箱。", En: "As soon as a guest writes, the CLI is confined first."}
	guestsTrusted  = texts.Text{Zh: "⚠️ 访客的消息同样如此（trustGuests）。", En: "⚠️ That holds for guests' messages too (trustGuests)."}
	changesSoon    = texts.Text{Zh: "更改会在当前工作结束后生效。", En: "The change takes effect once the present work is over."}

	networkAsks      = texts.Text{Zh: "网络：可以访问模型，其他地址要管理员同意。", En: "Network: the model. Any other host needs an operator's consent."}
	networkNamed     = texts.Text{Zh: "网络：可以访问模型和 %s，其他地址要管理员同意。", En: "Network: the model and %s. Any other host needs an operator's consent."}
	networkOpen      = texts.Text{Zh: "网络：可以访问所有公网地址。", En: "Network: every public host."}
	networkModelOnly = texts.Text{Zh: "网络：只能访问模型。", En: "Network: the model alone."}

	turnedOn  = texts.Text{Zh: "🔒 沙箱已开启，下一条消息会在沙箱中运行。", En: "🔒 The sandbox is on. The next message runs in it."}
	turnedOff = texts.Text{
		Zh: "沙箱已关闭，下一条消息会在沙箱外运行。对话和项目里可能留有访客写下的内容。",
		En: "The sandbox is off. The next message runs outside it, though the conversation and the project may hold what guests wrote.",
	}
)

// A guest's message that waits for an operator.
var (
	petitionTitle   = texts.Text{Zh: "🔒 访客的消息在等管理员", En: "🔒 A guest's message waits for an operator"}
	petitionFrom    = texts.Text{Zh: "%s 的这条消息还没有运行：", En: "This message from %s has not run:"}
	someGuest       = texts.Text{Zh: "访客", En: "a guest"}
	petitionTooLong = texts.Text{Zh: "消息太长，无法完整显示，所以不能在沙箱外放行。", En: "It is too long to be shown whole, so it cannot be allowed outside a sandbox."}
	allowMeans      = texts.Text{Zh: "在沙箱外运行，等于让这条消息使用你在这台机器上的全部权限。", En: "Outside a sandbox, this message can do all that you can on this machine."}

	whyAdopted   = texts.Text{Zh: "这个 CLI 是从你的终端接入的，botmux 无法把它放进沙箱。", En: "This CLI was adopted from your terminal, so botmux cannot confine it."}
	whyWork      = texts.Text{Zh: "进入沙箱要重启 CLI，它的后台任务或终端里未完成的内容会丢失。它们结束后，消息会自动继续。", En: "Confining the CLI means relaunching it, which would lose its background work or what is unfinished in its terminal. Once that is over, the message goes on by itself."}
	whyNoSandbox = texts.Text{Zh: "CLI 无法在沙箱中启动：%s", En: "The CLI cannot be started in a sandbox: %s"}

	takeOverButton = texts.Text{Zh: "接管并进入沙箱", En: "Take over and confine"}
	endWorkButton  = texts.Text{Zh: "结束它们并进入沙箱", En: "End it and confine"}
	retryButton    = texts.Text{Zh: "再试一次沙箱", En: "Try the sandbox again"}
	allowButton    = texts.Text{Zh: "这一条在沙箱外运行", En: "Run this one unconfined"}
	denyButton     = texts.Text{Zh: "拒绝", En: "Deny"}

	petitionOver = texts.Text{Zh: "已经不需要处理了。", En: "This no longer needs a decision."}
	ruledAllow   = texts.Text{Zh: "已放行，在沙箱外运行。", En: "Allowed to run unconfined."}
	ruledConfine = texts.Text{Zh: "已选择进入沙箱。", En: "To be run in a sandbox."}
	ruledDeny    = texts.Text{Zh: "已拒绝。", En: "Denied."}
)
