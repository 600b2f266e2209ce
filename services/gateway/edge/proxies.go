package edge

import (
	"fmt"
	"net/http"
	"net/netip"
	"slices"
	"strings"
)

// Proxies are the networks whose X-Forwarded-For is believed.
type Proxies []netip.Prefix

// UnmarshalText reads addresses and networks, with commas or spaces between them.
func (p *Proxies) UnmarshalText(text []byte) error {
	for word := range strings.FieldsSeq(strings.ReplaceAll(string(text), ",", " ")) {
		network, err := netip.ParsePrefix(word)
		if address, notOne := netip.ParseAddr(word); notOne == nil {
			network, err = address.Unmap().Prefix(address.Unmap().BitLen())
		}
		switch {
		case err != nil || network.Addr().Is4In6():
			return fmt.Errorf("expected addresses or networks, such as 10.0.0.0/8,192.0.2.7, and not %q", word)
		case network.Bits() == 0:
			return fmt.Errorf("%s would let anyone choose their own address; give the network of the proxies alone", word)
		}
		*p = append(*p, network)
	}
	return nil
}

func (p Proxies) include(address netip.Addr) bool {
	return slices.ContainsFunc(p, func(network netip.Prefix) bool { return network.Contains(address) })
}

// forwarded puts the client's address in the place of a proxy's, for the limits and the audit trail alike.
func (p Proxies) forwarded(next http.Handler) http.Handler {
	if len(p) == 0 {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if peer := parseAddress(r.RemoteAddr); p.include(peer) {
			r = r.WithContext(r.Context()) // A handler may change only a copy.
			r.RemoteAddr = p.client(peer, strings.Join(r.Header.Values("X-Forwarded-For"), ",")).String()
		}
		next.ServeHTTP(w, r)
	})
}

// client reads from the right, where each proxy adds its own peer. What is left of the first stranger is that stranger's word.
func (p Proxies) client(peer netip.Addr, forwardedFor string) netip.Addr {
	for p.include(peer) {
		comma := strings.LastIndexByte(forwardedFor, ',')
		before := parseAddress(strings.TrimSpace(forwardedFor[comma+1:]))
		if !before.IsValid() {
			break
		}
		peer, forwardedFor = before, forwardedFor[:max(comma, 0)]
	}
	return peer
}

// parseAddress takes one with or without a port. It returns the zero address for anything else.
func parseAddress(text string) netip.Addr {
	address, _ := netip.ParseAddr(strings.Trim(text, "[]"))
	if withPort, err := netip.ParseAddrPort(text); err == nil {
		address = withPort.Addr()
	}
	return address.Unmap().WithZone("")
}
