package agent

import "botmux/assets/texts"

// The card of `botmux ask`.
var (
	askOnlyApprover = texts.Text{Zh: "这个问题指定了由其他人回答。", En: "This question is for someone else to answer."}
	askExpired      = texts.Text{Zh: "没有等到回答，这个问题已结束。", En: "No answer came, and the question is closed."}
)
