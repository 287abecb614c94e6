package git

import (
	"context"
	"strings"
)

// Project returns the repository's name at its remote, such as "acme/api". It is empty if the remote is on this machine, or there is none.
func (r Repo) Project(ctx context.Context) (string, error) {
	j := &job{Repo: r, ctx: ctx}
	address, _ := j.addresses()
	if match := hosted.FindStringSubmatch(address); match != nil && !strings.HasPrefix(address, "file:") {
		return match[5], j.err
	}
	return "", j.err
}
