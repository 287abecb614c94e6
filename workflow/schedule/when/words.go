package when

import "time"

// The vocabulary of both languages, in lower case.

const (
	every      class = "每|每个|每一个|每逢|逢|every|each"
	everyStep  class = "每|每个|every|each"
	everyOther class = "每隔|每间隔|每过"
	and        class = "和|、|及|以及|与|跟|还有|and|&|, and"
	comma      class = ","
	to         class = "到|至|-|~|—|–|to|through|thru|until|till"
	on         class = "on|在|于"
	at         class = "at|在|于|的"
	possessive class = "的"

	daily    class = "每天|每日|天天|daily|everyday|every day|each day"
	weekWord class = "周|星期|礼拜|week|week on"
	weekly   class = "weekly|weekly on"
	monthly  class = "每月|每个月|每一个月|monthly|every month|each month"
	ofMonth  class = "of every month|of each month"
	yearly   class = "每年|yearly|annually|every year|each year"
	dayMark  class = "号|日|st|nd|rd|th"
	monthEnd class = "最后一天|最后1天|底|末|月底|月末|last day"

	hourMark class = "点|点钟|时"
	sharp    class = "整|sharp"
	filler   class = "的时候|左右"
	repeated class = "一次|1次|各一次"

	within  class = "in|after|过|再过"
	later   class = "后|之后|以后|过后|later|from now"
	hourly  class = "hourly|每个整点|每整点|每逢整点"
	aligned class = "整点|的整点|on the hour|on the clock"
)

// Words of a prompt that begin like a word of the grammar.
const (
	notNumbers class = "一起|一下|一遍|一定|一键|一些|一直|一律|一并|一同|一共"
	notMinute  class = "分析|分享|分类|分页|分辨"
	notHalf    class = "半导体|半成品|半年|半月|半小时|半个|半天"
	notSharp   class = "整点|整理|整合|整个|整体|整改|整顿|整治|整套|整站|整库|整数|整周|整月|整天|整晚|整夜"
	notWorkday class = "工作日志|工作日报|工作日程"
	notBefore  class = "前端|前台|前往|前置|前一|前天|前沿|后端|后台|后续|后备|后天"
	// openers begin a prompt, and never complete a word that begins with 分.
	openers class = "提醒|通知|告诉|叫|帮|给|把|请|检查|查|看|统计|记录|执行|运行|跑"
	// counters make the number before them a quantity.
	counters class = "个|台|份|件|篇|遍|次|号|条|项|张|位|名|种|轮|楼|分钟|小时|秒|%"
	// adjectives may name the days, as in "9am daily", or begin a prompt, as in "9am daily report".
	adjectives class = "daily|nightly|weekly|monthly|yearly|everyday|weekday|weekend|workday|sun|sat"
)

// Words that carry a schedule on in ways that no Rule can express.
const (
	roughly     class = "前|之前|以前|后|之后|以后|过后"
	thereabouts class = "多|内|之内|以内|过|一过|刚过|许|来钟|出头|左右|前后|二刻|两刻|起"
	minus       class = "差|past"
	// restricting words limit a rule even when the prompt follows with no break.
	restricting class = "除了|除去|不含|不包括|跳过|仅|仅限|仅在|只在|直到|持续|连续|共|一共|重复"
	// qualifying words change a rule by themselves.
	qualifying class = "隔周|隔天|单周|双周|工作时间|上班时间|every other|biweekly|fortnightly|ago|at half past|at quarter"
	negations  class = "别|不"
	limiting         = restricting + "|除|排除|限|从|自|到|截止|截止到|截至|" +
		"except|except on|except for|excluding|but not|not|only|until|till|through|starting|starting from|beginning|from|between|during|for"
	limited  class = "除外|以外|之外|外|不执行|不用|跳过|开始|起|为止|止|only|excepted"
	holidays class = "节假日|法定节假日|假期|假日|工作时间|上班时间|月底|年底|holidays|business hours|working hours"

	// binding words tie the rule to something, whatever follows them.
	binding class = "except|excluding|apart from|other than|but|until|till|before|after|prior to|or so|and again|" +
		"today|tonight|tomorrow|yesterday|overnight|the week after|a day|a week|a month"
	// An aside begins with a linking word, has padding, and names one of timeWords or a day or a time.
	linking class = "in|on|at|for|of|from|during|over|through|between|within|by|up to|max|unless|only|not|skip|skipping|starting|beginning|ending|" +
		"and|or|then|every|each|this|next|per|once|twice|repeat|repeating|从|自|到|一直到|截止|截至"
	padding class = "the|a|an|all|it's|it is|its|other|even|odd|alternate|first|second|third|fourth|last|coming|following|rest|end|start|half|" +
		"public|bank|business|working|work|office|" +
		"的|和|跟|及|、|在|于|每|每个|个|这|本|下|第|最后|半|整|初|底|份|内|里|外|前|后|之前|之后|以后|期间|开始|起|止|为止|" +
		"除|除了|除外|仅|仅限|限|只|非|不|也|都|别|用|包含|包括|遇|逢|最多|为期|坚持|持续|重复|执行|运行|跑|休息|暂停|停止|跳过|顺延|提前|过|差"
	timeWords class = holidays + "|minute|minutes|mins|hour|hours|day|days|nights|mornings|evenings|week|weeks|month|months|quarter|year|years|times|" +
		"holiday|spring|summer|autumn|winter|christmas|" +
		"秒|分|分钟|小时|天|日|号|周|星期|礼拜|月|季度|年|次|白天|农历|阴历|春节|国庆|元旦|过年|寒假|暑假"
	determiners class = "the|a|an|this|that|these|those|my|our|your|their|its|each|every|all|any|one|order|case"
)

// Words that say how often.
const (
	frequencies class = "hourly|daily|nightly|everyday|weekly|biweekly|bi-weekly|fortnightly|monthly|bimonthly|quarterly|yearly|annually|" +
		"recurring|repeating|repeatedly|天天|周周|月月|年年|按周|按月|按年|隔周|重复|循环|定期"
	cycles      class = "day|days|week|weeks|wk|fortnight|month|months|quarter|year|years|天|日|周|星期|礼拜|月|季度|年"
	punctuation class = ",|;|:|(|-|—|–|。|、"
	leadIns     class = "and|and then|then|repeat|repeats|repeated|and repeat|on a|以后|之后|然后"
	// routines make the word before them part of a name, as in "daily standup".
	routines class = "standup|stand-up|meeting|sync|report|reports|summary|digest|briefing|newsletter|stats|statistics|metrics|numbers|" +
		"plan|planning|retro|backup|backups|cleanup|reminder|notes|tasks|todo|news|sales|active"
)

// Words that name a time zone.
const (
	inZone   class = "in|in the|按|按照|以|tz=|cron_tz="
	zoneWord class = "时间|时区|time|timezone|time zone|standard time|daylight time"
	zones    class = "utc|gmt|pst|pdt|est|edt|cst|cdt|mst|mdt|cet|cest|eet|eest|bst|ist|jst|kst|sgt|hkt|msk|aest|aedt|nzst|nzdt|pt|et|" +
		"my time|our time|your time|local time|server time|my timezone|my time zone|central time|mountain time|us time|" +
		"europe/|america/|asia/|australia/|africa/|pacific/|us/|etc/|当地时间|本地时间|东八区|东九区|东七区|西八区|西五区|零时区"
	places class = "pacific|eastern|beijing|shanghai|china|hong kong|taipei|tokyo|japan|seoul|korea|singapore|india|dubai|sydney|" +
		"london|uk|berlin|germany|paris|moscow|us|usa|new york|nyc|california|san francisco|los angeles|seattle|" +
		"北京|上海|中国|香港|台北|东京|日本|首尔|韩国|新加坡|印度|迪拜|悉尼|澳洲|伦敦|英国|柏林|德国|巴黎|法国|欧洲|莫斯科|" +
		"美国|美东|美西|纽约|加州|旧金山|洛杉矶|西雅图|太平洋"
)

var chineseDigits = lexicon[int]{
	{"零|〇", 0}, {"一", 1}, {"二|两|俩", 2}, {"三|仨", 3}, {"四", 4}, {"五", 5}, {"六", 6}, {"七", 7}, {"八", 8}, {"九", 9},
}

var englishNumbers = lexicon[int]{
	{"one", 1}, {"two", 2}, {"three", 3}, {"four", 4}, {"five", 5}, {"six", 6}, {"seven", 7}, {"eight", 8}, {"nine", 9},
	{"ten", 10}, {"eleven", 11}, {"twelve", 12}, {"fifteen", 15}, {"twenty", 20}, {"thirty", 30}, {"forty", 40},
	{"fifty", 50}, {"sixty", 60}, {"ninety", 90},
}

// unevenUnit stands for the units whose length varies.
const unevenUnit = 28 * day

var units = lexicon[time.Duration]{
	{"秒|秒钟|s|sec|secs|second|seconds", time.Second},
	{"分|分钟|m|min|mins|minute|minutes", time.Minute},
	{"刻钟", 15 * time.Minute},
	{"小时|钟头|h|hr|hrs|hour|hours", time.Hour},
	{"天|日|d|day|days", day},
	{"周|星期|礼拜|w|wk|wks|week|weeks", week},
	{"月|年|季度|工作日|mo|month|months|y|year|years", unevenUnit},
}

var periods = lexicon[period]{
	{"凌晨", smallHours},
	{"早|早上|早晨|清晨|清早|一早|上午|morning|in the morning", morning},
	{"中午|正午", midday},
	{"下午|午后|傍晚|afternoon|in the afternoon", afternoon},
	{"晚|晚上|晚间|evening|in the evening", evening},
	{"夜|夜里|夜间|夜晚|深夜|半夜|午夜|night|at night", night},
}

var meridiems = lexicon[period]{{"am|a.m.|a.m", am}, {"pm|p.m.|p.m", pm}}

var namedTimes = lexicon[timeOfDay]{
	{"noon|midday|12 noon", timeOfDay{hour: 12, period: midday}},
	{"midnight|12 midnight", timeOfDay{hour: 12, period: night}},
}

var quarters = lexicon[int]{{"一刻|1刻|一刻钟", 15}, {"半|半钟", 30}, {"三刻|3刻|三刻钟", 45}}

// nearDays are days counted from today.
var nearDays = lexicon[int]{
	{"今天|今日|今儿|today", 0}, {"明天|明日|明儿|tomorrow|tmr|tmrw", 1},
	{"后天|day after tomorrow|the day after tomorrow", 2}, {"大后天", 3}, {"大大后天", 4},
}

// nearDayParts need a period after them: 今晚, 明早, this evening.
var nearDayParts = lexicon[int]{{"今|this", 0}, {"明", 1}}

// nearSpans count weeks or months from this one.
var nearSpans = lexicon[int]{{"这|这个|本|this", 0}, {"下|下个|下一个|next", 1}, {"下下|下下个", 2}}

var nearYears = lexicon[int]{{"今年", 0}, {"明年", 1}, {"后年", 2}}

var chineseWeekdays = lexicon[int]{{"日|天|七", 0}, {"一", 1}, {"二", 2}, {"三", 3}, {"四", 4}, {"五", 5}, {"六", 6}}

var englishWeekdays = lexicon[int]{
	{"sun|sunday", 0}, {"mon|monday", 1}, {"tue|tues|tuesday", 2}, {"wed|weds|wednesday", 3},
	{"thu|thur|thurs|thursday", 4}, {"fri|friday", 5}, {"sat|saturday", 6},
}

// recurringWeekdays repeat even without "every".
var recurringWeekdays = lexicon[set]{
	{"工作日|weekday|weekdays|workday|workdays|working day|working days|business day|business days", workdays},
	{"weekends|双休日", weekend},
	{"sundays", 1 << 0}, {"mondays", 1 << 1}, {"tuesdays", 1 << 2}, {"wednesdays", 1 << 3},
	{"thursdays", 1 << 4}, {"fridays", 1 << 5}, {"saturdays", 1 << 6},
}

var englishMonths = lexicon[int]{
	{"jan|january", 1}, {"feb|february", 2}, {"mar|march", 3}, {"apr|april", 4}, {"may", 5}, {"jun|june", 6},
	{"jul|july", 7}, {"aug|august", 8}, {"sep|sept|september", 9}, {"oct|october", 10}, {"nov|november", 11}, {"dec|december", 12},
}
