package texts

// DoctorTrial is what `botmux doctor --live` posts.
var DoctorTrial = Text{
	Zh: "botmux 正在自检，这条消息稍后会撤回。",
	En: "botmux is checking itself, and will recall this message in a moment.",
}

// The card on which `botmux doctor --live` asks for a click and a form.
var (
	TrialAsk    = Text{"botmux 正在自检。请点一下按钮，再提交一次表单。这张卡片稍后会撤回。", "botmux is checking itself. Please click the button, and submit the form. This card will then be recalled."}
	TrialClick  = Text{"点一下", "Click"}
	TrialField  = Text{"随便填点什么", "Type anything"}
	TrialSubmit = Text{"提交", "Submit"}
	TrialOnly   = Text{"botmux 没有在运行，请先执行 botmux start", "botmux is not running. Run botmux start first"}
	TrialHeard  = Text{"收到了", "That arrived"}
)
