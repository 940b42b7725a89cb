package bnet

import (
	"context"
	"io"
	"net"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet/auth"
	"wisp/bnet/bncs"
	"wisp/bnet/practice"
	"wisp/w3gs/wire"
)

// scripted is a realm that lets anyone in. script may replace the bytes that answer a packet.
func scripted(script func(got bncs.Packet, reply []byte) []byte) DialFunc {
	replies := map[byte]bncs.Packet{}
	for _, p := range []bncs.Packet{
		bncs.Null{}, bncs.AuthInfoReply{}, bncs.AuthCheckReply{}, bncs.AccountLogonReply{}, bncs.LogonProofReply{},
		bncs.EnterChatReply{}, bncs.StartAdvertReply{}, bncs.GameListReply{},
	} {
		replies[p.ID()] = p
	}
	return func(context.Context, string, string) (net.Conn, error) {
		client, server := net.Pipe()
		go func() {
			_, _ = io.CopyN(io.Discard, server, 1)
			for {
				frame, err := wire.ReadFrame(server, nil, bncs.MaxPacket)
				if err != nil {
					return
				}
				var reply []byte
				if p, ok := replies[frame.ID()]; ok {
					reply = bncs.Append(nil, p)
				}
				got, _ := bncs.DecodeClient(frame)
				if reply = script(got, reply); len(reply) > 0 {
					_, _ = server.Write(reply)
				}
			}
		}()
		return client, nil
	}
}

// answering is a realm that answers packets of one kind with the given ones.
func answering(kind bncs.Packet, with ...bncs.Packet) DialFunc {
	return scripted(func(got bncs.Packet, reply []byte) []byte {
		if got.ID() == kind.ID() {
			return bncs.Append(nil, with...)
		}
		return reply
	})
}

func logOn(t *testing.T, cfg Config) (*Session, error) {
	s, err := Connect(t.Context(), cfg)
	if err == nil {
		t.Cleanup(s.Close)
	}
	return s, err
}

func mustLogOn(t *testing.T, name string, dial DialFunc) *Session {
	s, err := logOn(t, Config{Account: name, Password: "secret", Create: true, GamePort: 6113, Dial: dial})
	require.NoError(t, err)
	return s
}

func practiceRealm(t *testing.T, options practice.Options) DialFunc {
	server := practice.New(options)
	t.Cleanup(server.Close)
	return server.Dial
}

func TestLogonOutcomes(t *testing.T) {
	for name, c := range map[string]struct {
		cfg  Config
		want error
		says string
	}{
		"capitals in the password": {cfg: Config{Account: "ann", Password: "Secret1"}},
		"nls":                      {cfg: Config{Account: "ann", Password: "Secret1", Logon: LogonNLS}},
		"new account":              {cfg: Config{Account: "bob", Password: "Secret1", Create: true}},
		"new account by nls":       {cfg: Config{Account: "bob", Password: "Secret1", Create: true, Logon: LogonNLS}},
		"wrong password":           {Config{Account: "ann", Password: "Wrong", Create: true}, ErrWrongPassword, "pvpgn proof"},
		"wrong password by nls":    {Config{Account: "ann", Password: "wrong", Logon: LogonNLS}, ErrWrongPassword, "nls proof"},
		"unknown account":          {Config{Account: "bob", Password: "secret"}, ErrUnknownAccount, ""},
		"name not allowed":         {Config{Account: "b!b", Password: "secret", Create: true}, ErrCannotCreate, "name"},
		"password too long":        {Config{Account: "bob", Password: strings.Repeat("x", 16), Create: true}, ErrCannotCreate, "15 bytes"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				c.cfg.Dial = practiceRealm(t, practice.Options{Accounts: map[string]string{"ann": "Secret1"}})
				_, err := logOn(t, c.cfg)
				require.ErrorIs(t, err, c.want)
				if c.want != nil {
					assert.ErrorContains(t, err, c.says)
				}
			})
		})
	}
}

func TestRealmsAnswersToALogon(t *testing.T) {
	for name, c := range map[string]struct {
		dial  DialFunc
		logon Logon
		want  error
		says  string
	}{
		"no e-mail address":        {dial: answering(bncs.LogonProof{}, bncs.LogonProofReply{Status: bncs.ProofNoEmail})},
		"locked":                   {answering(bncs.LogonProof{}, bncs.LogonProofReply{Status: bncs.ProofRefused, Reason: "locked"}), "", ErrAccountRefused, "locked"},
		"bad version":              {answering(bncs.AuthCheck{}, bncs.AuthCheckReply{Status: bncs.CheckBadVersion}), "", ErrVersionRefused, "0x011A0001 with checksum 0xF2E7CEC2"},
		"key in use":               {answering(bncs.AuthCheck{}, bncs.AuthCheckReply{Status: 0x201, Detail: "bob"}), "", ErrKeyRefused, "bob"},
		"silent after the version": {answering(bncs.AccountLogon{}), "", ErrSilent, "logon: "},
		"no proof of its own":      {answering(bncs.Null{}), LogonNLS, ErrFalseRealm, ""},
		"not a realm":              {scripted(func(bncs.Packet, []byte) []byte { return []byte("\x01\x02\x04\x00") }), "", ErrDisconnected, "not a realm packet"},
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				start := time.Now()
				_, err := logOn(t, Config{Account: "ann", Password: "secret", Logon: c.logon, Dial: c.dial})
				require.ErrorIs(t, err, c.want)
				assert.LessOrEqual(t, time.Since(start), Timeout)
				if c.want != nil {
					assert.ErrorContains(t, err, c.says)
				}
			})
		})
	}
}

func TestPasswordHashedAsTypedIsTriedSecond(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		_, err := logOn(t, Config{Account: "ann", Password: "MiXed", Dial: scripted(func(got bncs.Packet, reply []byte) []byte {
			if p, ok := got.(bncs.LogonProof); ok && p.Proof != auth.XSHA1([]byte("MiXed")) {
				return bncs.Append(nil, bncs.LogonProofReply{Status: bncs.ProofWrong})
			}
			return reply
		})})
		require.NoError(t, err)
	})
}

func TestStrictRealmGetsTheVersionsConstantsAndKeys(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var checks []bncs.AuthCheck
		key := auth.Key{Product: 14, Public: 7}
		_, err := logOn(t, Config{Account: "ann", Keys: []auth.Key{key}, Dial: scripted(func(got bncs.Packet, reply []byte) []byte {
			if p, ok := got.(bncs.AuthCheck); ok {
				if checks = append(checks, p); p.Checksum != 0xF2E7CEC2 {
					return bncs.Append(nil, bncs.AuthCheckReply{Status: bncs.CheckBadVersion})
				}
			}
			return reply
		})})
		require.NoError(t, err)
		require.Len(t, checks, 2)
		assert.Zero(t, checks[0].ExeVersion)
		assert.Equal(t, [][36]byte{key.Block(checks[1].ClientToken, 0)}, checks[1].Keys)
	})
}

func TestChecksumAloneCanBeReplaced(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		refuse := answering(bncs.AuthCheck{}, bncs.AuthCheckReply{Status: bncs.CheckBadVersion})
		_, err := logOn(t, Config{Exe: auth.Exe{Checksum: 7}, Dial: refuse})
		require.ErrorContains(t, err, "0x011A0001 with checksum 0x00000007")
	})
}

func TestCancelEndsALogon(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		_, err := Connect(ctx, Config{Dial: answering(bncs.AuthInfo{})})
		require.ErrorIs(t, err, context.DeadlineExceeded)
	})
}

func TestIdleSessionLastsAndDeadLinkIsNoticed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		alive, dead := mustLogOn(t, "ann", practiceRealm(t, practice.Options{})), mustLogOn(t, "bob", answering(bncs.Null{}))
		time.Sleep(keepaliveEvery + Timeout + time.Second)
		require.ErrorIs(t, dead.Err(), ErrSilent)
		time.Sleep(time.Hour)
		require.NoError(t, alive.Err())
	})
}

func TestPingsAreEchoedAndUnknownPacketsSkipped(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var echoed bncs.Packet
		s := mustLogOn(t, "ann", scripted(func(got bncs.Packet, reply []byte) []byte {
			switch got.(type) {
			case bncs.ChatCommand:
				return bncs.Append([]byte{bncs.Magic, 0x46, 5, 0, 9}, bncs.Ping{Cookie: 7}, bncs.ChatEvent{Kind: bncs.EventTalk}, info("done")[0])
			case bncs.Ping:
				echoed = got
			}
			return reply
		}))
		answer, err := s.Chat(t.Context(), "/news")
		require.NoError(t, err)
		assert.Equal(t, info("done"), answer)
		synctest.Wait()
		assert.Equal(t, bncs.Ping{Cookie: 7}, echoed)
	})
}

func TestNamelessRepliesReachTheirOwnRequests(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := mustLogOn(t, "ann", practiceRealm(t, practice.Options{NoQuota: true, Accounts: map[string]string{"gone": "x"}}))
		replies := stockReplies(t)
		for range 10 {
			for name, want := range map[string]Place{"gone": Offline, "nobody": NoAccount} {
				go func() {
					answer, _ := s.Chat(t.Context(), "/where "+name)
					got, _ := replies.Where(name, answer)
					assert.Equal(t, want, got.Place)
				}()
			}
		}
		synctest.Wait()
	})
}

func TestAGameFromAdvertToStart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, dial := t.Context(), practiceRealm(t, practice.Options{})
		host, player := mustLogOn(t, "host", dial), mustLogOn(t, "ann", dial)
		ad := Advert{Name: "League 1", Info: "b10000000"}
		game, err := host.Host(ctx, ad)
		require.NoError(t, err)
		assert.Equal(t, "127.0.0.1:6113", game.Addr.String())
		games, err := player.Games(ctx)
		require.NoError(t, err)
		assert.Equal(t, []bncs.Game{game}, games)
		_, err = player.Host(ctx, Advert{Name: "LEAGUE 1", Info: "b20000000"})
		require.ErrorIs(t, err, ErrNameTaken)

		require.NoError(t, player.NotifyJoin(ctx, ad.Name))
		ad.Full = true
		require.NoError(t, host.SetFull(ctx, ad))
		require.NoError(t, host.Confirm(ctx, ad))
		_, err = player.FindGame(ctx, ad.Name)
		require.ErrorIs(t, err, ErrGameFull)

		require.NoError(t, host.Unlist(ctx))
		_, err = player.FindGame(ctx, ad.Name)
		require.ErrorIs(t, err, ErrGameStarted)
		require.NoError(t, player.send(ctx, bncs.LeaveGame{}))
		_, err = player.FindGame(ctx, ad.Name)
		require.ErrorIs(t, err, ErrNotListed)
	})
}

func TestAcceptedAdvertThatTheIndexLacksIsAnError(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := mustLogOn(t, "host", answering(bncs.GameList{}, bncs.GameListReply{}))
		_, err := s.Host(t.Context(), Advert{Name: "League 1"})
		require.ErrorIs(t, err, ErrNotListed)
	})
}
