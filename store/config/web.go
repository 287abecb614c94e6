package config

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// Web is where the terminals and the dashboard are served, and how links name them.
type Web struct {
	Host, Port                 string // to listen on
	ExternalHost, ExternalPort string // for links; empty if not set
	PublicURL                  string // of a reverse proxy; replaces both
	Cert, Key                  string // the paths of PEM files; empty for plain HTTP
}

// Address is the one to listen on.
func (w Web) Address() string { return net.JoinHostPort(w.Host, w.Port) }

// Web reads the variables of the web port.
func (h Home) Web() Web {
	// A write link is a shell, so the port stays on this machine until its owner names an address for others.
	host, external := "127.0.0.1", strings.Trim(h.Getenv("WEB_EXTERNAL_HOST"), "[]")
	if net.ParseIP(external).IsLoopback() {
		host = external
	} else if external != "" && !strings.EqualFold(external, "localhost") {
		host = "0.0.0.0"
	}
	return Web{
		Host:         cmp.Or(h.Getenv("WEB_HOST"), host),
		Port:         cmp.Or(h.Getenv("BOTMUX_WEB_PROXY_BASE_PORT"), "8800"),
		ExternalHost: h.Getenv("WEB_EXTERNAL_HOST"),
		ExternalPort: h.Getenv("WEB_EXTERNAL_PORT"),
		PublicURL:    h.Getenv("BOTMUX_PUBLIC_URL"),
		Cert:         h.ReadPath(h.Getenv("WEB_TLS_CERT"), h.Dir),
		Key:          h.ReadPath(h.Getenv("WEB_TLS_KEY"), h.Dir),
	}
}

// Webhooks reads the variables of the webhooks' own port. Its Port is empty if they have none, and share the web port.
func (h Home) Webhooks() (Web, error) {
	own := Web{PublicURL: h.Getenv("BOTMUX_WEBHOOK_URL")}
	listen := strings.TrimSpace(strings.ReplaceAll(h.Getenv("BOTMUX_WEBHOOK_LISTEN"), "：", ":"))
	if public, err := url.Parse(own.PublicURL); own.PublicURL != "" &&
		(err != nil || public.Scheme != "http" && public.Scheme != "https" || public.Host == "" || public.RawQuery+public.Fragment != "") {
		return own, fmt.Errorf("BOTMUX_WEBHOOK_URL is %q, but must look like https://hooks.example.com", own.PublicURL)
	}
	if listen == "" {
		return own, nil
	}
	if !strings.Contains(listen, ":") {
		listen = "127.0.0.1:" + listen
	}
	host, port, err := net.SplitHostPort(listen)
	if _, notPort := strconv.ParseUint(port, 10, 16); err != nil || notPort != nil {
		return own, fmt.Errorf("BOTMUX_WEBHOOK_LISTEN is %q, but must look like 0.0.0.0:7891", h.Getenv("BOTMUX_WEBHOOK_LISTEN"))
	}
	shared := h.Web()
	own.Host, own.Port, own.Cert, own.Key = cmp.Or(host, "0.0.0.0"), port, shared.Cert, shared.Key
	return own, nil
}
