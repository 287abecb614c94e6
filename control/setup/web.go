package setup

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
)

// The answers about who can reach the web port.
const (
	WebTailscale = "tailscale"
	WebLocal     = "local"
	WebLAN       = "lan"
)

// WebHost returns the address to listen on for an answer, or "" for none.
func WebHost(answer string) (string, error) {
	host := map[string]string{WebLocal: "127.0.0.1", WebLAN: "0.0.0.0", WebTailscale: TailscaleAddress()}[answer]
	if host == "" && answer == WebTailscale {
		return "", errors.New("this machine has no Tailscale address; run `tailscale up` first, or choose --web local")
	}
	return host, nil
}

// TailscaleAddress returns this machine's IPv4 address in its tailnet, or "".
func TailscaleAddress() string {
	interfaces, _ := net.Interfaces() // without them there is nothing to offer
	for _, device := range interfaces {
		assigned, _ := device.Addrs()
		var addresses []netip.Addr
		for _, one := range assigned {
			if prefix, err := netip.ParsePrefix(one.String()); err == nil {
				addresses = append(addresses, prefix.Addr())
			}
		}
		if found := tailscaleOf(device.Name, addresses); found != "" {
			return found
		}
	}
	return ""
}

// tailscaleOf needs more than the IPv4 range, which carriers, clouds and other VPNs use too:
// the interface's name or, as on macOS, an address in Tailscale's own IPv6 range.
func tailscaleOf(device string, addresses []netip.Addr) string {
	i := slices.IndexFunc(addresses, netip.MustParsePrefix("100.64.0.0/10").Contains)
	if i < 0 || !strings.HasPrefix(device, "tailscale") && !slices.ContainsFunc(addresses, netip.MustParsePrefix("fd7a:115c:a1e0::/48").Contains) {
		return ""
	}
	return addresses[i].String()
}
