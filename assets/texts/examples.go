package texts

// exampleDescriptions are the descriptions in the built-in workflows, whose files hold only the English.
var exampleDescriptions = [...]Text{
	{Zh: "起草一份公告，批准后发到群里。", En: "Draft an announcement, and post it to the chat once a person has approved it."},
	{Zh: "起草公告", En: "Write the announcement"},
	{Zh: "发到群里", En: "Post it to the chat"},

	{
		Zh: "先改方案，通过后再动手，最后换一个 agent 评审结果。",
		En: "Rework a plan until a person accepts it, then carry it out and have a fresh agent review the result.",
	},
	{Zh: "制定方案", En: "Plan the change"},
	{Zh: "批准方案，或者写下意见后驳回", En: "Accept the plan, or reject it with a comment"},
	{Zh: "按方案实施", En: "Carry the plan out"},
	{Zh: "评审结果", En: "Review the result"},
}

// WorkflowDescription translates a description of a built-in workflow or its nodes, and leaves any other as it is.
func WorkflowDescription(written string) Text {
	for _, text := range exampleDescriptions {
		if text.En == written {
			return text
		}
	}
	return Verbatim(written)
}
