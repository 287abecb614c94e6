package sandbox

import (
	"testing"

	"go.uber.org/goleak"

	"botmux/session/sessiontest"
)

func TestMain(m *testing.M) {
	sessiontest.Dispatch()
	goleak.VerifyTestMain(m)
}
