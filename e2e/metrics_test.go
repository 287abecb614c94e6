package e2e

import (
	"io"
	"net/http"
	"strings"
	"testing"
)

func TestMetricsTimeEachMessageUntilItIsTypedAndAnswered(t *testing.T) {
	t.Parallel()
	w := newWorld(t).start()
	topic := w.open("[[say first]]")
	w.answer(topic, "first")
	w.reply(topic, "[[say second]]")
	w.answer(topic, "second")

	base, secret, _ := strings.Cut(strings.TrimSpace(w.botmux("dashboard")), "/?t=")
	request, err := http.NewRequestWithContext(t.Context(), http.MethodGet, base+"/metrics", nil)
	must(t, err)
	request.Header.Set("Authorization", "Bearer "+secret)
	response, err := http.DefaultClient.Do(request)
	must(t, err)
	defer func() { _ = response.Body.Close() }()
	body, err := io.ReadAll(response.Body)
	must(t, err)
	for _, name := range []string{"botmux_turn_typed_seconds", "botmux_turn_answered_seconds"} {
		for _, line := range []string{name + "_count 2", name + `_bucket{le="3600"} 2`} {
			if !strings.Contains(string(body), "\n"+line+"\n") {
				t.Errorf("no line %s in\n%s", line, body)
			}
		}
	}
}
