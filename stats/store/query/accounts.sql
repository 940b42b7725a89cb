-- name: AccountID :one
SELECT id, name FROM accounts WHERE realm = ? AND name = ?;

-- name: AddAccount :execlastid
INSERT INTO accounts (realm, name, games, first_at, last_at, loads, load_ms, stayed) VALUES (?, ?, 0, 9223372036854775807, -9223372036854775807, 0, 0, 0);

-- name: RespellAccount :exec
UPDATE accounts SET name = ? WHERE id = ? AND last_at <= ?;

-- name: CreditAccount :exec
UPDATE accounts SET games = games + sqlc.arg(games),
    first_at = min(first_at, CAST(sqlc.arg(first_at) AS INTEGER)), last_at = max(last_at, CAST(sqlc.arg(last_at) AS INTEGER)),
    loads = loads + sqlc.arg(loads), load_ms = load_ms + sqlc.arg(load_ms), stayed = stayed + sqlc.arg(stayed)
WHERE id = sqlc.arg(id);

-- name: Account :one
SELECT * FROM accounts WHERE realm = ? AND name = ?;

-- name: CreditDota :exec
INSERT INTO dota_totals (account_id, games, wins, losses, kills, deaths, assists,
    creep_kills, creep_denies, neutral_kills, tower_kills, rax_kills, courier_kills)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (account_id) DO UPDATE SET
    games = games + excluded.games,
    wins = wins + excluded.wins,
    losses = losses + excluded.losses,
    kills = kills + excluded.kills,
    deaths = deaths + excluded.deaths,
    assists = assists + excluded.assists,
    creep_kills = creep_kills + excluded.creep_kills,
    creep_denies = creep_denies + excluded.creep_denies,
    neutral_kills = neutral_kills + excluded.neutral_kills,
    tower_kills = tower_kills + excluded.tower_kills,
    rax_kills = rax_kills + excluded.rax_kills,
    courier_kills = courier_kills + excluded.courier_kills;

-- name: DotaTotals :one
SELECT accounts.realm, accounts.name, dota_totals.* FROM accounts JOIN dota_totals ON dota_totals.account_id = accounts.id
WHERE accounts.realm = ? AND accounts.name = ? AND dota_totals.games > 0;

-- name: LastAccount :one
SELECT CAST(coalesce(max(id), 0) AS INTEGER) FROM accounts;
