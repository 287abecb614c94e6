package texts

// The /workflow commands.
var (
	WorkflowRunUsage    = Text{Zh: "<名称> [参数=值 …]", En: "<name> [key=value …]"}
	WorkflowRunHelp     = Text{Zh: "运行一个工作流", En: "Run a workflow"}
	WorkflowCancelUsage = Text{Zh: "<运行编号>", En: "<run id>"}
	WorkflowCancelHelp  = Text{Zh: "取消正在运行的工作流", En: "Cancel a workflow's run"}
	WorkflowListHelp    = Text{Zh: "列出工作流，以及这里还没结束的运行", En: "List the workflows, and the unfinished runs here"}

	WorkflowUsage       = Text{Zh: "用法：%s %s\n发送 /workflow list 查看有哪些", En: "Usage: %s %s\n/workflow list shows what there is"}
	WorkflowOpenQuote   = Text{Zh: "%s 的引号没有闭合", En: "the quote in %s is never closed"}
	WorkflowWarnings    = Text{Zh: "工作流已启动，但文件里有几处值得检查：\n%v", En: "The run has started, but its file deserves a look:\n%v"}
	WorkflowOtherChat   = Text{Zh: "这次运行不是在这里、由这个机器人发起的，请回到原处操作", En: "that run belongs to another chat or bot; steer it from there"}
	WorkflowAlreadyOver = Text{Zh: "这次运行已经结束：%s", En: "That run has already ended: %s"}
	WorkflowCancelling  = Text{Zh: "正在取消", En: "Cancelling"}
	WorkflowApproved    = Text{Zh: "已批准", En: "Approved"}
	WorkflowRejected    = Text{Zh: "已驳回", En: "Rejected"}

	WorkflowListTitle   = Text{Zh: "可用的工作流（用 /workflow run <名称> 启动）：", En: "Workflows (start one with /workflow run <name>):"}
	WorkflowListEntry   = Text{Zh: "• %s  %s", En: "• %s  %s"}
	WorkflowListInvalid = Text{Zh: "• %s  文件有误，运行它可以看到原因", En: "• %s  is not valid; run it to see why"}
	WorkflowListRuns    = Text{Zh: "\n这里还没结束的运行：", En: "\nUnfinished runs here:"}
)

// A run's progress and result.
var (
	WorkflowTitle       = Text{Zh: "工作流 %s", En: "Workflow %s"}
	WorkflowProgress    = Text{Zh: "%s · %d/%d", En: "%s · %d/%d"}
	WorkflowRound       = Text{Zh: "第 %d 轮", En: "round %d"}
	WorkflowRoundOf     = Text{Zh: "第 %d 轮，最多 %d 轮", En: "round %d of %d"}
	WorkflowAttempt     = Text{Zh: "第 %d 次尝试", En: "attempt %d"}
	WorkflowCancelRun   = Text{Zh: "取消运行", En: "Cancel run"}
	WorkflowCancelledBy = Text{Zh: "{@} 取消了这次运行", En: "Cancelled by {@}"}
	WorkflowSeeWhole    = Text{Zh: "完整内容见 botmux workflow show %s", En: "For all of it: botmux workflow show %s"}

	WorkflowPending   = Text{Zh: "未开始", En: "not started"}
	WorkflowRunning   = Text{Zh: "运行中", En: "running"}
	WorkflowRetrying  = Text{Zh: "等待重试", En: "about to retry"}
	WorkflowWaiting   = Text{Zh: "等待审批", En: "waiting for approval"}
	WorkflowSucceeded = Text{Zh: "已完成", En: "done"}
	WorkflowFailed    = Text{Zh: "失败", En: "failed"}
	WorkflowCancelled = Text{Zh: "已取消", En: "cancelled"}
	WorkflowSkipped   = Text{Zh: "已跳过", En: "skipped"}

	WorkflowFailedAt     = Text{Zh: "%s 这一步失败了：%s", En: "The step %s failed. %s"}
	WorkflowCauseAgent   = Text{Zh: "智能体没有给出回答", En: "Its agent gave no answer"}
	WorkflowCauseTimeout = Text{Zh: "智能体超时了", En: "Its agent ran out of time"}
	WorkflowCauseOutput  = Text{Zh: "输出不符合要求", En: "Its output is not what the workflow asks for"}
	WorkflowCauseInput   = Text{Zh: "输入有误", En: "Its input is not usable"}
	WorkflowCauseRounds  = Text{Zh: "到最后一轮仍被驳回", En: "It was still rejected in the last round"}
	WorkflowCauseBody    = Text{Zh: "循环里有一步失败了", En: "A step in the loop failed"}
	WorkflowCauseRefused = Text{Zh: "消息没能发出", En: "The message could not be sent"}
	WorkflowCauseUnknown = Text{Zh: "无法确定它是否已经生效，请人工核实", En: "It may or may not have taken effect: please check"}
)

// A gate's card.
var (
	WorkflowGateTitle      = Text{Zh: "审批：%s", En: "Approval: %s"}
	WorkflowWholeText      = Text{Zh: "展开全文", En: "The whole text"}
	WorkflowWholeTextAbove = Text{Zh: "全文见上方消息", En: "The whole text is in the messages above"}
	WorkflowComment        = Text{Zh: "意见（可不填）", En: "Comment (optional)"}
	WorkflowApprove        = Text{Zh: "批准", En: "Approve"}
	WorkflowReject         = Text{Zh: "驳回", En: "Reject"}
	WorkflowApprovedBy     = Text{Zh: "✅ {@} 已批准", En: "✅ Approved by {@}"}
	WorkflowRejectedBy     = Text{Zh: "❌ {@} 已驳回", En: "❌ Rejected by {@}"}
	WorkflowGateExpired    = Text{Zh: "到期前没有人审批", En: "Nobody decided in time"}
	WorkflowGateWithdrawn  = Text{Zh: "这一步已经结束，不再需要审批", En: "This step has ended, and needs no decision"}
	WorkflowDeadline       = Text{Zh: "请在 %s内处理", En: "Decide within %s"}
	WorkflowHours          = Text{Zh: "%d 小时", En: "%d h"}
	WorkflowMinutes        = Text{Zh: "%d 分钟", En: "%d min"}
	WorkflowSeconds        = Text{Zh: "%d 秒", En: "%d s"}
)
