package sim

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"time"
)

const registrationLifetime = 10 * time.Minute

// registration is one QR code.
type registration struct {
	deviceCode string
	userCode   string
	told       bool // that the tenant is on Lark
	expires    time.Time
	scan       *Scan
	app        *App
}

// Scan is how a person answers a QR code.
type Scan struct {
	By         *Account
	Error      string   // answer polls with this instead: access_denied, or slow_down (once)
	Lark       bool     // the tenant is on Lark, so that the client must poll again there
	NoUserInfo bool     // do not tell who scanned
	Withhold   []string // add-on scopes that are not granted
}

type onLark struct{}

// LarkAccounts returns Lark's accounts host. No registration begins there, and
// from now on only it hands out an app of a tenant on Lark.
func (s *Server) LarkAccounts() http.Handler {
	defer s.edit()()
	s.larkAccounts = true
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		s.ServeHTTP(w, r.WithContext(context.WithValue(r.Context(), onLark{}, true)))
	})
}

func (s *Server) register(r *request) (any, *Error) {
	atLark := r.Context().Value(onLark{}) != nil
	switch action := r.FormValue("action"); action {
	case "begin":
		reg := &registration{deviceCode: newID(""), userCode: newID(""), expires: s.now().Add(registrationLifetime)}
		if !atLark { // a code from there looks right, and no page knows it
			s.registrations = append(s.registrations, reg)
		}
		return bare{
			"device_code": reg.deviceCode, "user_code": reg.userCode, "interval": 1, "expires_in": registrationLifetime.Seconds(),
			"verification_uri_complete": "http://" + r.Host + "/page/launcher?user_code=" + reg.userCode,
		}, nil
	case "poll":
		return s.poll(s.registration(r.FormValue("device_code")), atLark), nil
	default:
		return nil, s.mistake("registration action %q", action)
	}
}

func (s *Server) registration(code string) *registration {
	for _, reg := range s.registrations {
		if (reg.deviceCode == code || reg.userCode == code) && s.now().Before(reg.expires) {
			return reg
		}
	}
	return nil
}

func (s *Server) poll(reg *registration, atLark bool) bare {
	switch {
	case reg == nil:
		return bare{"error": "expired_token"}
	case reg.scan == nil:
		return bare{"error": "authorization_pending"}
	case reg.scan.Error == "slow_down":
		reg.scan = nil
		return bare{"error": "slow_down"}
	case reg.scan.Error != "":
		return bare{"error": reg.scan.Error}
	case reg.scan.Lark && !atLark && (s.larkAccounts || !reg.told):
		reg.told = true
		return bare{"error": "authorization_pending", "user_info": object{"tenant_brand": "lark"}}
	}
	answer := bare{"client_id": reg.app.AppID, "client_secret": reg.app.Secret}
	if !reg.scan.NoUserInfo {
		info := object{"open_id": reg.scan.By.OpenID(reg.app), "tenant_brand": "feishu"}
		if reg.scan.Lark {
			info["tenant_brand"] = "lark"
		}
		answer["user_info"] = info
	}
	return answer
}

// ScanQR answers the QR code that holds link, and returns the app that it made
// or updated: the template with the link's add-ons. After an Error there is none.
func (s *Server) ScanQR(link string, scan Scan) (*App, error) {
	parsed, err := url.Parse(link)
	if err != nil {
		return nil, err
	}
	query := parsed.Query()
	scopes, events, err := decodeAddons(query.Get("addons"))
	if err != nil {
		return nil, fmt.Errorf("the link's add-ons: %w", err)
	}
	defer s.edit()()
	reg := s.registration(query.Get("user_code"))
	if reg == nil {
		return nil, fmt.Errorf("no open registration has the link %s", link)
	}
	if scan.Lark && parsed.Path != "/page/cli" {
		return nil, fmt.Errorf("the Lark app shows \"Link expired\" for %s", parsed.Path)
	}
	if reg.scan = &scan; scan.Error == "" {
		if reg.app = s.apps[query.Get("clientID")]; reg.app == nil {
			reg.app = s.addTemplateApp(cmp.Or(query.Get("name"), "Agent"))
		}
		scopes = slices.DeleteFunc(scopes, func(scope string) bool { return slices.Contains(scan.Withhold, scope) })
		reg.app.scopes, reg.app.events = union(reg.app.scopes, scopes), union(reg.app.events, events)
	}
	return reg.app, nil
}

func decodeAddons(encoded string) (scopes, events []string, err error) {
	if encoded == "" {
		return nil, nil, nil
	}
	packed, err := base64.RawURLEncoding.DecodeString(encoded)
	if err != nil {
		return nil, nil, err
	}
	reader, err := gzip.NewReader(bytes.NewReader(packed))
	if err != nil {
		return nil, nil, err
	}
	var addons struct {
		Scopes struct{ Tenant []string }
		Events struct{ Items struct{ Tenant []string } }
	}
	err = json.NewDecoder(reader).Decode(&addons)
	return addons.Scopes.Tenant, addons.Events.Items.Tenant, err
}
