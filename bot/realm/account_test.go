package realm

import (
	"log/slog"
	"strings"
	"testing"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet"
	"wisp/bnet/practice"
	"wisp/w3gs"
)

func TestRefusalsNameTheirCureAndBackOffWhileOthersCarryOn(t *testing.T) {
	accounts := map[string]string{"bot": testPassword, "bot1": "another", "bot3": testPassword}
	simulate(t, practice.Options{Accounts: accounts}, func(t *testing.T, w *world) {
		status := w.Status()
		require.ErrorIs(t, status[1].Err, bnet.ErrWrongPassword)
		require.ErrorIs(t, status[2].Err, bnet.ErrUnknownAccount)
		assert.Contains(t, w.log.String(), "correct the account's password")
		assert.Contains(t, w.log.String(), "create_accounts = true")
		assert.Equal(t, "bot3", w.advertise("League 1").Account())

		pass(time.Hour)
		assert.Len(t, w.network.dials.all(), 2+2*8, "after 0, 1, 3, 7, 15, 30, 45 and 60 minutes")
		assert.Equal(t, 2, strings.Count(w.log.String(), "account is offline"), "a repeated failure is logged once")
	}, withPool(3), func(o *Options) { o.CreateAccounts = false })
}

func TestLoopbackConnectionIsWarnedOfOnce(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		assert.Equal(t, 1, strings.Count(w.log.String(), "127.0.0.1:6113 PUBLIC-IP:6113"))
	}, withPool(2))
}

func TestOnlyUnreachableAddressesAreWarnedOf(t *testing.T) {
	for local, want := range map[string]bool{"192.168.1.5:50000": true, "203.0.113.5:50000": false} {
		var log logbook
		(&Realm{gamePort: testPort, log: slog.New(slog.NewTextHandler(&log, nil))}).adviseOnAddress(local)
		assert.Equal(t, want, strings.Contains(log.String(), "forward TCP port 6113"), local)
	}
}

func TestLobbyIsRelistedSoonAfterAnyOutage(t *testing.T) {
	for _, outage := range []time.Duration{time.Millisecond, 20 * time.Second, time.Hour} {
		simulate(t, practice.Options{}, func(t *testing.T, w *world) {
			ann := w.user("ann")
			w.advertise("Open")
			closed := w.advertise("Closed")
			w.network.setDown(true)
			pass(outage)
			closed.Close()
			_, err := w.Advertise(t.Context(), advert("New"))
			require.ErrorIs(t, err, ErrOffline)
			require.ErrorIs(t, ann.find("Open"), bnet.ErrNotListed)

			w.network.setDown(false)
			pass(3 * time.Second)
			require.NoError(t, ann.find("Open"))
			require.ErrorIs(t, ann.find("Closed"), bnet.ErrNotListed)
			for _, status := range w.Status() {
				assert.True(t, status.Online, status.Name)
			}
		}, withPool(3))
	}
}

func TestIdlePoolDoesNotHammerARealmThatIsDown(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		w.network.setDown(true)
		pass(5 * time.Minute)
		before := len(w.network.dials.all())
		pass(10 * time.Minute)
		assert.Less(t, len(w.network.dials.all())-before, 600, "eleven accounts, under one attempt a second")
	}, withPool(10))
}

func TestGameLeftWithItsPlayersIsTakenBackOrWithdrawn(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		users := w.users(3)
		w.advertise("Open")
		full, closed := w.advertise("Full"), w.advertise("Closed")
		for i, game := range []string{"Open", "Full", "Closed"} {
			users[i].join(game)
		}
		full.SetFull(true)
		pass(0)
		w.network.setDown(true)
		pass(time.Second)
		closed.Close()
		full.SetFull(false)
		require.NoError(t, users[0].find("Closed"), "the realm lists it at a player's address")

		w.network.setDown(false)
		pass(5 * time.Second)
		for _, name := range []string{"Open", "Full"} {
			game, err := users[0].FindGame(t.Context(), name)
			require.NoError(t, err)
			assert.EqualValues(t, testPort, game.Addr.Port())
		}
		require.ErrorIs(t, users[0].find("Closed"), bnet.ErrGameStarted)
	}, withPool(3))
}

func TestNameTakenDuringAnOutageIsLeftAloneUntilFree(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		rival := w.user("rival")
		w.advertise("League 1")
		w.network.setDown(true)
		pass(time.Second)
		rival.host("League 1")
		w.network.setDown(false)
		pass(time.Minute)
		require.NoError(t, rival.Confirm(t.Context(), bnet.Advert{Name: "League 1", Info: "b90000000"}))
		require.ErrorIs(t, w.Status()[0].Err, ErrNameTaken)
		assert.False(t, w.Status()[0].Listed)

		require.NoError(t, rival.Unlist(t.Context()))
		pass(confirmEvery)
		require.NoError(t, rival.find("League 1"))
		assert.True(t, w.Status()[0].Listed)
	})
}

func TestSilentLinkIsReplaced(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		w.advertise("League 1")
		w.network.deafen()
		pass(confirmEvery + bnet.Timeout + time.Second)
		assert.Len(t, w.network.dials.all(), 2)
		assert.True(t, w.Status()[0].Listed)
	})
}

func TestTwoBotsOnOneAccountDoNotFightForEver(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		twin := newWorld(t, w.address, w.network.dial)
		pass(time.Hour)
		assert.Less(t, len(w.network.dials.all())+len(twin.network.dials.all()), 60)
		assert.Contains(t, w.log.String(), "no other program uses this account")
	})
}

func TestStoppingDelistsALobbyThatHasPlayers(t *testing.T) {
	simulate(t, practice.Options{}, func(t *testing.T, w *world) {
		ann := w.user("ann")
		w.advertise("League 1")
		ann.join("League 1")
		w.stop()
		require.ErrorIs(t, ann.find("League 1"), bnet.ErrGameStarted)
	})
}

func TestOptionsReadFromTOML(t *testing.T) {
	var opts Options
	meta, err := toml.Decode(`
		name = "euro"
		address = "realm.example.org"
		account = { name = "bot", password = "x" }
		game_version = "1.27a"
		exe_checksum = 0x5714F86E
		quota = { lines = 9, window = "10s" }
		patterns = { unknown = 'No such user\.' }`, &opts)
	require.NoError(t, err)
	require.Empty(t, meta.Undecoded())
	require.NoError(t, opts.Validate())
	assert.Equal(t, Quota{9, 10 * time.Second, 40, 200}, opts.withDefaults().Quota)
	cfg, err := opts.Session(opts.Account)
	require.NoError(t, err)
	assert.Equal(t, "realm.example.org:6112", cfg.Address)
	assert.EqualValues(t, 0x5714F86E, cfg.Exe.Checksum)
}

func TestBadOptionsAreNamed(t *testing.T) {
	for want, change := range map[string]func(*Options){
		"has no name; give it one":    func(o *Options) { o.Name = "" },
		"is not a host and port":      func(o *Options) { o.Address = "realm:port" },
		"has no password":             func(o *Options) { o.Account.Password = "" },
		"cannot be an account's name": func(o *Options) { o.Account.Name = "my bot" },
		"is listed twice":             func(o *Options) { o.HostAccounts = []Account{{"BOT", "x"}} },
		"keep it to 31 bytes":         func(o *Options) { o.Channel = strings.Repeat("x", 32) },
		"unknown logon":               func(o *Options) { o.Logon = "srp" },
		"cannot host for 1.32":        func(o *Options) { o.GameVersion = w3gs.Version{Minor: 32} },
		"quota.window":                func(o *Options) { o.Quota.Window = 5 },
		"quota leaves no room":        func(o *Options) { o.Quota.MaxBytes = 10 },
		"pattern game":                func(o *Options) { o.Patterns.Game = "(" },
		"cd_keys, entry 1":            func(o *Options) { o.CDKeys = []string{"123"} },
		"holds no war3.exe":           func(o *Options) { o.GameDir = t.TempDir() },
	} {
		opts := Options{Name: "test", Address: "realm.test", Account: Account{"bot", "x"}}
		change(&opts)
		_, err := New(opts, testPort, slog.New(slog.DiscardHandler))
		assert.ErrorContains(t, err, want)
	}
}
