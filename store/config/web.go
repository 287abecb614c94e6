package config

import (
	"cmp"
	"net"
)

// Web is where the terminals and the dashboard are served, and how links name them.
type Web struct {
	Host, Port                 string // to listen on
	ExternalHost, ExternalPort string // for links; empty if not set
	PublicURL                  string // of a reverse proxy; replaces both
}

// Address is the one to listen on.
func (w Web) Address() string { return net.JoinHostPort(w.Host, w.Port) }

// Web reads the variables of the web port.
func (h Home) Web() Web {
	return Web{
		Host:         cmp.Or(h.Getenv("WEB_HOST"), "0.0.0.0"),
		Port:         cmp.Or(h.Getenv("BOTMUX_WEB_PROXY_BASE_PORT"), "8800"),
		ExternalHost: h.Getenv("WEB_EXTERNAL_HOST"),
		ExternalPort: h.Getenv("WEB_EXTERNAL_PORT"),
		PublicURL:    h.Getenv("BOTMUX_PUBLIC_URL"),
	}
}
