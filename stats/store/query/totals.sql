-- name: CreditHero :exec
INSERT INTO hero_totals (hero, map, games, wins, losses, kills, deaths, assists) VALUES (?, ?, ?, ?, ?, ?, ?, ?)
ON CONFLICT (hero) DO UPDATE SET
    map = excluded.map,
    games = games + excluded.games,
    wins = wins + excluded.wins,
    losses = losses + excluded.losses,
    kills = kills + excluded.kills,
    deaths = deaths + excluded.deaths,
    assists = assists + excluded.assists;

-- name: CountActivity :exec
INSERT INTO activity (kind, name, games, duration_ms, last_at) VALUES (?, ?, 1, ?, ?)
ON CONFLICT (kind, name) DO UPDATE SET
    games = games + 1,
    duration_ms = duration_ms + excluded.duration_ms,
    last_at = max(last_at, excluded.last_at);

-- name: IsEmpty :one
SELECT CAST(NOT (EXISTS (SELECT 1 FROM games) OR EXISTS (SELECT 1 FROM accounts) OR EXISTS (SELECT 1 FROM bans)
    OR EXISTS (SELECT 1 FROM admins) OR EXISTS (SELECT 1 FROM audit)) AS BOOLEAN);
