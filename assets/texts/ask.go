package texts

// Clicks on requests, and the question of `botmux ask`.
var (
	RequestOver     = Text{"这个请求已经处理过或已失效。", "This request was answered already, or is out of date."}
	RequestTaken    = Text{"已提交", "Done"}
	RequestKeySent  = Text{"已按下 %s", "Pressed %s"}
	AskOnlyApprover = Text{"这个问题指定了由其他人回答。", "This question is for someone else to answer."}
	AskExpired      = Text{"没有等到回答，这个问题已结束。", "No answer came, and the question is closed."}
)
