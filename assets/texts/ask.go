package texts

// Clicks on requests, and the question of `botmux ask`.
var (
	RequestOver  = Text{"这个请求已经处理过或已失效。", "This request was answered already, or is out of date."}
	RequestTaken = Text{"已提交", "Done"}
)
