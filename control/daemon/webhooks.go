package daemon

import (
	"context"
	"fmt"
	"net/http"
	"strings"

	"botmux/terminal/web"
)

// webhookPort is where other systems reach the features. They can on the web port too, but
// a port of their own can be opened to the network without the terminals and the dashboard.
type webhookPort struct {
	own *web.Port // nil without BOTMUX_WEBHOOK_LISTEN
	url func() string
}

func (d *daemon) listenForWebhooks(ctx context.Context, shared *web.Port) (port webhookPort, err error) {
	settings, err := d.Home.Webhooks()
	switch {
	case err != nil:
		return port, err
	case settings.Port == "" && settings.PublicURL != "":
		return webhookPort{url: func() string { return strings.TrimRight(settings.PublicURL, "/") }}, nil
	case settings.Port == "":
		return webhookPort{url: shared.URL}, nil
	}
	own, err := web.Listen(ctx, settings, d.log)
	if err != nil { // its advice would be about the web port
		return port, fmt.Errorf("cannot listen for webhooks on %s: stop the program that uses that port, or change BOTMUX_WEBHOOK_LISTEN", settings.Address())
	}
	context.AfterFunc(ctx, func() { _ = own.Close() })
	return webhookPort{own, own.URL}, nil
}

// serve answers on the webhooks' own port, if there is one, until ctx ends.
func (p webhookPort) serve(ctx context.Context, handler http.Handler) error {
	if p.own == nil {
		<-ctx.Done()
		return nil
	}
	return p.own.Serve(ctx, handler)
}
