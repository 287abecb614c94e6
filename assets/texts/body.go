package texts

// What stands in a flattened message for the parts that are not text.
var (
	BodyImage         = Text{Zh: "图片 %d", En: "image %d"}
	BodyFile          = Text{Zh: "文件 %d: %s", En: "file %d: %s"}
	BodyFolder        = Text{Zh: "文件夹 %s：无法下载，请压缩后发送", En: "folder %s: it cannot be downloaded; ask for an archive"}
	BodySticker       = Text{Zh: "表情包", En: "sticker"}
	BodyRecalled      = Text{Zh: "消息已撤回", En: "recalled message"}
	BodyUnreadable    = Text{Zh: "无法读取的内容：%s", En: "unreadable content: %s"}
	BodyForward       = Text{Zh: "合并转发的消息，未能展开", En: "merged forward, not expanded"}
	BodyForwardBegins = Text{Zh: "合并转发的 %d 条消息", En: "%d forwarded messages"}
	BodyForwardEnds   = Text{Zh: "转发结束", En: "end of forward"}

	ForwardTooLong = Text{
		Zh: "这条合并转发的内容超过了 4 MB，没有处理。请分几次转发，或者作为文件发送。",
		En: "This merged forward holds more than 4 MB, so it was not run. Forward it in parts, or send it as a file.",
	}
	ForwardTooLarge = Text{
		Zh: "合并转发最多包含 %d 条消息、嵌套 %d 层，这条没有处理。请分几次转发。",
		En: "A merged forward may hold %d messages, nested %d deep, so this one was not run. Forward it in parts.",
	}
)
