// Package skills holds the skills that teach an agent botmux's commands, for the CLIs that take them per launch.
package skills

import (
	"embed"
	"io/fs"
)

//go:embed */SKILL.md
var files embed.FS

// FS has one folder per skill, each with its SKILL.md.
func FS() fs.FS { return files }
