package bncs

import (
	"encoding/binary"
	"slices"

	"wisp/w3gs"
	"wisp/w3gs/wire"
)

// Four-letter tags, as the numbers that travel.
const (
	PlatformWindows uint32 = 'I'<<24 | 'X'<<16 | '8'<<8 | '6'
	LanguageEnglish uint32 = 'e'<<24 | 'n'<<16 | 'U'<<8 | 'S'
)

// AuthInfo (0x50) says which game the client is.
type AuthInfo struct {
	Protocol    uint32
	Platform    uint32
	Product     w3gs.Product
	VersionByte uint32 // 26 for 1.26
	Language    uint32
	LocalIP     [4]byte
	ZoneBias    int32
	Locale      uint32
	LanguageID  uint32
	CountryCode string // PvPGN picks the language of its replies by this
	Country     string
}

// ID implements Packet.
func (AuthInfo) ID() byte { return 0x50 }

func (p AuthInfo) appendBody(b []byte) []byte {
	b = wire.AppendUint32(b, p.Protocol, p.Platform, uint32(p.Product), p.VersionByte, p.Language)
	b = wire.AppendUint32(append(b, p.LocalIP[:]...), uint32(p.ZoneBias), p.Locale, p.LanguageID)
	return wire.AppendText(b, p.CountryCode, p.Country)
}

func (AuthInfo) decode(r *wire.Reader) Packet {
	p := AuthInfo{Protocol: r.Uint32(), Platform: r.Uint32(), Product: w3gs.Product(r.Uint32()), VersionByte: r.Uint32(), Language: r.Uint32()}
	r.Fill(p.LocalIP[:])
	p.ZoneBias, p.Locale, p.LanguageID = int32(r.Uint32()), r.Uint32(), r.Uint32()
	p.CountryCode, p.Country = r.Text(), r.Text()
	return p
}

// AuthInfoReply (0x50) sets the version check.
type AuthInfoReply struct {
	LogonType   uint32 // 2 for Warcraft III
	ServerToken uint32
	UDPValue    uint32
	FileTime    uint64
	MPQName     string
	Formula     string
	Signature   []byte // PvPGN sends 128 zeros
}

// ID implements Packet.
func (AuthInfoReply) ID() byte { return 0x50 }

func (p AuthInfoReply) appendBody(b []byte) []byte {
	b = binary.LittleEndian.AppendUint64(wire.AppendUint32(b, p.LogonType, p.ServerToken, p.UDPValue), p.FileTime)
	return append(wire.AppendText(b, p.MPQName, p.Formula), p.Signature...)
}

func (AuthInfoReply) decode(r *wire.Reader) Packet {
	return AuthInfoReply{r.Uint32(), r.Uint32(), r.Uint32(), r.Uint64(), r.Text(), r.Text(), slices.Clone(r.Rest())}
}

// AuthCheck (0x51) answers the version check.
type AuthCheck struct {
	ClientToken uint32
	ExeVersion  uint32
	Checksum    uint32
	Spawn       uint32
	Keys        [][36]byte
	ExeInfo     string
	Owner       string
}

// ID implements Packet.
func (AuthCheck) ID() byte { return 0x51 }

func (p AuthCheck) appendBody(b []byte) []byte {
	b = wire.AppendUint32(b, p.ClientToken, p.ExeVersion, p.Checksum, uint32(len(p.Keys)), p.Spawn)
	for _, key := range p.Keys {
		b = append(b, key[:]...)
	}
	return wire.AppendText(b, p.ExeInfo, p.Owner)
}

func (AuthCheck) decode(r *wire.Reader) Packet {
	p := AuthCheck{ClientToken: r.Uint32(), ExeVersion: r.Uint32(), Checksum: r.Uint32()}
	count := r.Uint32()
	p.Spawn = r.Uint32()
	p.Keys = decodeList(r, count, func(r *wire.Reader) (key [36]byte) {
		r.Fill(key[:])
		return key
	})
	p.ExeInfo, p.Owner = r.Text(), r.Text()
	return p
}

// Statuses of AuthCheckReply.
const (
	CheckPassed     = 0
	CheckBadVersion = 0x101
	CheckKeyFault   = 0x200 // a bit, set in every status that blames a CD key
)

// AuthCheckReply (0x51) judges the version check.
type AuthCheckReply struct {
	Status uint32
	Detail string
}

// ID implements Packet.
func (AuthCheckReply) ID() byte { return 0x51 }

func (p AuthCheckReply) appendBody(b []byte) []byte {
	return wire.AppendText(wire.AppendUint32(b, p.Status), p.Detail)
}

func (AuthCheckReply) decode(r *wire.Reader) Packet { return AuthCheckReply{r.Uint32(), r.Text()} }

// AccountCreate (0x52) makes an account.
type AccountCreate struct {
	Salt     [32]byte
	Verifier [32]byte // PvPGN also takes the clear password, zero-filled
	Name     string
}

// ID implements Packet.
func (AccountCreate) ID() byte { return 0x52 }

func (p AccountCreate) appendBody(b []byte) []byte {
	return wire.AppendText(append(append(b, p.Salt[:]...), p.Verifier[:]...), p.Name)
}

func (p AccountCreate) decode(r *wire.Reader) Packet {
	r.Fill(p.Salt[:])
	r.Fill(p.Verifier[:])
	p.Name = r.Text()
	return p
}

// Statuses of AccountCreateReply.
const (
	CreateMade    = 0
	CreateRefused = 4 // the name exists, or the realm takes no new accounts
	CreateBadName = 8
)

// AccountCreateReply (0x52) says whether the account was made.
type AccountCreateReply struct{ Status uint32 }

// ID implements Packet.
func (AccountCreateReply) ID() byte                     { return 0x52 }
func (p AccountCreateReply) appendBody(b []byte) []byte { return wire.AppendUint32(b, p.Status) }
func (AccountCreateReply) decode(r *wire.Reader) Packet { return AccountCreateReply{r.Uint32()} }

// AccountLogon (0x53) names the account.
type AccountLogon struct {
	ClientKey [32]byte // NLS's A
	Name      string
}

// ID implements Packet.
func (AccountLogon) ID() byte { return 0x53 }

func (p AccountLogon) appendBody(b []byte) []byte {
	return wire.AppendText(append(b, p.ClientKey[:]...), p.Name)
}

func (p AccountLogon) decode(r *wire.Reader) Packet {
	r.Fill(p.ClientKey[:])
	p.Name = r.Text()
	return p
}

// Statuses of AccountLogonReply.
const (
	LogonAccepted = 0
	LogonRefused  = 1 // unknown account, already online, server full or logon forbidden
)

// AccountLogonReply (0x53) asks for the proof.
type AccountLogonReply struct {
	Status    uint32
	Salt      [32]byte
	ServerKey [32]byte // NLS's B
}

// ID implements Packet.
func (AccountLogonReply) ID() byte { return 0x53 }

func (p AccountLogonReply) appendBody(b []byte) []byte {
	return append(append(wire.AppendUint32(b, p.Status), p.Salt[:]...), p.ServerKey[:]...)
}

func (p AccountLogonReply) decode(r *wire.Reader) Packet {
	p.Status = r.Uint32()
	r.Fill(p.Salt[:])
	r.Fill(p.ServerKey[:])
	return p
}

// LogonProof (0x54) proves the password, by its pvpgn hash or by NLS's M1.
type LogonProof struct{ Proof [20]byte }

// ID implements Packet.
func (LogonProof) ID() byte                     { return 0x54 }
func (p LogonProof) appendBody(b []byte) []byte { return append(b, p.Proof[:]...) }

func (p LogonProof) decode(r *wire.Reader) Packet {
	r.Fill(p.Proof[:])
	return p
}

// Statuses of LogonProofReply.
const (
	ProofAccepted = 0
	ProofWrong    = 2
	ProofNoEmail  = 0x0E // logged on all the same
	ProofRefused  = 0x0F // comes with a reason
)

// LogonProofReply (0x54) judges the proof.
type LogonProofReply struct {
	Status uint32
	Proof  [20]byte // NLS's M2, or zeros
	Reason string   // travels only with ProofRefused
}

// ID implements Packet.
func (LogonProofReply) ID() byte { return 0x54 }

func (p LogonProofReply) appendBody(b []byte) []byte {
	b = append(wire.AppendUint32(b, p.Status), p.Proof[:]...)
	if p.Status == ProofRefused {
		b = wire.AppendText(b, p.Reason)
	}
	return b
}

func (p LogonProofReply) decode(r *wire.Reader) Packet {
	p.Status = r.Uint32()
	r.Fill(p.Proof[:])
	if p.Status == ProofRefused {
		p.Reason = r.Text()
	}
	return p
}
