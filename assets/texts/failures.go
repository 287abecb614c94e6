package texts

// Why a call to Feishu failed. A %s is Feishu's own reason.
var (
	BotLeftChat      = Text{"机器人已不在这个群里，或者群已解散，消息发不进去。如果群还在，请把机器人重新拉进群", "the bot is no longer in that group, or the group was disbanded, so nothing can be posted there; if it still exists, add the bot again"}
	FeishuNotOwner   = Text{"机器人不是群主，请群主在飞书里操作", "the bot is not the group's owner; ask the owner to do this in Feishu"}
	FeishuSilent     = Text{"飞书没有响应，请稍后再试", "Feishu did not answer; try again shortly"}
	FeishuTooFast    = Text{"请求太频繁，被飞书限流了，请稍后再试", "Feishu is limiting the bot's calls; try again shortly"}
	FeishuBadSecret  = Text{"飞书不接受机器人的凭证，请运行 botmux doctor 检查", "Feishu does not accept the bot's credentials; run botmux doctor"}
	FeishuNoQuota    = Text{"企业本月的飞书调用额度已用完，下月 1 日或升级后恢复", "this month's quota of Feishu calls is spent, until the 1st or an upgrade"}
	FeishuNoScope    = Text{"应用缺少权限，请运行 botmux doctor 检查（%s）", "the app lacks a permission; run botmux doctor (%s)"}
	FeishuTargetGone = Text{"那条消息或话题已被删除", "that message or topic was deleted"}
	FeishuRefuses    = Text{"飞书拒绝了这个操作：%s", "Feishu refused: %s"}
)

// Why a step of a workflow failed.
var (
	StepBroke         = Text{"这一步出错了：%v", "the step broke off: %v"}
	StepRejected      = Text{"%s 已驳回", "rejected by %s"}
	StepRejectedWith  = Text{"%s 已驳回：%s", "rejected by %s: %s"}
	StepUndecided     = Text{"%v 内没有人审批", "nobody decided within %v"}
	StepMayHaveRun    = Text{"运行已取消，但 %s 可能已经生效，请人工核实", "the run was cancelled, but %s may already have taken effect: check by hand"}
	StepInLoop        = Text{"%s 在第 %d 轮失败了：%v", "%s failed in round %d: %v"}
	StepLastRound     = Text{"到最后一轮（第 %d 轮）仍被驳回", "still rejected in round %d, the last"}
	StepBadInput      = Text{"输入有误：%v", "the input is not usable: %v"}
	StepNotAString    = Text{"%s 的结果应该是字符串，实际是 %s", "%s: must come out as a string, not %s"}
	StepInputChanged  = Text{"保存的输入和当时发出的不一致", "the saved input is not the one that was sent"}
	StepInputLost     = Text{"保存的输入已丢失或损坏", "the saved input is missing or damaged"}
	StepNoBlock       = Text{"回答里没有 %s 块，它的结尾是 %q", "the answer has no %s block; it ends with %q"}
	StepNotJSON       = Text{"最后一个 %s 块不是 JSON：%v", "the last %s block is not JSON: %v"}
	StepTooLarge      = Text{"输出有 %d 字节，而 maxOutputBytes 是 %d", "the output has %d bytes, and maxOutputBytes is %d"}
	StepWrongShape    = Text{"输出不符合 outputSchema：%v", "the output does not match outputSchema: %v"}
	StepTimedOut      = Text{"智能体在 %v 内没有回答", "the agent did not answer within %v"}
	StepStopped       = Text{"智能体还没回答就被停止了", "the agent was stopped before it answered"}
	StepNobodyToAsk   = Text{"智能体需要有人处理（%s），但这次运行没有可以提问的群。请从群里启动它", "the agent needs a person (%s), and the run has no chat in which to ask: start it from one"}
	StepNoAnswer      = Text{"智能体结束了这一轮，但没有给出回答", "the agent ended its turn without an answer"}
	StepSessionClosed = Text{"智能体的会话被关闭了", "the agent's session was closed"}
	StepTooLate       = Text{"消息可能已经发出，而现在重发已不安全，请到群里核实", "the message may have been sent, and it is too late to repeat it safely: check the chat"}
	RunUnreadable     = Text{"这次运行的记录无法读取：%v", "its log is not usable: %v"}
)

// Who acted on a run from outside the chat.
var (
	ByDashboard = Text{"控制台的管理员", "an operator in the dashboard"}
	ByShell     = Text{"命令行的管理员", "an operator at the command line"}
)
