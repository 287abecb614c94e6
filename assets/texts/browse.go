package texts

// Long lists on cards.
var (
	Search         = Text{Zh: "搜索", En: "Search"}
	NothingMatches = Text{Zh: "没有找到「%s」。", En: "Nothing matches \"%s\"."}
	PageRange      = Text{Zh: "第 %d–%d 个，共 %d 个", En: "%d–%d of %d"}
	PreviousPage   = Text{Zh: "上一页", En: "Previous"}
	NextPage       = Text{Zh: "下一页", En: "Next"}
)
