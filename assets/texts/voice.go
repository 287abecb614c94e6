package texts

// What a bot says about a voice message.
var (
	VoiceMessage = Text{Zh: "%s 的语音（%d 秒）", En: "the voice message of %s (%d s)"}
	VoiceHeard   = Text{Zh: "🎤 听到：%s", En: "🎤 Heard: %s"}
	VoiceLost    = Text{Zh: "语音下载失败：%s", En: "it could not be downloaded: %s"}
	WordsLost    = Text{Zh: "%s的文字：%s", En: "the words of %s: %s"}

	VoiceTitle   = Text{Zh: "⏳ 正在转写语音", En: "⏳ Transcribing"}
	VoiceWaiting = Text{Zh: "转写好就会执行「%s」。", En: "“%s” will run once its words are known."}
	VoiceHint    = Text{Zh: "后面的消息会按顺序等它。发送 /stop 可以取消。", En: "Later messages wait for it, to keep their order. Send /stop to cancel it."}

	PromptSpoken = Text{Zh: "[语音转写，可能有听错的字]", En: "[transcribed from speech, so a word may be misheard]"}
)
