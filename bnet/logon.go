package bnet

import (
	"cmp"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"slices"
	"strconv"
	"strings"

	"wisp/bnet/auth"
	"wisp/bnet/bncs"
	"wisp/w3gs"
)

// Logon is a way of proving a password.
type Logon string

// The two ways. The zero value means LogonPvPGN.
const (
	LogonPvPGN Logon = "pvpgn" // works on every PvPGN, but whoever sees the proof can reuse it
	LogonNLS   Logon = "nls"
)

// MaxNewPassword is the longest password with which an account can be created.
const MaxNewPassword = 15

// Reasons for which Connect fails, besides ErrSilent and ErrDisconnected.
var (
	ErrUnreachable    = errors.New("cannot reach the realm")
	ErrVersionRefused = errors.New("the realm refused the game version")
	ErrKeyRefused     = errors.New("the realm refused a CD key")
	ErrUnknownAccount = errors.New("the realm does not know the account, or has it online already")
	ErrCannotCreate   = errors.New("cannot create the account")
	ErrWrongPassword  = errors.New("wrong password")
	ErrAccountRefused = errors.New("the realm refused the account")
	ErrFalseRealm     = errors.New("the realm could not prove that it knows the password")
)

// DialFunc opens a connection, as net.Dialer's DialContext does.
type DialFunc = func(ctx context.Context, network, address string) (net.Conn, error)

// FullAddress checks a realm's address, and adds the usual port if it has none.
func FullAddress(address string) (string, error) {
	full := address
	if !strings.Contains(address, ":") {
		full += ":6112"
	}
	host, port, _ := net.SplitHostPort(full) // a failure leaves no host
	if number, err := strconv.ParseUint(port, 10, 16); host == "" || number == 0 || err != nil {
		return address, fmt.Errorf(`address %q is not a host and port; write it like "realm.example.org:6112"`, address)
	}
	return full, nil
}

// Config says how to log on. A stock PvPGN needs the first three fields only.
type Config struct {
	Address  string // host:port, resolved anew by each Connect
	Account  string
	Password string

	Version  w3gs.Version // w3gs.DefaultVersion if zero
	Logon    Logon
	Create   bool   // make the account if the realm does not know it
	GamePort uint16 // where this account's games are hosted, if it hosts any

	Exe   auth.Exe       // its fields that are set replace those from Files, or the version's constants
	Files auth.GameFiles // for a realm with a version check of its own
	Keys  []auth.Key

	Dial DialFunc
	// OnEvent gets every chat event in order, and must not block.
	OnEvent func(bncs.ChatEvent)
}

// Connect logs on and enters chat, but no channel. Each stage has Timeout.
// The session outlives ctx.
func Connect(ctx context.Context, cfg Config) (*Session, error) {
	cfg.Version = cmp.Or(cfg.Version, w3gs.DefaultVersion)
	cfg.Logon = cmp.Or(cfg.Logon, LogonPvPGN)
	if cfg.Dial == nil {
		cfg.Dial = new(net.Dialer).DialContext
	}
	// Zeros come first: they pass on realms whose checksums differ from ours,
	// and a game hosted under them is shown to players of every patch.
	s, err := connect(ctx, cfg)
	if exe, known := auth.KnownExe(cfg.Version); known && errors.Is(err, ErrVersionRefused) && cfg.Exe == (auth.Exe{}) && cfg.Files == nil {
		cfg.Exe = exe
		return connect(ctx, cfg)
	}
	return s, err
}

func connect(ctx context.Context, cfg Config) (*Session, error) {
	dialing, cancel := context.WithTimeout(ctx, Timeout)
	defer cancel()
	conn, err := cfg.Dial(dialing, "tcp", cfg.Address)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrUnreachable, err)
	}
	s := newSession(conn, cfg)
	defer context.AfterFunc(ctx, func() { s.end(ctx.Err()) })()
	if err := s.logOn(cfg); err != nil {
		s.Close()
		return nil, err
	}
	s.loops.Go(s.readLoop)
	s.loops.Go(s.keepAlive)
	return s, nil
}

// ask is one stage of the logon.
func ask[Reply bncs.Packet](s *Session, stage string, packets ...bncs.Packet) (reply Reply, err error) {
	defer s.startDeadline().Stop()
	s.write(bncs.Append(nil, packets...))
	for {
		p, err := s.next()
		if err != nil {
			return reply, fmt.Errorf("%s: %w", stage, err)
		}
		if reply, ok := p.(Reply); ok {
			return reply, nil
		}
	}
}

func (s *Session) logOn(cfg Config) error {
	if err := s.checkVersion(cfg); err != nil {
		return err
	}
	err := s.provePassword(cfg)
	if cfg.Create && errors.Is(err, ErrUnknownAccount) {
		if err = s.createAccount(cfg); err == nil {
			err = s.provePassword(cfg)
		}
	}
	if err != nil {
		return err
	}
	if cfg.GamePort != 0 {
		s.write(bncs.Append(nil, bncs.GamePort{Port: cfg.GamePort}))
	}
	_, err = ask[bncs.EnterChatReply](s, "entering chat", bncs.EnterChat{})
	return err
}

func (s *Session) checkVersion(cfg Config) error {
	const englishUS = 1033
	s.write([]byte{bncs.Selector})
	challenge, err := ask[bncs.AuthInfoReply](s, "greeting", bncs.AuthInfo{
		Platform: bncs.PlatformWindows, Product: cfg.Version.Product(), VersionByte: uint32(cfg.Version.Minor),
		Language: bncs.LanguageEnglish, Locale: englishUS, LanguageID: englishUS, CountryCode: "USA", Country: "United States",
	})
	if err != nil {
		return err
	}
	check, err := answerChallenge(cfg, challenge)
	if err != nil {
		return fmt.Errorf("%w: %w", ErrVersionRefused, err)
	}
	reply, err := ask[bncs.AuthCheckReply](s, "version check", check)
	switch {
	case err != nil || reply.Status == bncs.CheckPassed:
		return err
	case reply.Status&bncs.CheckKeyFault != 0:
		return fmt.Errorf("%w (status %#x, %q)", ErrKeyRefused, reply.Status, reply.Detail)
	default:
		return fmt.Errorf("%w %s (status %#x), sent as exe version 0x%08X with checksum 0x%08X",
			ErrVersionRefused, cfg.Version, reply.Status, check.ExeVersion, check.Checksum)
	}
}

func answerChallenge(cfg Config, challenge bncs.AuthInfoReply) (check bncs.AuthCheck, err error) {
	var exe auth.Exe
	if cfg.Files != nil {
		if exe, err = cfg.Files.Exe(challenge.Formula, challenge.MPQName); err != nil {
			return check, err
		}
	} else if cfg.Exe != exe {
		exe, _ = auth.KnownExe(cfg.Version)
	}
	random := auth.Random()
	check = bncs.AuthCheck{
		ClientToken: binary.LittleEndian.Uint32(random[:]),
		ExeVersion:  cmp.Or(cfg.Exe.Version, exe.Version),
		Checksum:    cmp.Or(cfg.Exe.Checksum, exe.Checksum),
		ExeInfo:     cmp.Or(cfg.Exe.Info, exe.Info, "war3.exe"),
		Owner:       cfg.Account,
	}
	for _, key := range cfg.Keys {
		check.Keys = append(check.Keys, key.Block(check.ClientToken, challenge.ServerToken))
	}
	return check, nil
}

// provePassword tries the hash of the lower-cased password first, which is
// what PvPGN stores for an account that was made in Warcraft III.
func (s *Session) provePassword(cfg Config) (err error) {
	passwords := []string{cfg.Password}
	if cfg.Logon == LogonPvPGN {
		passwords = slices.Compact([]string{auth.Lower(cfg.Password), cfg.Password})
	}
	for _, password := range passwords {
		if err = s.tryPassword(cfg.Logon, cfg.Account, password); !errors.Is(err, ErrWrongPassword) {
			break
		}
	}
	return err
}

func (s *Session) tryPassword(logon Logon, account, password string) error {
	client := auth.NLSClient{Name: account, Password: password, Secret: auth.Random()}
	challenge, err := ask[bncs.AccountLogonReply](s, "logon", bncs.AccountLogon{ClientKey: client.PublicKey(), Name: account})
	if err != nil {
		return err
	}
	if challenge.Status != bncs.LogonAccepted {
		return ErrUnknownAccount
	}
	proofs := auth.Proofs{Client: auth.XSHA1([]byte(password))}
	if logon == LogonNLS {
		proofs = client.Proofs(challenge.Salt, challenge.ServerKey)
	}
	reply, err := ask[bncs.LogonProofReply](s, "password check", bncs.LogonProof{Proof: proofs.Client})
	switch {
	case err != nil:
		return err
	case reply.Status == bncs.ProofWrong:
		return fmt.Errorf("%w (by the %s proof)", ErrWrongPassword, logon)
	case reply.Status != bncs.ProofAccepted && reply.Status != bncs.ProofNoEmail:
		return fmt.Errorf("%w (status %#x): %q", ErrAccountRefused, reply.Status, reply.Reason)
	case logon == LogonNLS && reply.Proof != proofs.Server:
		return ErrFalseRealm
	}
	return nil
}

// createAccount sends the clear password. An account made from a real NLS
// verifier would, on some PvPGNs, let in the hash of the empty password.
func (s *Session) createAccount(cfg Config) error {
	if len(cfg.Password) > MaxNewPassword {
		return fmt.Errorf("%w: its password is over %d bytes", ErrCannotCreate, MaxNewPassword)
	}
	create := bncs.AccountCreate{Salt: auth.Random(), Name: cfg.Account}
	copy(create.Verifier[:], cfg.Password)
	reply, err := ask[bncs.AccountCreateReply](s, "creating the account", create)
	switch {
	case err != nil || reply.Status == bncs.CreateMade:
		return err
	case reply.Status == bncs.CreateRefused:
		return fmt.Errorf("%w: it exists and may not log on now, or the realm takes no new accounts", ErrCannotCreate)
	default:
		return fmt.Errorf("%w: the realm does not allow its name (status %d)", ErrCannotCreate, reply.Status)
	}
}
