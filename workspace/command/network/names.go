package network

import (
	"net/netip"
	"os"
	"path"
	"slices"
	"strings"
	"sync"

	"golang.org/x/net/dns/dnsmessage"
)

// standIns are addresses that are set aside for benchmarks, and so lead nowhere.
var standIns = netip.MustParsePrefix("198.18.0.0/15")

// Names answers the DNS queries of a session's commands. It asks no server, since a query
// alone can carry data away. Each name gets a stand-in address, by which the [Gate] knows
// which host a connection is for. The zero value is ready for use.
type Names struct {
	namesMu   sync.Mutex // guards all of it
	addresses map[string]netip.Addr
	hosts     map[netip.Addr]string
	last      netip.Addr
}

// Answer returns the reply to a DNS query.
func (n *Names) Answer(query []byte) []byte {
	var parser dnsmessage.Parser
	header, err := parser.Start(query)
	if err != nil {
		return nil
	}
	question, err := parser.Question()
	if err != nil {
		return nil
	}
	reply := dnsmessage.Message{
		Header:    dnsmessage.Header{ID: header.ID, Response: true, RecursionDesired: header.RecursionDesired, RecursionAvailable: true},
		Questions: []dnsmessage.Question{question},
	}
	address, exists := n.addressOf(strings.ToLower(strings.TrimSuffix(question.Name.String(), ".")))
	if !exists {
		reply.RCode = dnsmessage.RCodeNameError
	} else if question.Type == dnsmessage.TypeA {
		reply.Answers = []dnsmessage.Resource{{
			Header: dnsmessage.ResourceHeader{Name: question.Name, Class: dnsmessage.ClassINET, TTL: 60},
			Body:   &dnsmessage.AResource{A: address.As4()},
		}}
	}
	packed, _ := reply.Pack()
	return packed
}

func (n *Names) addressOf(host string) (netip.Addr, bool) {
	switch ending := path.Ext("." + host); {
	case isThisMachine(host):
		return netip.AddrFrom4([4]byte{127, 0, 0, 1}), true
	case slices.Contains([]string{".invalid", ".arpa"}, ending), !isHostName(host):
		return netip.Addr{}, false // tests count on that
	}
	n.namesMu.Lock()
	defer n.namesMu.Unlock()
	if n.addresses == nil {
		n.addresses = map[string]netip.Addr{}
		n.hosts = map[netip.Addr]string{}
		n.last = standIns.Addr()
	}
	if address, known := n.addresses[host]; known {
		return address, true
	}
	if !standIns.Contains(n.last.Next()) {
		return netip.Addr{}, false
	}
	n.last = n.last.Next()
	n.addresses[host] = n.last
	n.hosts[n.last] = host
	return n.last, true
}

func isThisMachine(host string) bool {
	own, _ := os.Hostname()
	return path.Ext("."+host) == ".localhost" || strings.EqualFold(host, own)
}

// hostAt returns the name that an address stands in for, or "".
func (n *Names) hostAt(address netip.Addr) string {
	n.namesMu.Lock()
	defer n.namesMu.Unlock()
	return n.hosts[address]
}
