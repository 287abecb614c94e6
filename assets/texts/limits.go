package texts

// Retries and usage limits.
var (
	CardRetrying        = Text{Zh: "🟡 重试中", En: "🟡 Retrying"}
	CardRetryAttempt    = Text{Zh: "重试 第 %s 次：%s", En: "Retry, attempt %s: %s"}
	CardRetryCause      = Text{Zh: "重试：%s", En: "Retry: %s"}
	CardRetry           = Text{Zh: "重试", En: "Retry"}
	CardLimited         = Text{Zh: "等待额度", En: "Waiting for quota"}
	PauseCancelled      = Text{Zh: "已取消，额度恢复后不会再执行。", En: "Cancelled. It will not run when the limit resets."}
	TaskWaitsForLimit   = Text{Zh: "它上一次的运行还在等额度恢复，恢复后会执行一次。", En: "Its last run still waits for a usage limit to reset, and will then go on once."}
	NothingOfYoursWaits = Text{Zh: "这里没有你的消息在等待。", En: "No message of yours waits here."}
)
