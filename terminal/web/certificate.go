package web

import (
	"crypto/tls"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"strings"
	"sync/atomic"

	"botmux/store/config"
)

// A certificate follows its two files. They are read at each handshake, which is
// cheap beside the handshake, and notices every way of replacing them.
type certificate struct {
	certFile, keyFile string
	log               *slog.Logger
	current           atomic.Pointer[tls.Certificate]
	failing           atomic.Bool
}

// loadCertificate returns nil if the settings name none.
func loadCertificate(settings config.Web, log *slog.Logger) (*certificate, error) {
	switch {
	case settings.Cert == "" && settings.Key == "":
		return nil, nil
	case settings.Key == "":
		return nil, errors.New("WEB_TLS_KEY is not set, but WEB_TLS_CERT is; set both, or neither")
	case settings.Cert == "":
		return nil, errors.New("WEB_TLS_CERT is not set, but WEB_TLS_KEY is; set both, or neither")
	}
	c := &certificate{certFile: settings.Cert, keyFile: settings.Key, log: log}
	return c, c.read()
}

func (c *certificate) read() error {
	pair, err := tls.LoadX509KeyPair(c.certFile, c.keyFile)
	if err != nil {
		return fmt.Errorf("cannot use the certificate %s with the key %s; check WEB_TLS_CERT and WEB_TLS_KEY: %w", c.certFile, c.keyFile, err)
	}
	c.current.Store(&pair)
	return nil
}

// get keeps to the last good pair while a renewal has replaced only one file, or has gone wrong.
func (c *certificate) get(*tls.ClientHelloInfo) (*tls.Certificate, error) {
	if err := c.read(); !c.failing.Swap(err != nil) && err != nil {
		c.log.Warn("the web port keeps its earlier certificate", "error", err)
	}
	return c.current.Load(), nil
}

// nameFor returns a name of the certificate in place of an address that a browser would refuse it for.
func (c *certificate) nameFor(address string) string {
	leaf := c.current.Load().Leaf
	if leaf.VerifyHostname(address) == nil {
		return address
	}
	for _, name := range leaf.DNSNames {
		if !strings.Contains(name, "*") && (name == "localhost") == net.ParseIP(address).IsLoopback() {
			return name
		}
	}
	return address
}
