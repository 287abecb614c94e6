package texts

// Why /adopt refuses.
var (
	AdoptOpenElsewhere = Text{
		Zh: "无法接管：进程 %d 也打开着同一段对话，请先退出它。",
		En: "Cannot take over: process %d has the same conversation open. Quit it first.",
	}
)
