package doctor

import (
	"context"
	"fmt"
	"log/slog"
	"net"
	"net/netip"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"wisp/bnet"
	"wisp/bnet/practice"
	"wisp/bot/config"
	"wisp/bot/manager"
	"wisp/bot/realm"
	"wisp/maps/mapgen"
	"wisp/stats/league"
	"wisp/stats/store"
	"wisp/w3gs"
)

var quiet = slog.New(slog.DiscardHandler)

// transcript runs one check, and gives a line for each finding.
func transcript(t *testing.T, e *examination, check func()) string {
	var lines strings.Builder
	e.report = func(f Finding) {
		assert.Equal(t, f.Level != OK, f.Cure != "", "a cure goes with every finding but a good one: %v", f)
		fmt.Fprintf(&lines, "%s %s: %s -> %s\n", f.Level, f.Check, f.Text, f.Cure)
	}
	check()
	return lines.String()
}

func newExamination(t *testing.T) *examination {
	cfg := config.Default()
	cfg.DataDir, cfg.Maps.Dir = t.TempDir(), t.TempDir()
	return &examination{cfg: cfg, gamePort: 6113}
}

// onRealm runs test in simulated time, with a config of three accounts that the realm knows.
func onRealm(t *testing.T, test func(t *testing.T, e *examination, check func() string)) {
	synctest.Test(t, func(t *testing.T) {
		server := practice.New(practice.Options{Accounts: map[string]string{"bot": "pw", "bot1": "pw", "bot2": "pw", "ann": "pw"}})
		t.Cleanup(server.Close)
		e := newExamination(t)
		e.cfg.Realms = []realm.Options{{
			Name: "home", Address: "realm.test", Dial: server.Dial, Account: login("bot"), HostAccounts: []realm.Account{login("bot1"), login("bot2")},
		}}
		test(t, e, func() string { return transcript(t, e, func() { e.checkRealms(t.Context()) }) })
	})
}

func login(name string) realm.Account { return realm.Account{Name: name, Password: "pw"} }

// startBot runs the accounts as a bot would, and counts its connections.
func startBot(t *testing.T, options realm.Options) (*realm.Realm, *atomic.Int32) {
	dial, dials := options.Dial, new(atomic.Int32)
	options.Dial = func(ctx context.Context, network, address string) (net.Conn, error) {
		dials.Add(1)
		return dial(ctx, network, address)
	}
	r, err := realm.New(options, 6113, quiet)
	require.NoError(t, err)
	var running sync.WaitGroup
	running.Go(func() { assert.NoError(t, r.Run(t.Context())) })
	t.Cleanup(running.Wait)
	time.Sleep(time.Second)
	return r, dials
}

func TestLoopbackGetsTheTranslationLineAndEveryoneIsLoggedOff(t *testing.T) {
	onRealm(t, func(t *testing.T, e *examination, check func() string) {
		e.PublicIP = netip.MustParseAddr("203.0.113.7")
		got := check()
		assert.Equal(t, 3, strings.Count(got, "logs on"), got)
		assert.Contains(t, got, "no account to ask whether bot2 on home was in use")
		assert.Regexp(t, `problem address: .* 127.0.0.1:6113 203.0.113.7:6113 NONE ANY\n`, got)
		e.AskAs = login("ann")
		assert.Equal(t, 3, strings.Count(check(), "logs on"))
	})
}

func TestEachRefusalHasItsOwnCure(t *testing.T) {
	onRealm(t, func(t *testing.T, e *examination, check func() string) {
		e.cfg.Realms[0].HostAccounts = []realm.Account{login("nobody"), {Name: "bot2", Password: "wrong"}}
		got := check()
		assert.Regexp(t, `problem account: bot2 on home: wrong password.* -> correct the account's password`, got)
		assert.Regexp(t, `problem account: nobody on home: .* -> .*create_accounts = true`, got)
		assert.Contains(t, got, "ok account: bot on home logs on")
	})
}

func TestSilentRealmIsReportedOnce(t *testing.T) {
	onRealm(t, func(t *testing.T, e *examination, check func() string) {
		e.cfg.Realms[0].Dial = func(context.Context, string, string) (net.Conn, error) {
			conn, _ := net.Pipe()
			return conn, nil
		}
		start := time.Now()
		assert.Regexp(t, `^problem realm: home: .*did not answer.* -> check the network.*\n$`, check())
		assert.Equal(t, bnet.Timeout, time.Since(start))
	})
}

func TestBotElsewhereKeepsItsAccounts(t *testing.T) {
	for name, c := range map[string]struct {
		prepare func(*examination)
		want    string
		evicted int32
	}{
		"asked as another":   {func(e *examination) { e.AskAs = login("ann") }, `(?s)(online from elsewhere.*){3}`, 0},
		"asked as its own":   {func(e *examination) { e.cfg.Realms[0].CreateAccounts = true }, `(?s)as bot-doc(.*online from elsewhere){3}`, 0},
		"asked as the bot":   {func(e *examination) { e.AskAs = login("BOT") }, `is one of the bot's accounts`, 0},
		"game port is taken": {func(e *examination) { e.gamePortTaken = true }, `^skipped realm: no logon`, 0},
		"nobody to ask":      {func(*examination) {}, `^warning account: bot2 on home .* taken back at once.*\n$`, 1},
		"unreadable sentence": {func(e *examination) {
			e.AskAs, e.cfg.Realms[0].Patterns.Channel = login("ann"), `(?P<user>x)(?P<place>y)`
		}, `(?s)(unreadable.*){3}`, 0},
	} {
		t.Run(name, func(t *testing.T) {
			onRealm(t, func(t *testing.T, e *examination, check func() string) {
				_, dials := startBot(t, e.cfg.Realms[0])
				c.prepare(e)
				assert.Regexp(t, c.want, check())
				time.Sleep(time.Minute)
				assert.Equal(t, 3+c.evicted, dials.Load())
			})
		})
	}
}

func TestQuestionsStayInsideTheQuota(t *testing.T) {
	onRealm(t, func(t *testing.T, e *examination, check func() string) {
		options := &e.cfg.Realms[0]
		options.CreateAccounts = true
		for i := range 12 {
			options.HostAccounts = append(options.HostAccounts, login(fmt.Sprint("pool", i)))
		}
		startBot(t, *options)
		assert.Equal(t, 15, strings.Count(check(), "online from elsewhere"))
	})
}

func TestRunningBotReportsForItself(t *testing.T) {
	onRealm(t, func(t *testing.T, e *examination, check func() string) {
		e.cfg.Realms[0].HostAccounts[1].Password = "wrong"
		r, dials := startBot(t, e.cfg.Realms[0])
		go Publish(t.Context(), e.cfg, 6113, []*realm.Realm{r}, quiet)
		_, err := r.Advertise(t.Context(), realm.Advert{Name: "Final", Stat: w3gs.StatString{MapPath: "x.w3x"}})
		require.NoError(t, err)
		time.Sleep(2 * statusLag)
		e.Running, err = ReadStatus(e.cfg)
		require.NoError(t, err)

		got := check()
		assert.Contains(t, got, "ok account: bot1 on home is online with a listed lobby")
		assert.Regexp(t, `problem account: bot2 on home: wrong password.* -> correct`, got)
		assert.Contains(t, got, "127.0.0.1:6113 PUBLIC-IP:6113 NONE ANY")
		assert.EqualValues(t, 3, dials.Load())

		require.NoError(t, os.Remove(statusPath(e.cfg)))
		time.Sleep(5 * statusLag)
		assert.NoFileExists(t, statusPath(e.cfg), "an unchanged status is not written again")
	})
}

func TestAdvertisedAddresses(t *testing.T) {
	for _, c := range []struct {
		advertised, listen, public string
		want                       Level
	}{
		{"203.0.113.7:6113", ":6113", "", OK},
		{"192.168.1.5:6113", ":6113", "", Warning},
		{"100.64.0.9:6113", ":6113", "", Warning},
		{"192.168.1.5:6113", ":6113", "192.168.1.5", OK},
		{"203.0.113.7:6113", ":6113", "203.0.113.8", Problem},
		{"203.0.113.7:6113", "127.0.0.1:6113", "", Problem},
	} {
		v := visit{examination: newExamination(t)}
		v.cfg.Host.Listen = c.listen
		require.NoError(t, v.PublicIP.UnmarshalText([]byte(c.public)))
		assert.Equal(t, c.want, v.judgeAddress(netip.MustParseAddrPort(c.advertised)).Level, "%v", c)
	}
}

func TestTakenPortIsAProblemUnlessTheBotHoldsIt(t *testing.T) {
	taken, err := net.Listen("tcp4", "127.0.0.1:0")
	require.NoError(t, err)
	defer taken.Close()
	e := newExamination(t)
	e.cfg.Host.Listen, e.cfg.Web.Listen = taken.Addr().String(), ""
	assert.Regexp(t, `^problem port: .* -> stop the program that holds it, or change host.listen`, transcript(t, e, e.checkPorts))
	assert.True(t, e.gamePortTaken)
	e.Running = &Status{Ports: []string{ports(e.cfg)[0].String()}}
	assert.Regexp(t, `^ok port: .* held by the running bot`, transcript(t, e, e.checkPorts))
}

func TestMaps(t *testing.T) {
	e := newExamination(t)
	check := func() { e.checkMaps(t.Context()) }
	assert.Contains(t, transcript(t, e, check), "problem maps: there is no map")
	for name, data := range map[string][]byte{"good.w3x": mapgen.Generate(mapgen.Spec{Name: "Good", Teams: []int{1, 1}}), "torn.w3x": []byte("torn")} {
		path := filepath.Join(e.cfg.Maps.Dir, name)
		require.NoError(t, os.WriteFile(path, data, 0o600))
		require.NoError(t, os.Chtimes(path, time.Unix(1, 0), time.Unix(1, 0)))
	}
	e.cfg.Autohost = []manager.Autohost{{Map: "absent", GameVersion: w3gs.DefaultVersion}}
	assert.Regexp(t, `^problem maps: autohost, entry 1: .*\nwarning maps: .*torn.w3x.*\nok maps: 1 of 2`, transcript(t, e, check))
	e.cfg.Leagues = []league.Rules{{Name: "part", Maps: []string{"goo"}}, {Name: "whole", Maps: []string{"goo*"}}}
	said := transcript(t, e, check)
	assert.Contains(t, said, `warning maps: league "part" owns no map`)
	assert.NotContains(t, said, `league "whole"`)
}

func TestDisk(t *testing.T) {
	assert.Equal(t, OK, judgeDisk("d", scarceDisk).Level)
	assert.Equal(t, Warning, judgeDisk("d", fullDisk).Level)
	assert.Equal(t, Problem, judgeDisk("d", fullDisk-1).Level)

	e := newExamination(t)
	e.cfg.DataDir = filepath.Join(e.cfg.DataDir, "file")
	assert.Contains(t, transcript(t, e, e.checkDisk), "free for")
	require.NoError(t, os.WriteFile(e.cfg.DataDir, nil, 0o600))
	assert.Contains(t, transcript(t, e, e.checkDisk), "problem disk: cannot write")
}

func TestDescriptorLimitIsTheRunningBots(t *testing.T) {
	e := newExamination(t)
	e.Running, e.cfg.Host.MaxGames = &Status{Descriptors: 1024}, 100
	assert.Regexp(t, `^warning .* enough for 54 full games.*LimitNOFILE=1656`, transcript(t, e, e.checkDescriptors))
}

func TestDatabase(t *testing.T) {
	e := newExamination(t)
	check := func() { e.checkDatabase(t.Context()) }
	assert.Contains(t, transcript(t, e, check), "ok database: none yet")
	require.NoFileExists(t, e.cfg.DatabasePath())
	db, err := store.Open(t.Context(), e.cfg.DatabasePath())
	require.NoError(t, err)
	require.NoError(t, db.Close())
	assert.Contains(t, transcript(t, e, check), "is sound")
	require.NoError(t, os.Truncate(e.cfg.DatabasePath(), maxDatabaseRead+1))
	assert.Contains(t, transcript(t, e, check), "skipped database")
	require.NoError(t, os.WriteFile(e.cfg.DatabasePath(), []byte(strings.Repeat("noise", 1000)), 0o600))
	assert.Contains(t, transcript(t, e, check), "problem database")
}
