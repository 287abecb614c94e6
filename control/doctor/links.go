package doctor

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"net/url"
	"time"

	"botmux/assets/texts"
	"botmux/terminal/web"
)

const dialTimeout = 3 * time.Second

// links checks the address that the cards' links begin with.
func (d *Doctor) links(ctx context.Context) {
	const subject = "links"
	start := d.Status.WebURL
	if !d.Status.Running {
		port, err := web.Listen(ctx, d.Home.Web(), slog.New(slog.DiscardHandler))
		if err != nil {
			d.report(Problem, subject, "%v", err)
			return
		}
		defer func() { _ = port.Close() }()
		start = port.URL()
	}
	address, err := url.Parse(start)
	if err == nil {
		var conn net.Conn
		dialer := net.Dialer{Timeout: dialTimeout}
		if conn, err = dialer.DialContext(ctx, "tcp", net.JoinHostPort(address.Hostname(), cmp.Or(address.Port(), address.Scheme))); err == nil {
			_ = conn.Close()
		}
	}
	const settings = "WEB_HOST, WEB_EXTERNAL_HOST or BOTMUX_PUBLIC_URL"
	switch _, local := texts.LocalLinkNote(start); {
	case err != nil:
		d.report(Warning, subject, "%s does not answer from here (%v); check the firewall, or correct %s in %s", start, err, settings, d.Home.Path(".env"))
	case local:
		d.report(OK, subject, "%s opens only on this machine; for a phone, use /screen, or set %s in %s", start, settings, d.Home.Path(".env"))
	case address.Scheme == "http":
		d.report(OK, subject, "%s, in plain HTTP; for TLS, set WEB_TLS_CERT and WEB_TLS_KEY in %s", start, d.Home.Path(".env"))
	default:
		d.report(OK, subject, "%s", start)
	}
}
