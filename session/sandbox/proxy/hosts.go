package proxy

import (
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"

	"botmux/assets/texts"
)

// target is where a request is to go.
type target struct {
	host string // a name in lower case, or an address
	port uint16
}

func (t target) String() string { return net.JoinHostPort(t.host, strconv.Itoa(int(t.port))) }

// parseTarget accepts only what every resolver and every reader of a card takes for the same host.
func parseTarget(host, port string) (target, bool) {
	number, err := strconv.ParseUint(port, 10, 16)
	t := target{strings.TrimSuffix(strings.ToLower(host), "."), uint16(number)}
	if err != nil || number == 0 {
		return t, false
	}
	if address, err := netip.ParseAddr(host); err == nil {
		t.host = address.Unmap().String()
		return t, address.Zone() == ""
	}
	labels := strings.Split(t.host, ".")
	odd := func(label string) bool {
		return label == "" || len(label) > 63 || strings.Trim(label, "abcdefghijklmnopqrstuvwxyz0123456789-_") != ""
	}
	// A name that ends in a number, such as 2130706433 or 0x7f.1, is an address to some resolvers.
	last := labels[len(labels)-1]
	_, notNumber := strconv.ParseUint(last, 0, 64)
	return t, len(t.host) <= 200 && !slices.ContainsFunc(labels, odd) && notNumber != nil && strings.Trim(last, "0123456789") != ""
}

// ValidTarget reports whether text is a host and port as the Proxy would ask about them.
func ValidTarget(text string) bool {
	host, port, _ := net.SplitHostPort(text)
	t, valid := parseTarget(host, port)
	return valid && t.String() == text
}

// rule is one entry of sandboxHosts.
type rule struct {
	name    string // with a dot in front, all that lies below it
	network netip.Prefix
	port    uint16 // 0 for any
}

// Hosts are the places that pass without a question.
type Hosts []rule

// ParseHosts reads names, wildcards, addresses and networks. All but a network may have a port, and loopback must.
func ParseHosts(entries []string) (hosts Hosts, err error) {
	for _, entry := range entries {
		r, valid := parseRule(entry)
		if !valid || r.local() && r.port == 0 {
			return nil, texts.SandboxBadHost.With(entry)
		}
		hosts = append(hosts, r)
	}
	return hosts, nil
}

func parseRule(entry string) (r rule, valid bool) {
	if network, err := netip.ParsePrefix(entry); err == nil {
		return rule{network: network.Masked()}, true
	}
	host, port, noPort := net.SplitHostPort(entry)
	if noPort != nil {
		host, port = entry, "1"
	}
	host, wild := strings.CutPrefix(host, "*.")
	t, valid := parseTarget(host, port)
	if noPort == nil {
		r.port = t.port
	}
	if address, err := netip.ParseAddr(t.host); err == nil {
		r.network = netip.PrefixFrom(address, address.BitLen())
		return r, valid && !wild
	}
	if r.name = t.host; wild {
		r.name = "." + t.host
	}
	return r, valid
}

func (r rule) local() bool {
	return r.name == "localhost" || r.network.Addr().IsLoopback() || r.network.Addr().IsUnspecified()
}

// LocalPorts are the ports that are named on this machine's loopback.
func (h Hosts) LocalPorts() (ports []int) {
	for _, r := range h {
		if r.local() && !slices.Contains(ports, int(r.port)) {
			ports = append(ports, int(r.port))
		}
	}
	return ports
}

func (h Hosts) haveName(t target) bool {
	return slices.ContainsFunc(h, func(r rule) bool {
		return (r.port == 0 || r.port == t.port) && (r.name == t.host || strings.HasPrefix(r.name, ".") && strings.HasSuffix(t.host, r.name))
	})
}

func (h Hosts) haveAddress(address netip.Addr, port uint16) bool {
	return slices.ContainsFunc(h, func(r rule) bool {
		loopback := r.name == "localhost" && (address == netip.IPv6Loopback() || address == netip.AddrFrom4([4]byte{127, 0, 0, 1}))
		return (r.port == 0 || r.port == port) && (loopback || r.network.Contains(address))
	})
}

// inward reports whether an address is this machine's, or is not on the internet.
func inward(address netip.Addr) bool {
	if !address.IsGlobalUnicast() || address.IsPrivate() {
		return true
	}
	// This network, carriers' and clouds' own, reserved, and IPv6's ways to spell an IPv4 address.
	// 198.18.0.0/15 is not among them: a VPN that works by fake addresses gives one to every name.
	for _, network := range []string{"0.0.0.0/8", "100.64.0.0/10", "192.0.0.0/24", "168.63.129.16/32", "240.0.0.0/4", "::/96", "64:ff9b:1::/48", "2002::/16", "fec0::/10"} {
		if netip.MustParsePrefix(network).Contains(address) {
			return true
		}
	}
	if netip.MustParsePrefix("64:ff9b::/96").Contains(address) {
		return inward(netip.AddrFrom4([4]byte(address.AsSlice()[12:])))
	}
	own, _ := net.InterfaceAddrs()
	return slices.ContainsFunc(own, func(a net.Addr) bool {
		network, is := a.(*net.IPNet)
		return is && network.IP.Equal(address.AsSlice())
	})
}
