package practice_test

import (
	"context"
	"crypto/rand"
	"io"
	"net"
	"net/netip"
	"os"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/bnet/auth"
	"wisp/bnet/bncs"
	"wisp/bnet/practice"
	"wisp/w3gs"
	"wisp/w3gs/wire"
)

const (
	password = "secret"
	patience = 10 * time.Second
	using    = " is using Warcraft III Frozen Throne"
)

// realm is a server under test, practice or real.
type realm struct {
	t      *testing.T
	dial   func(ctx context.Context, network, address string) (net.Conn, error)
	addr   string
	server *practice.Server // nil for a real one
	suffix string           // keeps names apart on a server that outlives the test
}

// contract runs story against the practice realm, and against WISP_TEST_REALM if set.
func contract(t *testing.T, story func(t *testing.T, r *realm)) {
	t.Helper()
	t.Run("practice", func(t *testing.T) { onPractice(t, practice.Options{}, story) })
	if addr := os.Getenv("WISP_TEST_REALM"); addr != "" {
		t.Run("real", func(t *testing.T) {
			parsed, err := netip.ParseAddrPort(addr)
			require.NoError(t, err, "WISP_TEST_REALM")
			require.True(t, parsed.Addr().IsLoopback(), "the suite floods its realm, so WISP_TEST_REALM must be on loopback")
			story(t, &realm{t: t, dial: new(net.Dialer).DialContext, addr: addr, suffix: auth.Lower(rand.Text()[:6])})
		})
	}
}

func onPractice(t *testing.T, options practice.Options, story func(t *testing.T, r *realm)) {
	t.Helper()
	synctest.Test(t, func(t *testing.T) {
		s := practice.New(options)
		t.Cleanup(s.Close)
		story(t, &realm{t: t, dial: s.Dial, server: s})
	})
}

func (r *realm) unique(name string) string { return name + r.suffix }

// user speaks bare packets, so that it can also do what a careful client never would.
type user struct {
	t    *testing.T
	conn net.Conn
	name string
}

func (r *realm) connectAs(product w3gs.Product, country string) *user {
	r.t.Helper()
	conn, err := r.dial(r.t.Context(), "tcp", r.addr)
	require.NoError(r.t, err)
	r.t.Cleanup(func() { _ = conn.Close() })
	u := &user{t: r.t, conn: conn}
	u.write([]byte{bncs.Selector})
	info := ask[bncs.AuthInfoReply](u, bncs.AuthInfo{
		Platform: bncs.PlatformWindows, Product: product, VersionByte: 26,
		Language: bncs.LanguageEnglish, CountryCode: country, Country: country,
	})
	require.EqualValues(r.t, 2, info.LogonType)
	require.EqualValues(r.t, bncs.CheckPassed, ask[bncs.AuthCheckReply](u, bncs.AuthCheck{ExeInfo: "x", Owner: "o"}).Status)
	return u
}

func (r *realm) connect() *user { return r.connectAs(w3gs.FrozenThrone, "USA") }

// user gives a new account, logged on and in no channel.
func (r *realm) user(name string) *user { return r.connect().register(r.unique(name)) }

func (u *user) register(name string) *user {
	u.t.Helper()
	require.EqualValues(u.t, bncs.CreateMade, u.create(name, password))
	return u.enter(name)
}

func (u *user) enter(name string) *user {
	u.t.Helper()
	require.EqualValues(u.t, bncs.ProofNoEmail, u.prove(name, password))
	u.name = ask[bncs.EnterChatReply](u, bncs.EnterChat{}).UniqueName
	return u
}

func (u *user) create(name, password string) (status uint32) {
	p := bncs.AccountCreate{Salt: auth.Random(), Name: name}
	copy(p.Verifier[:], password)
	return ask[bncs.AccountCreateReply](u, p).Status
}

func (u *user) prove(name, password string) (status uint32) {
	u.t.Helper()
	logon := ask[bncs.AccountLogonReply](u, bncs.AccountLogon{ClientKey: auth.Random(), Name: name})
	require.EqualValues(u.t, bncs.LogonAccepted, logon.Status)
	return ask[bncs.LogonProofReply](u, bncs.LogonProof{Proof: auth.XSHA1([]byte(password))}).Status
}

func (u *user) write(b []byte) {
	u.t.Helper()
	require.NoError(u.t, u.conn.SetDeadline(time.Now().Add(patience)))
	_, err := u.conn.Write(b)
	require.NoError(u.t, err)
}

// do sends packets and gives all that arrives until the realm has handled them.
// A realm answers in order, so the echo of a closing Null marks that point.
func (u *user) do(packets ...bncs.Packet) (replies []bncs.Packet) {
	u.t.Helper()
	u.write(bncs.Append(bncs.Append(nil, packets...), bncs.Null{}))
	for {
		frame, err := wire.ReadFrame(u.conn, nil, bncs.MaxPacket)
		require.NoError(u.t, err)
		p, err := bncs.DecodeServer(frame)
		if err != nil {
			require.ErrorIs(u.t, err, bncs.ErrUnknown)
			continue
		}
		if _, done := p.(bncs.Null); done {
			return replies
		}
		replies = append(replies, p)
	}
}

func only[T bncs.Packet](packets []bncs.Packet) (matches []T) {
	for _, p := range packets {
		if match, ok := p.(T); ok {
			matches = append(matches, match)
		}
	}
	return matches
}

func ask[T bncs.Packet](u *user, request bncs.Packet) T {
	u.t.Helper()
	replies := only[T](u.do(request))
	require.Len(u.t, replies, 1, "replies to %#v", request)
	return replies[0]
}

// line is what a bot reads of a chat event.
type line struct {
	Kind       bncs.EventKind
	User, Text string
}

func info(text string) line    { return line{Kind: bncs.EventInfo, Text: text} }
func failure(text string) line { return line{Kind: bncs.EventError, Text: text} }

func lines(packets []bncs.Packet) (all []line) {
	for _, e := range only[bncs.ChatEvent](packets) {
		if e.Kind != bncs.EventUserFlags {
			all = append(all, line{e.Kind, e.User, e.Text})
		}
	}
	return all
}

func ofKind(kind bncs.EventKind, all []line) []line {
	return slices.DeleteFunc(slices.Clone(all), func(l line) bool { return l.Kind != kind })
}

// say sends each text and gives the lines that arrive; with none it only listens.
func (u *user) say(texts ...string) []line {
	u.t.Helper()
	var packets []bncs.Packet
	for _, text := range texts {
		packets = append(packets, bncs.ChatCommand{Text: text})
	}
	return lines(u.do(packets...))
}

func (u *user) heard() []line { return u.say() }

func (u *user) join(channel string) []line {
	return lines(u.do(bncs.JoinChannel{Flags: bncs.JoinCreate, Name: channel}))
}

func advert(name string, state bncs.GameState) bncs.StartAdvert {
	return bncs.StartAdvert{
		State: bncs.StateOpen | state, Type: 0x492001, Provider: bncs.AdvertProvider,
		Name: name, Info: "b10000000 of " + name,
	}
}

func (u *user) host(name string, state bncs.GameState) (status uint32) {
	u.t.Helper()
	return ask[bncs.StartAdvertReply](u, advert(name, state)).Status
}

func (u *user) joinGame(name string) {
	u.do(bncs.NotifyJoin{Product: w3gs.FrozenThrone, Version: 26, Name: name})
}

func (u *user) find(name string) bncs.GameListReply {
	u.t.Helper()
	return ask[bncs.GameListReply](u, bncs.GameList{Filter: 0xE000, FilterMask: 0x7F, MaxCount: 20, Name: name})
}

func (u *user) portOf(game string) uint16 {
	u.t.Helper()
	found := u.find(game).Games
	require.Len(u.t, found, 1)
	return found[0].Addr.Port()
}

func (u *user) list() (names []string) {
	for _, g := range u.find("").Games {
		names = append(names, g.Name)
	}
	return names
}

// awaitClose fails unless the realm closes the connection.
func (u *user) awaitClose() {
	u.t.Helper()
	_ = u.conn.SetReadDeadline(time.Now().Add(patience)) // a pipe that is already closed refuses
	_, err := io.Copy(io.Discard, u.conn)
	require.NotErrorIs(u.t, err, os.ErrDeadlineExceeded)
}

// quit closes the connection and gives the realm time to notice.
func (u *user) quit() {
	require.NoError(u.t, u.conn.Close())
	time.Sleep(300 * time.Millisecond)
}
