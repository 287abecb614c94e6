package texts

// The demo's groups.
var (
	DemoTopicGroup = Text{"研发话题群", "Engineering"}
	DemoGroup      = Text{"值班群", "On call"}
)
