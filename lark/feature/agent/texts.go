package agent

import "botmux/assets/texts"

// Clicks on requests, and the question of `botmux ask`.
var (
	askOnlyApprover = texts.Text{"这个问题指定了由其他人回答。", "This question is for someone else to answer."}
	askExpired      = texts.Text{"没有等到回答，这个问题已结束。", "No answer came, and the question is closed."}
)
