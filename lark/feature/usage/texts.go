package usage

import "botmux/assets/texts"

var (
	usageArgs = texts.Text{Zh: "[天数]", En: "[days]"}
	usageHelp = texts.Text{Zh: "查看 token 用量、费用和额度（也可用 /cost）", En: "Show tokens, cost and quota (also /cost)"}
	badDays   = texts.Text{Zh: "天数应为 1 到 %d 的整数，如 7，而不是“%s”。", En: "The days must be a whole number from 1 to %d, such as 7, and not “%s”."}

	usageTitle = texts.Text{Zh: "用量", En: "Usage"}
	usageLine  = texts.Text{Zh: "%s：%s", En: "%s: %s"}
	thisTopic  = texts.Text{Zh: "本话题", En: "This topic"}
	scopeGroup = texts.Text{Zh: "本群", En: "This group"}
	scopeBot   = texts.Text{Zh: "本机器人", En: "This bot"}
	scopeOwn   = texts.Text{Zh: "你", En: "You"}
	today      = texts.Text{Zh: "%s今天", En: "%s, today"}
	lastDays   = texts.Text{Zh: "%s近 %d 天", En: "%s, last %d days"}
	byDay      = texts.Text{Zh: "按天", En: "By day"}
	byTopic    = texts.Text{Zh: "按话题", En: "By topic"}
	byPerson   = texts.Text{Zh: "按人", En: "By person"}
	byBot      = texts.Text{Zh: "按机器人", En: "By bot"}
	inTerminal = texts.Text{Zh: "终端里输入的", En: "Typed in the terminal"}
	moreRows   = texts.Text{Zh: "还有 %d 项，见 botmux usage", En: "%d more: see botmux usage"}

	kinds          = texts.Text{Zh: "输入 %s · 缓存读取 %s · 输出 %s", En: "Input %s · read from cache %s · output %s"}
	costIsEstimate = texts.Text{Zh: "费用是 CLI 自己的估算，不是账单。", En: "The cost is the CLI's own estimate, and no bill."}
	noTokens       = texts.Text{Zh: "CLI 还没有报告用量。用量在一轮结束时计入；有些 CLI 不报告。", En: "The CLI has reported no usage. It is counted when a turn ends, and some CLIs report none."}
	noCost         = texts.Text{Zh: "CLI 没有报告费用。", En: "The CLI has reported no cost."}
	noQuota        = texts.Text{Zh: "%s 没有报告额度。", En: "%s has reported no quota."}
	quotaLine      = texts.Text{Zh: "%s %s额度已用 %.0f%%，%s 重置", En: "%s, %s quota: %.0f%% used, resets at %s"}
	limitedLine    = texts.Text{Zh: "%s 已达用量上限，等到 %s", En: "%s is at its usage limit until %s"}
	stretchHours   = texts.Text{Zh: "%d 小时", En: "%d-hour"}
	stretchDays    = texts.Text{Zh: "%d 天", En: "%d-day"}

	capLine    = texts.Text{Zh: "你今天的访客限额：已用 %s / %s tokens", En: "Your cap as a guest: %s of %s tokens used today"}
	capReached = texts.Text{
		Zh: "%s 今天已用 %s tokens，达到访客每日上限 %s，消息不会执行。请在 %s 之后再发，或请管理员调高 dailyTokensPerGuest。",
		En: "%s has used %s tokens today, and a guest's daily cap is %s, so the message will not run. Send it again after %s, or ask an operator to raise dailyTokensPerGuest.",
	}

	retryBegun     = texts.Text{Zh: "正在重试", En: "Trying again"}
	retriedAlready = texts.Text{Zh: "已经重试过，或原消息已不在。需要的话请重新发送。", En: "It has been tried again already, or the message is gone. Send it again if need be."}

	limitTitle  = texts.Text{Zh: "%s 已达用量上限", En: "%s is at its usage limit"}
	limitResets = texts.Text{
		Zh: "额度将于 %s 重置，之后自动继续，不必重发。在此之前，这个账号的消息和定时任务都会等待。",
		En: "It resets at %s. Work then goes on by itself, so there is no need to send anything again. Until then, this account's messages and scheduled tasks wait.",
	}
	limitGuessed = texts.Text{
		Zh: "CLI 没有说额度何时重置，将于 %s 自动再试，不必重发。在此之前，这个账号的消息和定时任务都会等待。",
		En: "The CLI has not said when it resets. It will be tried again at %s, so there is no need to send anything again. Until then, this account's messages and scheduled tasks wait.",
	}
	pauseWaiting    = texts.Text{Zh: "等待中的消息（%d）：", En: "Messages that wait (%d):"}
	tryNowLabel     = texts.Text{Zh: "立即重试", En: "Try now"}
	otherModelLabel = texts.Text{Zh: "换个模型", En: "Another model"}
	cancelLabel     = texts.Text{Zh: "取消", En: "Cancel"}
	pauseWentOn     = texts.Text{Zh: "等待结束，已继续", En: "The wait is over, and work has gone on"}
	pauseTried      = texts.Text{Zh: "已提前重试", En: "Tried again ahead of the reset"}
	pauseCancelled  = texts.Text{Zh: "已取消", En: "Cancelled"}
)
