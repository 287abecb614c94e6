package workflows

import "botmux/assets/texts"

var stepBotNotRunning = texts.Text{Zh: "机器人 %s 没有在运行", En: "the bot %s is not running"}

// The /workflow commands.
var (
	workflowRunUsage    = texts.Text{Zh: "<名称> [参数=值 …]", En: "<name> [key=value …]"}
	workflowRunHelp     = texts.Text{Zh: "运行一个工作流", En: "Run a workflow"}
	workflowCancelUsage = texts.Text{Zh: "<运行编号>", En: "<run id>"}
	workflowCancelHelp  = texts.Text{Zh: "取消正在运行的工作流", En: "Cancel a workflow's run"}
	workflowListHelp    = texts.Text{Zh: "列出工作流，以及这里还没结束的运行", En: "List the workflows, and the unfinished runs here"}
	workflowUsage       = texts.Text{Zh: "用法：%s %s\n发送 /workflow list 查看有哪些", En: "Usage: %s %s\n/workflow list shows what there is"}
	workflowOpenQuote   = texts.Text{Zh: "%s 的引号没有闭合", En: "the quote in %s is never closed"}
	workflowWarnings    = texts.Text{Zh: "工作流已启动，但文件里有几处值得检查：\n%v", En: "The run has started, but its file deserves a look:\n%v"}
	workflowOtherChat   = texts.Text{Zh: "这次运行不是在这里、由这个机器人发起的，请回到原处操作", En: "that run belongs to another chat or bot; steer it from there"}
	workflowAlreadyOver = texts.Text{Zh: "这次运行已经结束：%s", En: "That run has already ended: %s"}
	workflowCancelling  = texts.Text{Zh: "正在取消", En: "Cancelling"}
	workflowApproved    = texts.Text{Zh: "已批准", En: "Approved"}
	workflowRejected    = texts.Text{Zh: "已驳回", En: "Rejected"}
	workflowListTitle   = texts.Text{Zh: "可用的工作流（用 /workflow run <名称> 启动）：", En: "Workflows (start one with /workflow run <name>):"}
	workflowListEntry   = texts.Text{Zh: "• %s  %s", En: "• %s  %s"}
	workflowListInvalid = texts.Text{Zh: "• %s  文件有误，运行它可以看到原因", En: "• %s  is not valid; run it to see why"}
	workflowListRuns    = texts.Text{Zh: "\n这里还没结束的运行：", En: "\nUnfinished runs here:"}
)

// A run's progress and result.
var (
	workflowProgress     = texts.Text{Zh: "%s · %d/%d", En: "%s · %d/%d"}
	workflowRound        = texts.Text{Zh: "第 %d 轮", En: "round %d"}
	workflowRoundOf      = texts.Text{Zh: "第 %d 轮，最多 %d 轮", En: "round %d of %d"}
	workflowAttempt      = texts.Text{Zh: "第 %d 次尝试", En: "attempt %d"}
	workflowCancelRun    = texts.Text{Zh: "取消运行", En: "Cancel run"}
	workflowCancelledBy  = texts.Text{Zh: "{@} 取消了这次运行", En: "Cancelled by {@}"}
	workflowSeeWhole     = texts.Text{Zh: "完整内容见 botmux workflow show %s", En: "For all of it: botmux workflow show %s"}
	workflowPending      = texts.Text{Zh: "未开始", En: "not started"}
	workflowRunning      = texts.Text{Zh: "运行中", En: "running"}
	workflowRetrying     = texts.Text{Zh: "等待重试", En: "about to retry"}
	workflowWaiting      = texts.Text{Zh: "等待审批", En: "waiting for approval"}
	workflowSucceeded    = texts.Text{Zh: "已完成", En: "done"}
	workflowFailed       = texts.Text{Zh: "失败", En: "failed"}
	workflowCancelled    = texts.Text{Zh: "已取消", En: "cancelled"}
	workflowSkipped      = texts.Text{Zh: "已跳过", En: "skipped"}
	workflowFailedAt     = texts.Text{Zh: "%s 这一步失败了：%s", En: "The step %s failed. %s"}
	workflowCauseAgent   = texts.Text{Zh: "智能体没有给出回答", En: "Its agent gave no answer"}
	workflowCauseTimeout = texts.Text{Zh: "智能体超时了", En: "Its agent ran out of time"}
	workflowCauseOutput  = texts.Text{Zh: "输出不符合要求", En: "Its output is not what the workflow asks for"}
	workflowCauseInput   = texts.Text{Zh: "输入有误", En: "Its input is not usable"}
	workflowCauseRounds  = texts.Text{Zh: "到最后一轮仍被驳回", En: "It was still rejected in the last round"}
	workflowCauseBody    = texts.Text{Zh: "循环里有一步失败了", En: "A step in the loop failed"}
	workflowCauseRefused = texts.Text{Zh: "消息没能发出", En: "The message could not be sent"}
	workflowCauseUnknown = texts.Text{Zh: "无法确定它是否已经生效，请人工核实", En: "It may or may not have taken effect: please check"}
)

// A gate's card.
var (
	workflowGateTitle      = texts.Text{Zh: "审批：%s", En: "Approval: %s"}
	workflowWholeText      = texts.Text{Zh: "展开全文", En: "The whole text"}
	workflowWholeTextAbove = texts.Text{Zh: "全文见上方消息", En: "The whole text is in the messages above"}
	workflowComment        = texts.Text{Zh: "意见（可不填）", En: "Comment (optional)"}
	workflowApprove        = texts.Text{Zh: "批准", En: "Approve"}
	workflowReject         = texts.Text{Zh: "驳回", En: "Reject"}
	workflowApprovedBy     = texts.Text{Zh: "✅ {@} 已批准", En: "✅ Approved by {@}"}
	workflowRejectedBy     = texts.Text{Zh: "❌ {@} 已驳回", En: "❌ Rejected by {@}"}
	workflowGateExpired    = texts.Text{Zh: "到期前没有人审批", En: "Nobody decided in time"}
	workflowGateWithdrawn  = texts.Text{Zh: "这一步已经结束，不再需要审批", En: "This step has ended, and needs no decision"}
	workflowDeadline       = texts.Text{Zh: "请在 %s内处理", En: "Decide within %s"}
	workflowHours          = texts.Text{Zh: "%d 小时", En: "%d h"}
	workflowMinutes        = texts.Text{Zh: "%d 分钟", En: "%d min"}
	workflowSeconds        = texts.Text{Zh: "%d 秒", En: "%d s"}
)

// Starting a workflow.
var (
	workflowBadChat    = texts.Text{Zh: "%q 不是群的 ID，群 ID 以 oc_ 开头", En: "%q is not a chat's id, which begins with oc_"}
	workflowNoTerminal = texts.Text{Zh: "这次尝试没有留下终端记录", En: "that attempt left no terminal log"}
)
