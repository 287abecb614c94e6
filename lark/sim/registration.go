package sim

import (
	"bytes"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"net/url"
	"slices"
	"time"
)

const registrationLifetime = 10 * time.Minute

// registration is one QR code.
type registration struct {
	deviceCode string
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

func (s *Server) register(r *request) (any, *Error) {
	switch action := r.FormValue("action"); action {
	case "begin":
		reg := &registration{deviceCode: newID(""), expires: s.now().Add(registrationLifetime)}
		s.registrations = append(s.registrations, reg)
		return bare{
			"device_code": reg.deviceCode, "interval": 1, "expires_in": registrationLifetime.Seconds(),
			"verification_uri_complete": "http://" + r.Host + "/page/launcher?user_code=" + reg.deviceCode,
		}, nil
	case "poll":
		return s.poll(s.registration(r.FormValue("device_code"))), nil
	default:
		return nil, s.mistake("registration action %q", action)
	}
}

func (s *Server) registration(deviceCode string) *registration {
	for _, reg := range s.registrations {
		if reg.deviceCode == deviceCode && s.now().Before(reg.expires) {
			return reg
		}
	}
	return nil
}

func (s *Server) poll(reg *registration) bare {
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
