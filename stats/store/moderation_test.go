package store

import (
	"net/netip"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/require"

	"wisp/stats"
)

const day = 24 * time.Hour

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func failure[T any](_ T, err error) error { return err }

func addBan(t *testing.T, s *Store, order BanOrder) (Ban, int64) {
	t.Helper()
	ban, auditID, err := s.AddBan(t.Context(), ann, order)
	require.NoError(t, err)
	return ban, auditID
}

// keptOutBy gives the id of the ban that refuses a join, or 0.
func keptOutBy(t *testing.T, s *Store, who stats.Identity, from string) int64 {
	t.Helper()
	address, _ := netip.ParseAddr(from)
	ban, banned, err := s.CheckBan(t.Context(), who, address)
	require.NoError(t, err)
	require.Equal(t, ban.ID != 0, banned)
	return ban.ID
}

func TestBanOnANameHoldsOnItsRealmInAnyCase(t *testing.T) {
	s := openNew(t)
	ban, _ := addBan(t, s, BanOrder{Target: Target{Player: bob}, Reason: "why", GameKey: "a", GameName: "dota"})
	require.Equal(t, ban.ID, keptOutBy(t, s, stats.Identity{Realm: "EURO", Name: "B\xf6B'); --"}, ""))
	require.Zero(t, keptOutBy(t, s, stats.Identity{Realm: "asia", Name: bob.Name}, "192.0.2.1"))
	require.Zero(t, keptOutBy(t, s, stats.Identity{Realm: "euro", Name: "b\xd6b'); --"}, ""))

	id := save(t, s, game("a"))
	require.Equal(t, Ban{
		ID: ban.ID, Target: Target{Player: bob}, Reason: "why", By: ann, At: ban.At, GameKey: "a", GameName: "dota", GameID: id,
	}, must(s.Ban(t.Context(), ban.ID)))
}

func TestBansOnAddressesAndRanges(t *testing.T) {
	s := openNew(t)
	for _, text := range []string{"192.0.2.7", "198.51.100.77/25", "2001:db8::/32"} {
		addBan(t, s, BanOrder{Target: Target{Range: must(ParseRange(text))}})
	}
	for from, want := range map[string]int64{
		"192.0.2.7": 1, "::ffff:192.0.2.7": 1, "192.0.2.6": 0, "198.51.100.0": 2, "198.51.100.127": 2, "198.51.100.128": 0,
		"2001:db8:1::1": 3, "2001:db9::": 0, "": 0,
	} {
		require.Equal(t, want, keptOutBy(t, s, bob, from), from)
	}
	require.Zero(t, keptOutBy(t, s, stats.Identity{}, ""))
	_, _, err := s.Unban(t.Context(), ann, Target{Range: must(ParseRange("198.51.100.1"))}, "")
	require.ErrorIs(t, err, ErrNotFound, "an address does not lift its range")
	_, _, err = s.Unban(t.Context(), ann, Target{Range: must(ParseRange("198.51.100.0/25"))}, "")
	require.NoError(t, err)
	require.Zero(t, keptOutBy(t, s, bob, "198.51.100.0"))
}

func TestBadBansAreRefused(t *testing.T) {
	s := openNew(t)
	for _, order := range []BanOrder{
		{}, {Target: Target{Player: stats.Identity{Name: "x"}}}, {Target: Target{Range: must(ParseRange("0.0.0.0/0"))}},
		{Target: Target{Player: bob}, Length: -1},
	} {
		_, _, err := s.AddBan(t.Context(), ann, order)
		require.ErrorAs(t, err, new(Refusal))
	}
	require.ErrorAs(t, failure(ParseRange("192.0.2")), new(Refusal))
	require.Empty(t, must(s.Audit(t.Context(), Page{})))
}

func TestBansEndAndAreLiftedButStayInHistory(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, s := t.Context(), openNew(t)
		_, banned := addBan(t, s, BanOrder{Target: Target{Player: ann}})
		addBan(t, s, BanOrder{Target: Target{Player: bob}, Length: 2 * day})
		addBan(t, s, BanOrder{Target: Target{Player: bob}, Length: day})
		require.EqualValues(t, 2, keptOutBy(t, s, bob, ""), "the longest")
		require.Equal(t, []int{3, 3, 0}, []int{must(s.CountBans(ctx, "")), must(s.CountBans(ctx, "EURO")), must(s.CountBans(ctx, "asia"))})

		lifted, lift, err := s.Unban(ctx, Terminal, Target{Player: bob}, "sorry")
		require.NoError(t, err)
		require.Len(t, lifted, 2)
		require.Zero(t, keptOutBy(t, s, bob, ""))
		require.Equal(t, Terminal, must(s.BanHistory(ctx, bob, Page{}))[1].LiftedBy)
		must(s.Undo(ctx, ann, lift))
		require.ErrorContains(t, failure(s.Undo(ctx, ann, lift)), "undone already")

		time.Sleep(2*day - time.Millisecond)
		require.EqualValues(t, 2, keptOutBy(t, s, bob, ""))
		time.Sleep(time.Millisecond)
		require.Zero(t, keptOutBy(t, s, bob, ""))
		require.Len(t, must(s.Bans(ctx, BanFilter{}, Page{})), 1)
		must(s.Undo(ctx, ann, banned))
		require.Zero(t, must(s.CountBans(ctx, "")))
		require.EqualValues(t, 2, must(s.Bans(ctx, BanFilter{Past: true}, Page{Before: 3, Size: 1}))[0].ID)
		require.Equal(t, []Action{ActionUndo, ActionUndo, ActionLift, ActionBan, ActionBan, ActionBan},
			each(must(s.Audit(ctx, Page{})), func(e AuditEntry) Action { return e.Action }))
	})
}

func TestJoinCheckSeesAnotherOpenersBanAndWaitsForNoWriter(t *testing.T) {
	path := filepath.Join(t.TempDir(), "wisp.db")
	bot := openAt(t, path)
	require.Zero(t, keptOutBy(t, bot, bob, ""))
	addBan(t, openAt(t, path), BanOrder{Target: Target{Player: bob}})
	require.NoError(t, bot.write(t.Context(), func(*tx) error {
		require.NotZero(t, keptOutBy(t, bot, bob, "192.0.2.1"))
		return nil
	}))
}

func TestChangeAndAuditEntryStandOrFallTogether(t *testing.T) {
	s := openNew(t)
	must(s.writer.Exec(`CREATE TRIGGER full BEFORE INSERT ON audit BEGIN SELECT RAISE(ABORT, 'full'); END`))
	require.Error(t, s.AddAdmin(t.Context(), ann, bob))
	_, _, err := s.AddBan(t.Context(), ann, BanOrder{Target: Target{Player: bob}})
	require.Error(t, err)
	require.Empty(t, must(s.Admins(t.Context(), "")))
	require.Zero(t, keptOutBy(t, s, bob, ""))
}

func TestAdminsAndLanguagesBelongToOneRealm(t *testing.T) {
	ctx, s := t.Context(), openNew(t)
	loud, abroad := stats.Identity{Realm: "EURO", Name: "ANN"}, stats.Identity{Realm: "asia", Name: "Ann"}
	require.NoError(t, s.AddAdmin(ctx, Terminal, ann))
	require.ErrorIs(t, s.AddAdmin(ctx, Terminal, loud), ErrExists)
	require.Empty(t, must(s.Admins(ctx, "asia")))
	require.Equal(t, Terminal, must(s.Admins(ctx, "Euro"))[0].AddedBy)
	require.ErrorIs(t, s.RemoveAdmin(ctx, Terminal, abroad), ErrNotFound)
	require.NoError(t, s.RemoveAdmin(ctx, Terminal, loud))
	require.Empty(t, must(s.Admins(ctx, "")))
	require.ErrorContains(t, failure(s.Undo(ctx, ann, 2)), "cannot be undone", "or an admin could appoint admins")
	require.Len(t, must(s.Audit(ctx, Page{})), 2)

	require.NoError(t, s.SetLanguage(ctx, ann, "de"))
	require.NoError(t, s.SetLanguage(ctx, loud, "ru"))
	require.Equal(t, []string{"ru", ""}, []string{must(s.Language(ctx, ann)), must(s.Language(ctx, abroad))})
}

func TestAltsShareAKnownAddress(t *testing.T) {
	s, other, impostor := openNew(t), game("b"), game("c")
	other.Players[0].Name, other.Players[1].Name = "smurf", "nowhere"
	impostor.Players[0].Name, impostor.Players[0].Verified = "framed", false
	for _, g := range []*stats.Game{game("a"), other, impostor} {
		save(t, s, g)
	}
	require.Equal(t, []Alt{{other.Players[0].Identity, other.Players[0].Address, 1, start}}, must(s.Alts(t.Context(), ann)))
	require.Empty(t, must(s.Alts(t.Context(), bob)))
}

func TestReportFindsItsGameOnceThatIsStored(t *testing.T) {
	ctx, s := t.Context(), openNew(t)
	c := Complaint{GameKey: "a", GameName: "dota", GameTime: time.Minute, By: ann, Player: bob, Reason: "\xff"}
	id := must(s.FileReport(ctx, c))
	require.ErrorIs(t, failure(s.FileReport(ctx, c)), ErrExists)
	require.Zero(t, must(s.OpenReports(ctx, Page{}))[0].GameID)
	gameID := save(t, s, game("a"))
	open := must(s.OpenReports(ctx, Page{}))
	require.Equal(t, []Report{{ID: id, Complaint: c, At: open[0].At, GameID: gameID}}, open)

	resolved := must(s.ResolveReport(ctx, Terminal, id, "warned"))
	require.ErrorAs(t, failure(s.ResolveReport(ctx, Terminal, id, "")), new(Refusal))
	require.Empty(t, must(s.OpenReports(ctx, Page{})))
	require.Equal(t, "warned", must(s.GameReports(ctx, "a"))[0].Resolution)
	must(s.Undo(ctx, ann, resolved))
	require.Equal(t, open, must(s.GameReports(ctx, "a")))
}
