package proxy

import (
	"context"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"testing"
	"time"
)

func TestAResponseMayBeginBeforeItsRequestHasEnded(t *testing.T) {
	echo := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		stream := http.NewResponseController(w)
		_ = stream.EnableFullDuplex()
		_ = stream.Flush()
		_, _ = io.Copy(w, r.Body)
	}))
	defer echo.Close()
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		streamThrough(w, r, echo.Client().Transport, func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme, r.Out.URL.Host = "http", echo.Listener.Addr().String()
		})
	}))
	defer front.Close()

	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Second)
	defer cancel()
	body, rest := io.Pipe()
	context.AfterFunc(ctx, func() { _ = rest.Close() })
	request, _ := http.NewRequestWithContext(ctx, http.MethodPost, front.URL, body)
	response, err := front.Client().Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	_, _ = io.WriteString(rest, "late")
	_ = rest.Close()
	if got, err := io.ReadAll(response.Body); string(got) != "late" || err != nil {
		t.Errorf("got %q and %v", got, err)
	}
}
