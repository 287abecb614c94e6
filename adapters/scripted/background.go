package scripted

import (
	"cmp"
	"fmt"
	"os/exec"
	"slices"

	"github.com/google/uuid"
)

// shells are the commands that were left running in the background.
type shells struct {
	running []object // as a Stop hook lists them
	ended   []string // the notifications that have yet to begin their turns
}

// start runs a command beside the turns. When it has ended, it calls wake, which must take the CLI's lock and then call ending.
func (s *shells) start(command, description string, wake func(ending func())) (result string) {
	id, cmd := uuid.NewString()[:8], exec.Command("/bin/sh", "-c", command)
	s.running = append(s.running, object{"id": id, "type": "shell", "description": description, "command": command})
	go func() {
		_ = cmd.Run() // its status is in the notification
		wake(func() {
			const notification = "<task-notification>\n<task-id>%s</task-id>\n<summary>Background command %q completed (exit code %d)</summary>\n</task-notification>"
			s.running = slices.DeleteFunc(s.running, func(task object) bool { return task["id"] == id })
			s.ended = append(s.ended, fmt.Sprintf(notification, id, cmp.Or(description, command), cmd.ProcessState.ExitCode()))
		})
	}()
	return "Command running in background with ID: " + id
}
