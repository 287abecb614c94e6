package texts

import "strings"

// Starting a workflow.
var (
	WorkflowNotFound      = Text{Zh: "找不到工作流 %s。请把 %[1]s.workflow.json 放到 %[2]s", En: "there is no workflow %s; put %[1]s.workflow.json in %[2]s"}
	WorkflowInvalid       = Text{Zh: "工作流文件 %s 有误：\n%s", En: "%s is not a valid workflow:\n%s"}
	WorkflowNotAnArgument = Text{Zh: "参数要写成 名称=值，%q 不是这种形式；值里有空格时请加引号", En: "%q is not name=value; put a value with spaces in quotes"}
	WorkflowUnknownParam  = Text{Zh: "没有 %s 这个参数", En: "there is no parameter %s"}
	WorkflowRepeatedParam = Text{Zh: "参数 %s 写了不止一次", En: "the parameter %s is given more than once"}
	WorkflowMissingParam  = Text{Zh: "缺少必填参数 %s", En: "the parameter %s is required"}
	WorkflowParamType     = Text{Zh: "参数 %s 应该是%s，收到的是 %.60q", En: "the parameter %s must be %s, not %.60q"}
	WorkflowTakes         = Text{Zh: "%s 的参数有：%s", En: "%s takes: %s"}
	WorkflowTakesNothing  = Text{Zh: "%s 不需要参数", En: "%s takes no parameters"}
	WorkflowNeedsChat     = Text{Zh: "%s 需要所在的群或话题，请在话题里用 /workflow run 启动", En: "%s needs the chat or topic of the run: start it in one with /workflow run"}
	WorkflowUnknownBot    = Text{Zh: "%s：没有叫 %s 的机器人，请填写 bots.json 里的 larkAppId 或 name", En: "%s: there is no bot %s; use a larkAppId or a name from bots.json"}
	WorkflowCannotApply   = Text{Zh: "%s：%s 不支持这项设置。请去掉它，或换一个机器人", En: "%s: %s cannot apply this; remove it, or use another bot"}
	WorkflowNoDir         = Text{Zh: "%s：目录 %s 不存在", En: "%s: the directory %s does not exist"}
	WorkflowBadRunID      = Text{Zh: "%q 不能用作运行编号：只能包含字母、数字、下划线、连字符和点", En: `%q is not a run id: use letters, digits, "_", "-" and single dots`}
	WorkflowRunExists     = Text{Zh: "已经有这个编号的运行了", En: "a run already has this id; resume it, or choose another"}
	WorkflowNoRun         = Text{Zh: "没有这个编号的运行，请先列出运行看看编号", En: "no run has this id; list the runs to see their ids"}
)

// Why a decision does not count.
var (
	WorkflowGateDecided = Text{Zh: "这项审批已经有人处理过了", En: "this gate has already been decided"}
	WorkflowGateTooLate = Text{Zh: "这项审批已经超时", En: "this gate's deadline has passed"}
	WorkflowGateClosed  = Text{Zh: "这项审批已经失效", En: "this gate is no longer open"}
	WorkflowNotApprover = Text{Zh: "只有指定的审批人才能处理，请在聊天里的卡片上操作", En: "only this gate's approvers can decide it, on its card in the chat"}
)

// WorkflowType describes a parameter's type.
func WorkflowType(name string) Text {
	switch name {
	case "number":
		return Text{Zh: "数字", En: "a number"}
	case "boolean":
		return Text{Zh: " true 或 false", En: "true or false"}
	case "object":
		return Text{Zh: " JSON 对象", En: "a JSON object"}
	case "array":
		return Text{Zh: " JSON 数组", En: "a JSON array"}
	}
	return Text{Zh: "字符串", En: "a string"}
}

// WorkflowLines puts phrases one to a line.
func WorkflowLines(lines []Text) Text {
	var zh, en []string
	for _, line := range lines {
		zh, en = append(zh, line.Zh), append(en, line.En)
	}
	return Text{Zh: strings.Join(zh, "\n"), En: strings.Join(en, "\n")}
}

// WorkflowTitle names a workflow in a heading.
var WorkflowTitle = Text{Zh: "工作流 %s", En: "Workflow %s"}
