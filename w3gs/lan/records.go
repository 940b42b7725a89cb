package lan

import (
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"net/netip"
	"strconv"
	"strings"

	"github.com/miekg/dns"
	"google.golang.org/protobuf/encoding/protowire"

	"wisp/w3gs/wire"
)

const (
	service        = "_blizzard._udp.local."
	typeGameRecord = 66
	cacheFlush     = 1 << 15 // in a record's class: it replaces older ones of its name
	// A real host gives most records 75 minutes, for which a crashed bot's lobby would stay listed.
	recordSeconds = 120
)

// subtype is the name that clients of l's version ask for.
func (l listing) subtype() string {
	product := "w3xp"
	if l.Version.ReignOfChaos {
		product = "war3"
	}
	return fmt.Sprintf("_%s%x._sub.%s", product, l.Version.Number(), service)
}

// instance names l among all games on the network. The list shows the name in the game record.
func (l listing) instance(host string) string {
	return fmt.Sprintf("%s-%d.%s", host, l.HostCounter, service)
}

func (l listing) pointers(host string, seconds uint32) []dns.RR {
	var records []dns.RR
	for _, name := range []string{l.subtype(), service} {
		header := dns.RR_Header{Name: name, Rrtype: dns.TypePTR, Class: dns.ClassINET, Ttl: seconds}
		records = append(records, &dns.PTR{Hdr: header, Ptr: l.instance(host)})
	}
	return records
}

func response(records []dns.RR) *dns.Msg {
	return &dns.Msg{MsgHdr: dns.MsgHdr{Response: true, Authoritative: true}, Compress: true, Answer: records}
}

func (l listing) goodbye(host string) *dns.Msg { return response(l.pointers(host, 0)) }

// announcement holds every record of l, so it also answers any question about it.
func (l listing) announcement(host string, addr netip.Addr) *dns.Msg {
	unique := func(name string, kind uint16) dns.RR_Header {
		return dns.RR_Header{Name: name, Rrtype: kind, Class: dns.ClassINET | cacheFlush, Ttl: recordSeconds}
	}
	instance, target := l.instance(host), host+".local."
	return response(append(l.pointers(host, recordSeconds),
		&dns.TXT{Hdr: unique(instance, dns.TypeTXT), Txt: []string{""}},
		&dns.RFC3597{Hdr: unique(instance, typeGameRecord), Rdata: hex.EncodeToString(l.gameRecord(l.Version.Slots()))},
		&dns.SRV{Hdr: unique(instance, dns.TypeSRV), Port: l.Port, Target: target},
		&dns.A{Hdr: unique(target, dns.TypeA), A: addr.AsSlice()},
	))
}

// answers tells whether l's announcement answers q.
func (l listing) answers(host string, q dns.Question) bool {
	name := strings.ToLower(q.Name)
	return name == l.subtype() || name == service || name == l.instance(host) || name == host+".local."
}

// gameRecord is protobuf: 1 name, 2 revision, 3 repeated {1 key, 2 value}.
func (l listing) gameRecord(slots int) []byte {
	data := wire.AppendText(wire.AppendUint32(nil, uint32(l.Type)), l.Stat.Encode())
	data = wire.AppendUint16(wire.AppendText(wire.AppendUint32(data, uint32(slots)), l.Name, ""), l.Port)
	record := appendField(nil, 1, l.Name)
	record = protowire.AppendVarint(protowire.AppendTag(record, 2, protowire.VarintType), l.revision)
	for _, entry := range [][2]string{
		{"game_secret", fmt.Sprint(l.EntryKey)},
		{"_type", "1"},
		{"_subtype", "0"},
		{"game_id", fmt.Sprint(l.HostCounter)},
		{"_name", l.Name},
		{"players_max", strconv.Itoa(l.Seats)},
		{"_flags", "0"},
		{"players_num", strconv.Itoa(l.Players)},
		{"game_create_time", fmt.Sprint(l.created.Unix())},
		{"game_data", base64.StdEncoding.EncodeToString(data)},
	} {
		record = appendField(record, 3, string(appendField(appendField(nil, 1, entry[0]), 2, entry[1])))
	}
	return record
}

func appendField(b []byte, number protowire.Number, value string) []byte {
	return protowire.AppendString(protowire.AppendTag(b, number, protowire.BytesType), value)
}
