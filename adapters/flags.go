package adapters

import (
	"slices"
	"strings"
)

// Flags returns the arguments of argv that set one of the named flags, each of which takes a value.
func Flags(argv []string, names ...string) (found []string) {
	for i := 0; i < len(argv) && argv[i] != "--"; i++ {
		name, _, joined := strings.Cut(argv[i], "=")
		switch {
		case !slices.Contains(names, name):
		case joined:
			found = append(found, argv[i])
		case i+1 < len(argv):
			found = append(found, argv[i], argv[i+1])
			i++
		}
	}
	return found
}

// Switches returns the arguments of argv that are among names.
func Switches(argv []string, names ...string) []string {
	if end := slices.Index(argv, "--"); end >= 0 {
		argv = argv[:end]
	}
	return slices.DeleteFunc(slices.Clone(argv), func(arg string) bool { return !slices.Contains(names, arg) })
}
