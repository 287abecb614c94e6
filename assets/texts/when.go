package texts

// A schedule's rule in words.
var (
	WhenAt       = Text{Zh: "%s %s", En: "%s at %s"}
	WhenStepOn   = Text{Zh: "%s %s", En: "%s, %s"}
	WhenList     = Text{Zh: "%s、%s", En: "%s, %s"}
	WhenEvery    = Text{Zh: "每%s", En: "every %s"}
	WhenAligned  = Text{Zh: "每%s", En: "every %s on the clock"}
	WhenDays     = Text{Zh: "%d天", En: "%dd"}
	WhenHours    = Text{Zh: "%d小时", En: "%dh"}
	WhenMinutes  = Text{Zh: "%d分钟", En: "%dm"}
	WhenDaily    = Text{Zh: "每天", En: "every day"}
	WhenWorkdays = Text{Zh: "每个工作日", En: "every weekday"}
	WhenWeekly   = Text{Zh: "每周%s", En: "every %s"}
	WhenMonthly  = Text{Zh: "每月%s", En: "every month on the %s"}
	WhenYearly   = Text{Zh: "每年%s月%d日", En: "every year on %s %d"}
	WhenLastDay  = Text{Zh: "最后一天", En: "last day"}
)

// Why a schedule phrase is refused.
var (
	WhenRefused = Text{Zh: "%s。例如：%s", En: "%s. For example: %s"}

	WhenExampleDaily    = Text{Zh: "每天9:00 检查昨天的报警", En: "every day at 9:00 check yesterday's alerts"}
	WhenExampleDate     = Text{Zh: "每月15号10点 核对账单", En: "every month on the 15th at 10:00 check the bills"}
	WhenExampleInterval = Text{Zh: "每30分钟 检查部署", En: "every 30m check the deploy"}
	WhenExampleCron     = Text{Zh: "30 18 * * 1-5 写日报", En: "30 18 * * 1-5 write the daily report"}
	WhenExampleOnce     = Text{Zh: "明天9:00 提醒我交材料", En: "tomorrow at 9:00 remind me of the review"}

	WhenNotUnderstood = Text{Zh: "没看懂要在什么时候执行，请把时间写在最前面", En: "the text does not begin with a schedule that is understood"}
	WhenNoTime        = Text{Zh: "「%s」后面缺少具体的时间", En: "%q needs a time of day"}
	WhenNoDay         = Text{Zh: "「%s」还要写明哪一天、几点", En: "%q needs a day and a time of day"}
	WhenLeftOver      = Text{Zh: "没看懂时间里的「%s」", En: "%q is not understood as a part of the schedule"}
	WhenNoPrompt      = Text{Zh: "只有时间，没有写要做什么", En: "there is a schedule but nothing to do"}
	WhenNoSuchTime    = Text{Zh: "「%s」不是有效的时间", En: "%q is not a time of day"}
	WhenNoSuchDate    = Text{Zh: "「%s」不是有效的日期", En: "%q is not a date"}
	WhenWhichHalf     = Text{Zh: "「%s」分不清是白天还是夜里，请用 24 小时制", En: "%q could be day or night: add am or pm, or use the 24-hour clock"}
	WhenWhichDay      = Text{Zh: "「%s」分不清是哪一天，请写明日期；要重复执行就加上「每」", En: "%q could mean more than one day: give the date, or say \"every\" to repeat it"}
	WhenWhereItEnds   = Text{Zh: "分不清「%s」是时间的一部分还是任务内容；如果是任务内容，请给它加上引号", En: "%q could belong to the schedule or to the prompt; if it is the prompt, put the prompt in quotes"}
	WhenUnsupported   = Text{Zh: "「%s」像是时间的一部分，但不支持这种写法；如果是任务内容，请给它加上引号", En: "%q reads like more of the schedule, in a form that is not supported; if it is the prompt, put the prompt in quotes"}
	WhenOwnZone       = Text{Zh: "「%s」像是在指定时区，但新任务都按 %s 计时；如果是任务内容，请给它加上引号", En: "%q reads like a time zone, but new tasks keep the time of %s; if it is the prompt, put the prompt in quotes"}
	WhenOffsetOrRange = Text{Zh: "「%s」分不清是时间段还是时区偏移；要写偏移，请用 T 连接日期和时间", En: "%q could be a range or an offset from UTC; for an offset, join the date and the time with T"}
	WhenTwoTasks      = Text{Zh: "「%s」没法合成一条规则，请分成几个任务", En: "%q does not fit in one rule: add a task for each time"}
	WhenMidnightDate  = Text{Zh: "「%s」落在哪一天因月份而异，请改用 23:59", En: "the date of %q depends on the month: use 23:59"}
	WhenWindow        = Text{Zh: "时间段要从整点到更晚的整点，间隔要能整除一小时或一天", En: "a range must run from one full hour to a later one, at a step that divides an hour or a day"}
	WhenSpanRange     = Text{Zh: "时长要是整数分钟，最短 1 分钟，最长 10 年", En: "a span is a whole number of minutes, from 1 minute to 10 years"}
	WhenSpanUnit      = Text{Zh: "「%s」的长短不明确，请按天数写，或者写明日期", En: "the length of %q is not fixed: count it in days, or name the date"}
	WhenIntervalTime  = Text{Zh: "按间隔重复的任务从创建时算起，不能再指定日期或时间", En: "an interval counts from now, and cannot also name a day or a time"}
	WhenInPast        = Text{Zh: "%s（%s）已经过去了", En: "%s in %s has already passed"}
	WhenNeverFires    = Text{Zh: "日历上没有符合「%s」的日子", En: "no day of the calendar matches %q"}
	WhenUnknownKind   = Text{Zh: "规则类型「%s」不是 cron、interval 或 once", En: "the kind %q is not cron, interval or once"}

	WhenCronFields  = Text{Zh: "cron 表达式要正好五段：分 时 日 月 周", En: "a cron expression has exactly five fields: minute, hour, day, month and weekday"}
	WhenCronValue   = Text{Zh: "「%s」不是有效的%s（%d 到 %d）", En: "%q is not a valid %s, which runs from %d to %d"}
	WhenCronMinute  = Text{Zh: "分钟", En: "minute"}
	WhenCronHour    = Text{Zh: "小时", En: "hour"}
	WhenCronDay     = Text{Zh: "日期", En: "day"}
	WhenCronMonth   = Text{Zh: "月份", En: "month"}
	WhenCronWeekday = Text{Zh: "星期", En: "weekday"}
)
