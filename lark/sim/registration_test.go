package sim_test

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/larksuite/oapi-sdk-go/v3/scene/registration"

	"botmux/lark/sim"
)

func (w world) register(t *testing.T, onLink func(string)) (*registration.RegisterAppResult, error) {
	t.Helper()
	return registration.RegisterApp(t.Context(), &registration.Options{
		Domain: w.URL, LarkDomain: w.URL,
		Addons:   &registration.AppAddons{Scopes: registration.AppAddonsScopes{Tenant: []string{sim.ScopeGroupAll, sim.ScopeUserIDs}}},
		OnQRCode: func(qr *registration.QRCodeInfo) { onLink(qr.URL) },
	})
}

func TestAScanMakesAnAppWithTheGrantedAddOns(t *testing.T) {
	w := newWorld(t)
	result, err := w.register(t, func(link string) {
		_, err := w.ScanQR(link, sim.Scan{By: w.ann, Lark: true})
		equal(t, "the SDK's link opens in Lark", err == nil, false)
		app, err := w.ScanQR(strings.Replace(link, "/launcher", "/cli", 1), sim.Scan{By: w.ann, Lark: true, Withhold: []string{sim.ScopeGroupAll}})
		must(t, err)
		w.bot.App = app
	})
	must(t, err)
	equal(t, "credentials", result.ClientID+result.ClientSecret, w.bot.AppID+w.bot.Secret)
	equal(t, "scanner", *result.UserInfo, registration.UserInfo{OpenID: w.ann.OpenID(w.bot.App), TenantBrand: "lark"})
	scopes := string(w.bot.renewed().call("GET", "/application/v6/applications/"+w.bot.AppID+"?lang=zh_cn", nil).Data)
	equal(t, "granted add-on", strings.Contains(scopes, `"`+sim.ScopeUserIDs+`"`), true)
	equal(t, "withheld add-on", strings.Contains(scopes, `"`+sim.ScopeGroupAll+`"`), false)
}

func TestARegistrationCanBeDeniedOrExpire(t *testing.T) {
	w := newWorld(t)
	_, err := w.register(t, func(link string) {
		_, err := w.ScanQR(link, sim.Scan{Error: "access_denied"})
		must(t, err)
	})
	if _, ok := errors.AsType[*registration.AccessDeniedError](err); !ok {
		t.Errorf("denied: %v", err)
	}
	_, err = w.register(t, func(string) { w.Advance(11 * time.Minute) })
	if _, ok := errors.AsType[*registration.ExpiredError](err); !ok {
		t.Errorf("expired: %v", err)
	}
}
