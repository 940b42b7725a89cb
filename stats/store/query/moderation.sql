-- name: AddAudit :execlastid
INSERT INTO audit (made_at, by_realm, by_name, deed, subject, detail, target, previous) VALUES (?, ?, ?, ?, ?, ?, ?, ?);

-- name: AuditBefore :many
SELECT * FROM audit WHERE id < ? ORDER BY id DESC LIMIT ?;

-- name: AuditEntry :one
SELECT * FROM audit WHERE id = ?;

-- name: MarkUndone :exec
UPDATE audit SET undone_by = ? WHERE id = ?;

-- name: AddAdmin :execrows
INSERT INTO admins (realm, name, by_realm, by_name, added_at) VALUES (?, ?, ?, ?, ?) ON CONFLICT DO NOTHING;

-- name: RemoveAdmin :execrows
DELETE FROM admins WHERE realm = ? AND name = ?;

-- name: Admins :many
SELECT * FROM admins ORDER BY realm, name;

-- name: SetLanguage :exec
INSERT OR REPLACE INTO languages (realm, name, language) VALUES (?, ?, ?);

-- name: Language :one
SELECT language FROM languages WHERE realm = ? AND name = ?;

-- name: AddAddress :exec
INSERT INTO addresses (account_id, address) VALUES (?, ?) ON CONFLICT DO NOTHING;

-- name: Alts :many
SELECT alt.realm, alt.name, alt.games, alt.last_at, CAST(min(shared.address) AS TEXT) AS address
FROM accounts
JOIN addresses AS own ON own.account_id = accounts.id
JOIN addresses AS shared ON shared.address = own.address AND shared.account_id <> accounts.id
JOIN accounts AS alt ON alt.id = shared.account_id
WHERE accounts.realm = ? AND accounts.name = ?
GROUP BY alt.id ORDER BY alt.last_at DESC, alt.id LIMIT ?;

-- name: AddBan :one
INSERT INTO bans (ban_key, realm, name, network, reason, by_realm, by_name, made_at, ends_at, game_key, game_name, league, played)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id;

-- name: Ban :one
SELECT * FROM ban_details WHERE id = ?;

-- name: BansOfName :many
-- With a bare parameter as its limit, SQLite would compile this anew for every join.
SELECT * FROM ban_details WHERE name = sqlc.arg(name) AND realm = sqlc.arg(realm) AND id < sqlc.arg(id)
ORDER BY id DESC LIMIT CAST(sqlc.arg(size) AS INTEGER);

-- name: BansOfNetworks :many
SELECT * FROM ban_details WHERE network IN (sqlc.slice(networks));

-- name: BansBefore :many
SELECT * FROM ban_details
WHERE id < sqlc.arg(before) AND ends_at + 0 > CAST(sqlc.arg(ends_after) AS INTEGER) AND lifted_in + 0 <= CAST(sqlc.arg(last_lift) AS INTEGER)
    AND (realm = sqlc.arg(realm) OR realm = '' OR sqlc.arg(realm) = '')
ORDER BY id DESC LIMIT sqlc.arg(size);

-- name: CountBans :one
SELECT count(*) FROM bans
WHERE lifted_in = 0 AND ends_at > sqlc.arg(now) AND (realm = sqlc.arg(realm) OR realm = '' OR sqlc.arg(realm) = '');

-- name: SetLifted :exec
UPDATE bans SET lifted_in = ? WHERE id = ?;

-- name: BansLiftedIn :many
SELECT * FROM ban_details WHERE lifted_in = ?;

-- name: BansOfGame :many
SELECT * FROM ban_details WHERE game_key = ? ORDER BY id;

-- name: SetBanEnd :exec
UPDATE bans SET ends_at = ? WHERE id = ?;

-- name: AddReport :one
INSERT INTO reports (game_key, game_name, game_ms, made_at, by_realm, by_name, realm, name, reason)
VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?) ON CONFLICT DO NOTHING RETURNING id;

-- name: Report :one
SELECT * FROM report_details WHERE id = ?;

-- name: OpenReportsBefore :many
SELECT * FROM report_details WHERE id < ? AND resolved_in = 0 ORDER BY id DESC LIMIT ?;

-- name: ReportsOfGame :many
SELECT * FROM report_details WHERE game_key = ? ORDER BY id;

-- name: SetResolved :exec
UPDATE reports SET resolved_in = ? WHERE id = ?;
