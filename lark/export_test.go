package lark

import (
	"crypto/tls"
	"net/http"
)

// Trust has c accept a test server's certificate.
func (c *Client) Trust(config *tls.Config) {
	transport := c.http.Transport.(*http.Transport)
	transport.TLSClientConfig, transport.ForceAttemptHTTP2 = config, true
}
