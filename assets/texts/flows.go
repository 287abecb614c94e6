package texts

// A run's progress and result.
var (
	WorkflowTitle = Text{Zh: "工作流 %s", En: "Workflow %s"}
)
