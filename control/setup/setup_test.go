package setup

import (
	"net/http"
	"net/http/httptest"
	"net/netip"
	"strings"
	"testing"

	"botmux/lark/sim"
	"botmux/lark/sim/simtest"
	"botmux/store/config"
)

func TestOnLarkAScanBeginsOnFeishuShowsLarksPageAndOutlastsTheNetwork(t *testing.T) {
	f := simtest.Start(t)
	ann, onLark := f.AddUser("Ann"), httptest.NewServer(f.LarkAccounts())
	defer onLark.Close()
	var app *sim.App
	got, err := accounts{f.URL, onLark.URL}.register(t.Context(), config.Bot{Brand: config.BrandLark}, func(link string) {
		var err error
		if app, err = f.ScanQR(link, sim.Scan{By: ann, Lark: true}); err != nil || !strings.HasPrefix(link, "https://open.larksuite.com/page/cli?") {
			t.Fatalf("%s: %v", link, err)
		}
		f.Inject(sim.Fault{API: sim.Register, LoseResponse: true, Times: 1})
		f.Inject(sim.Fault{API: sim.Register, Status: http.StatusBadGateway, Times: 1})
	})
	if want := (Registered{app.AppID, app.Secret, config.BrandLark, ann.OpenID(app)}); err != nil || got != want {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestOnlyTailscalesOwnAddressIsTakenForOne(t *testing.T) {
	for device, want := range map[string]string{
		"tailscale0 fe80::1 100.101.2.3":     "100.101.2.3",
		"utun4 100.70.0.9 fd7a:115c:a1e0::1": "100.70.0.9",
		"utun3 100.96.0.2":                   "",
		"eth0 100.100.1.1":                   "",
		"tailscale0 fe80::1":                 "",
	} {
		words := strings.Fields(device)
		var addresses []netip.Addr
		for _, word := range words[1:] {
			addresses = append(addresses, netip.MustParseAddr(word))
		}
		if got := tailscaleOf(words[0], addresses); got != want {
			t.Errorf("%s: %q, want %q", device, got, want)
		}
	}
}
