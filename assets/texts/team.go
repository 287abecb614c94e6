package texts

// Grants, oncall groups and introductions.
var (
	OncallStatus      = Text{Zh: "本群已绑定到 %s\n绑定人：%s", En: "This group is bound to %s\nOwner of the binding: %s"}
	GroupNoLongerOpen = Text{
		Zh: "我被移出本群时，本群的 oncall 绑定和整群授权已经结束。需要的话，请用 /oncall bind 目录 或 /grant all 重新开放。",
		En: "This group's oncall binding, or its grant to every member, ended when I was removed. To open it again, use /oncall bind PATH or /grant all.",
	}
)
