package wire

import (
	"encoding/binary"
	"net/netip"
	"strings"
)

// AppendUint16 appends v, low byte first.
func AppendUint16(b []byte, v uint16) []byte { return binary.LittleEndian.AppendUint16(b, v) }

// AppendUint32 appends each value, low byte first.
func AppendUint32(b []byte, values ...uint32) []byte {
	for _, v := range values {
		b = binary.LittleEndian.AppendUint32(b, v)
	}
	return b
}

// AppendText appends each string and a zero. A string is cut at a zero of its
// own, which would otherwise spill into the next field.
func AppendText(b []byte, texts ...string) []byte {
	for _, s := range texts {
		s, _, _ = strings.Cut(s, "\x00")
		b = append(append(b, s...), 0)
	}
	return b
}

// AppendAddr appends a 16-byte socket address, all zeros unless a is IPv4.
func AppendAddr(b []byte, a netip.AddrPort) []byte {
	var field [addrSize]byte
	if ip := a.Addr().Unmap(); ip.Is4() {
		field[0] = familyIPv4
		binary.BigEndian.PutUint16(field[2:], a.Port())
		*(*[4]byte)(field[4:]) = ip.As4()
	}
	return append(b, field[:]...)
}
