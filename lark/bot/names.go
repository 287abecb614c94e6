package bot

import (
	"os"

	"botmux/lark"
)

// NameOf returns a harmless file name for a resource that was downloaded into content.
func NameOf(resource lark.Resource, content *os.File) string {
	if resource.Type == lark.Image {
		return "image" + imageExtension(content)
	}
	return safeName(resource.Name)
}
