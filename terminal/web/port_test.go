package web

import (
	"context"
	"io"
	"log/slog"
	"net"
	"net/http"
	"strings"
	"testing"

	"botmux/store/config"
	"botmux/terminal/panetest"
)

func listen(t *testing.T, settings config.Web) (port *Port, number string) {
	settings.Host, settings.Port = "127.0.0.1", "0"
	port, err := Listen(t.Context(), settings, slog.New(slog.DiscardHandler))
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = port.Close() })
	_, number, _ = net.SplitHostPort(port.listener.Addr().String())
	return port, number
}

func TestLinksNameTheConfiguredAddress(t *testing.T) {
	for want, settings := range map[string]config.Web{
		"http://127.0.0.1:PORT":      {},
		"http://devbox.example:PORT": {ExternalHost: "devbox.example"},
		"http://[fd00::1]:80":        {ExternalHost: "fd00::1", ExternalPort: "80"},
		"https://example.com/botmux": {ExternalHost: "ignored", PublicURL: "https://example.com/botmux/"},
	} {
		if port, number := listen(t, settings); port.URL() != strings.Replace(want, "PORT", number, 1) {
			t.Errorf("got %s, want %s", port.URL(), want)
		}
	}
}

func TestLinksNameAnAddressThatAPhoneCanReachOrElseLoopback(t *testing.T) {
	useless := []address{
		{"lo", net.ParseIP("127.0.0.1")}, {"docker0", net.ParseIP("172.17.0.1")},
		{"en0", net.ParseIP("169.254.3.4")}, {"en0", net.ParseIP("fe80::1")},
	}
	if got := reachableAddress(useless); got != "127.0.0.1" {
		t.Errorf("got %s", got)
	}
	if got := reachableAddress(append(useless, address{"wlan0", net.ParseIP("192.168.1.7")})); got != "192.168.1.7" {
		t.Errorf("got %s", got)
	}
}

func TestBadSettingsNameTheirVariable(t *testing.T) {
	_, taken := listen(t, config.Web{})
	for want, settings := range map[string]config.Web{
		"is taken":                           {Port: taken},
		"BOTMUX_WEB_PROXY_BASE_PORT":         {Port: "99999"},
		"BOTMUX_PUBLIC_URL is":               {Port: "0", PublicURL: "example.com"},
		"WEB_TLS_KEY is not set":             {Port: "0", Cert: "cert.pem"},
		"WEB_TLS_CERT is not set":            {Port: "0", Key: "key.pem"},
		"check WEB_TLS_CERT and WEB_TLS_KEY": {Port: "0", Cert: "absent.pem", Key: "absent.pem"},
		"WEB_EXTERNAL_HOST is":               {Port: "0", ExternalHost: "http://example.com"},
	} {
		settings.Host = "127.0.0.1"
		if _, err := Listen(t.Context(), settings, slog.New(slog.DiscardHandler)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestProxyMayKeepOrStripItsPrefix(t *testing.T) {
	port, number := listen(t, config.Web{PublicURL: "https://example.com/botmux"})
	ctx, stop := context.WithCancel(t.Context())
	served := make(chan error)
	go func() {
		served <- port.Serve(ctx, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) { _, _ = io.WriteString(w, r.URL.Path) }))
	}()
	for _, path := range []string{"/s/a", "/botmux/s/a"} {
		response, err := http.Get("http://127.0.0.1:" + number + path)
		if err != nil {
			t.Fatal(err)
		}
		if seen, _ := io.ReadAll(response.Body); string(seen) != "/s/a" {
			t.Errorf("%s was served as %s", path, seen)
		}
	}
	stop()
	if err := <-served; err != nil {
		t.Error(err)
	}
}

func TestThePortIsOnLoopbackUnlessItsOwnerChoseOtherwise(t *testing.T) {
	for variable, want := range map[string]string{
		"=": "127.0.0.1", "BOTMUX_PUBLIC_URL=https://example.com": "127.0.0.1", "WEB_EXTERNAL_PORT=80": "127.0.0.1",
		"WEB_EXTERNAL_HOST=localhost": "127.0.0.1", "WEB_EXTERNAL_HOST=[::1]": "::1",
		"WEB_EXTERNAL_HOST=devbox": "0.0.0.0", "WEB_HOST=0.0.0.0": "0.0.0.0",
	} {
		name, value, _ := strings.Cut(variable, "=")
		if got := (config.Home{Dir: t.TempDir(), DotEnv: map[string]string{name: value}}).Web(); got.Host != want || got.Cert != "" {
			t.Errorf("with %s: %+v, want %s", variable, got, want)
		}
	}
}

func TestServeOpensThePortItselfWhenItIsNotOpen(t *testing.T) {
	port, _ := listen(t, config.Web{})
	if err := port.Close(); err != nil {
		t.Fatal(err)
	}
	go func() { _ = port.Serve(t.Context(), http.NotFoundHandler()) }()
	panetest.Eventually(t, func() string {
		response, err := http.Get(port.URL())
		if err != nil {
			return err.Error()
		}
		_ = response.Body.Close()
		return ""
	})
}
