package texts

// DoctorTrial is what `botmux doctor --live` posts.
var DoctorTrial = Text{
	Zh: "botmux 正在自检，这条消息稍后会撤回。",
	En: "botmux is checking itself, and will recall this message in a moment.",
}
