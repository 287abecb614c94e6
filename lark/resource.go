package lark

// Resource is an image or a file inside a message.
type Resource struct {
	Type ResourceType `json:"type"`
	Key  string       `json:"key"`
	Name string       `json:"name"` // the sender's choice: never a path
	// Message is set if the resource is inside a merged forward, to the message there that holds it.
	Message string `json:"messageId,omitempty"`
}

// ResourceType is how a Resource is downloaded. Audio and video are files.
type ResourceType string

// The types of Resource.
const (
	Image ResourceType = "image"
	File  ResourceType = "file"
)
