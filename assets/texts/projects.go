package texts

// Choosing a session's directory.
var (
	ProjectGone = Text{Zh: "目录 %s 已经不存在了。请用 /repo 换一个，再重新发送消息。", En: "The directory %s no longer exists. Choose another with /repo, and send your message again."}
)
