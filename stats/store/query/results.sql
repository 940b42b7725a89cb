-- name: AddDotaGame :exec
INSERT INTO dota_games (game_id, winner, mode, clock_ms, reporter)
VALUES (?, ?, ?, ?, ?);

-- name: DotaGame :one
SELECT * FROM dota_games WHERE game_id = ?;

-- name: AddDotaPlayer :exec
INSERT INTO dota_players (game_id, color, pid, name, side, hero, level, gold, kills, deaths, assists, creep_kills, creep_denies,
    neutral_kills, tower_kills, rax_kills, courier_kills, item1, item2, item3, item4, item5, item6)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?);

-- name: DotaPlayers :many
SELECT * FROM dota_players WHERE game_id = ? ORDER BY color;

-- name: AddMMDPlayer :exec
INSERT INTO mmd_players (game_id, number, name, flag, reporter, leaver, practicing)
VALUES (?, ?, ?, ?, ?, ?, ?);

-- name: MMDPlayers :many
SELECT * FROM mmd_players WHERE game_id = ? ORDER BY number;

-- name: AddMMDVar :exec
INSERT INTO mmd_vars (game_id, number, name, is_text, number_value, text_value)
VALUES (?, ?, ?, ?, ?, ?);

-- name: MMDVars :many
SELECT * FROM mmd_vars WHERE game_id = ? AND number = ? ORDER BY name;
