package adapters

import (
	"regexp"
	"strconv"
	"sync"

	"botmux/bridge"
)

var attemptWords = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`(\d+)/(\d+)`) })

// Attempts reads the first "2/10" in a CLI's words about a retry.
func Attempts(words string) (retry bridge.Retry) {
	if numbers := attemptWords().FindStringSubmatch(words); numbers != nil {
		retry.Attempt, _ = strconv.Atoi(numbers[1])
		retry.Of, _ = strconv.Atoi(numbers[2])
	}
	return retry
}
