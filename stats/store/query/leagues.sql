-- name: AddLeague :one
INSERT INTO leagues (name) VALUES (?) ON CONFLICT (name) DO UPDATE SET name = excluded.name RETURNING id;

-- name: League :one
SELECT * FROM leagues WHERE name = ?;

-- name: Leagues :many
SELECT * FROM leagues ORDER BY id;

-- name: SetStale :exec
UPDATE leagues SET stale = ?, epoch = epoch + 1 WHERE id = ?;

-- name: LeagueRules :many
SELECT since, rules FROM league_rules WHERE league_id = ? ORDER BY since;

-- name: PutRules :exec
INSERT OR REPLACE INTO league_rules (league_id, since, rules) VALUES (?, ?, ?);

-- name: DropRulesSince :exec
DELETE FROM league_rules WHERE league_id = ? AND since >= ?;

-- name: Seasons :many
SELECT * FROM seasons WHERE league_id = ? ORDER BY number;

-- name: PutSeason :exec
INSERT INTO seasons (league_id, number, name, since, rules, began_in) VALUES (?, ?, ?, ?, ?, ?)
ON CONFLICT (league_id, number) DO UPDATE SET rules = excluded.rules;

-- name: DropSeason :exec
DELETE FROM seasons WHERE league_id = ? AND number = ?;

-- name: PutOutcome :exec
INSERT OR REPLACE INTO outcomes (game_id, league_id, ended_at, status, why, winners, causes, ruling) VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: Outcome :one
SELECT * FROM outcomes WHERE game_id = ?;

-- name: PendingBefore :many
SELECT games.id, games.name, games.league, games.started_at, outcomes.why FROM outcomes JOIN games ON games.id = outcomes.game_id
WHERE outcomes.status = 'pending' AND outcomes.game_id < ? ORDER BY outcomes.game_id DESC LIMIT ?;

-- name: PutEntry :exec
INSERT INTO entries (league_id, ended_at, game_key, started_at, lobby_ms, mode, parts) VALUES (?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (league_id, ended_at, game_key) DO UPDATE SET parts = excluded.parts;

-- name: EntriesFrom :many
SELECT ended_at, game_key, started_at, lobby_ms, mode, parts FROM entries
WHERE league_id = sqlc.arg(league_id) AND ended_at >= sqlc.arg(ended_at) AND (ended_at > sqlc.arg(ended_at) OR game_key >= sqlc.arg(game_key))
ORDER BY ended_at, game_key LIMIT CAST(sqlc.arg(size) AS INTEGER);

-- name: EntriesBetween :many
SELECT ended_at, game_key, started_at, lobby_ms, mode, parts FROM entries
WHERE league_id = sqlc.arg(league_id) AND ended_at > sqlc.arg(after) AND ended_at <= sqlc.arg(ended_at)
    AND (ended_at < sqlc.arg(ended_at) OR game_key < sqlc.arg(game_key))
ORDER BY ended_at, game_key;

-- name: EntryFromEnd :one
SELECT ended_at FROM entries WHERE league_id = ? ORDER BY ended_at DESC LIMIT 1 OFFSET ?;

-- name: PutStartingPoint :exec
INSERT INTO starting_points (league_id, account_id, season, tally) VALUES (?, ?, ?, ?)
ON CONFLICT (league_id, account_id) DO UPDATE SET tally = excluded.tally;

-- name: StartingPoints :many
SELECT account_id, season, tally FROM starting_points WHERE league_id = ?;

-- name: MoveStartingPoints :exec
UPDATE starting_points SET season = season - 1 WHERE league_id = ? AND season = ?;

-- name: StandingsOf :many
SELECT * FROM standings WHERE league_id = sqlc.arg(league_id) AND account_id >= sqlc.arg(low) AND account_id <= sqlc.arg(high)
ORDER BY account_id, season;

-- name: PutStanding :exec
INSERT OR REPLACE INTO standings (league_id, account_id, season, imported, rating, highest, games, wins, losses, draws, leaves, streak)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: DropStanding :exec
DELETE FROM standings WHERE league_id = ? AND account_id = ? AND season = ?;

-- name: AddHolders :exec
INSERT INTO rating_counts (league_id, season, rating, holders) VALUES (?, ?, ?, ?)
ON CONFLICT (league_id, season, rating) DO UPDATE SET holders = holders + excluded.holders;

-- name: HoldersAbove :one
SELECT CAST(coalesce(sum(holders), 0) AS INTEGER) FROM rating_counts WHERE league_id = ? AND season = ? AND rating > ?;

-- name: LadderTop :many
SELECT accounts.realm, accounts.name, sqlc.embed(standings) FROM standings JOIN accounts ON accounts.id = standings.account_id
WHERE standings.league_id = ? AND standings.season = ? AND standings.games > 0
ORDER BY standings.rating DESC, standings.account_id LIMIT ?;
