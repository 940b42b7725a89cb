-- name: GameIDByKey :one
SELECT id FROM games WHERE host_key = ?;

-- name: NamesBySeed :many
SELECT games.id, players.name FROM games JOIN players ON players.game_id = games.id
WHERE games.seed = ? ORDER BY games.id;

-- name: AddGame :execlastid
INSERT INTO games (host_key, name, map, map_path, version, owner_realm, owner_name, private, seed, started_at, duration_ms, has_w3mmd,
    league, mode, vote, vote_team, vote_ms)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: Game :one
SELECT * FROM games WHERE id = ?;

-- name: LatestGame :one
SELECT CAST(coalesce(max(id), 0) AS INTEGER) FROM games;

-- name: AddPlayer :exec
INSERT INTO players (game_id, position, account_id, realm, name, pid, color, team, observer, verified, address, load_ms, left_ms,
    reason)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: AddPlaysFrom :exec
INSERT INTO plays (account_id, game_id, position)
SELECT account_id, game_id, position FROM players WHERE players.game_id >= ? AND account_id IS NOT NULL ORDER BY account_id, game_id;

-- name: Players :many
SELECT * FROM players WHERE game_id = ? ORDER BY position;

-- name: AddDispute :exec
INSERT INTO disputes (game_id, position, reason)
VALUES (?, ?, ?);

-- name: Disputes :many
SELECT reason FROM disputes WHERE game_id = ? ORDER BY position;

-- name: AddEvent :exec
INSERT INTO events (game_id, position, at_ms, kind, actor, target, detail, sender)
VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: Events :many
SELECT * FROM events WHERE game_id = ? ORDER BY position;

-- name: AddChatLine :exec
INSERT INTO chat_lines (game_id, position, at_ms, name, scope, line)
VALUES (?, ?, ?, ?, ?, ?);

-- name: ChatLines :many
SELECT * FROM chat_lines WHERE game_id = ? ORDER BY position;
