package voice

import "botmux/assets/texts"

// Each of these follows “… was not run:”.
var (
	turnedOff = texts.Text{
		Zh: `我还不能听语音，请打字发送。要开启，请管理员在 bots.json 里给这个机器人加上 "speechToText"：转写接口的 "url" 和 "apiKey"，或本机的 "command"（见 docs/voice.md）。`,
		En: `I cannot listen yet, so please type it. To turn that on, the owner gives this bot "speechToText" in bots.json: an endpoint's "url" and "apiKey", or a local "command" (see docs/voice.md).`,
	}
	tooLong  = texts.Text{Zh: "它超过了 %d 秒的上限。请分成几段再发。", En: "it is over the limit of %d s. Send it in parts."}
	tooLarge = texts.Text{Zh: "它超过了 %d MB 的上限。请分成几段再发。", En: "it is over the limit of %d MB. Send it in parts."}
	silent   = texts.Text{Zh: "里面没有听到说话声。请再说一次，或打字发送。", En: "no words could be heard in it. Say it again, or type it."}
	timedOut = texts.Text{
		Zh: `转写 %d 秒还没有完成。请重发或打字；管理员可以调大 "timeoutSeconds"。`,
		En: `it was not transcribed within %d s. Send it again or type it; the owner can raise "timeoutSeconds".`,
	}

	unreachable = texts.Text{
		Zh: "连不上转写接口。请重发或打字；管理员可以用 botmux logs 查看原因。",
		En: "the transcription endpoint could not be reached. Send it again or type it; botmux logs tells the owner why.",
	}
	refused = texts.Text{
		Zh: "转写接口返回了 HTTP %d。请重发或打字；管理员可以用 botmux logs 查看原因。",
		En: "the transcription endpoint answered HTTP %d. Send it again or type it; botmux logs tells the owner why.",
	}
	keyRefused = texts.Text{
		Zh: `转写接口拒绝了请求（HTTP %d）。请打字发送，并请管理员检查 "speechToText" 的 "apiKey"。`,
		En: `the transcription endpoint refused access (HTTP %d). Type it, and have the owner check "apiKey" in "speechToText".`,
	}
	redirected = texts.Text{
		Zh: `转写接口要求跳转到别处（HTTP %d），而语音只发往配置的地址。请打字发送，并请管理员把最终地址写进 "url"。`,
		En: `the transcription endpoint redirects (HTTP %d), and audio goes only to the address that is set. Type it, and have the owner put the final address in "url".`,
	}
	noTranscript = texts.Text{
		Zh: `转写接口的回答里没有转写结果。请打字发送，并请管理员检查 "speechToText" 的 "url"。`,
		En: `the endpoint's answer has no transcript. Type it, and have the owner check "url" in "speechToText".`,
	}

	missingCommand = texts.Text{
		Zh: `找不到转写程序。请打字发送，并请管理员检查 "speechToText" 的 "command"。`,
		En: `the transcription program was not found. Type it, and have the owner check "command" in "speechToText".`,
	}
	commandFailed = texts.Text{
		Zh: "转写程序出错了。请重发或打字；管理员可以用 botmux logs 查看原因。",
		En: "the transcription program failed. Send it again or type it; botmux logs tells the owner why.",
	}
	tooMuchText = texts.Text{
		Zh: "转写程序的输出超过了 %d KB。请打字发送，并请管理员让它只输出文字。",
		En: "the transcription program printed over %d KB. Type it, and have the owner make it print only the words.",
	}
)
