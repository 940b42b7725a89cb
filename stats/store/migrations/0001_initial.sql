-- +goose Up

-- Times of day are Unix milliseconds. Text holds the bytes that players sent, valid UTF-8 or not.
CREATE TABLE games (
    id          INTEGER PRIMARY KEY AUTOINCREMENT, -- never given twice: it names the replay
    host_key    TEXT NOT NULL UNIQUE,
    name        TEXT NOT NULL,
    map         TEXT NOT NULL,
    map_path    TEXT NOT NULL,
    version     TEXT NOT NULL,
    owner_realm TEXT NOT NULL,
    owner_name  TEXT NOT NULL,
    private     INTEGER NOT NULL,
    seed        INTEGER NOT NULL,
    started_at  INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL,
    has_w3mmd   INTEGER NOT NULL,
    league      TEXT NOT NULL,
    mode        TEXT NOT NULL,
    vote        TEXT NOT NULL, -- empty unless one decided the game
    vote_team   INTEGER NOT NULL,
    vote_ms     INTEGER NOT NULL
) STRICT;
CREATE INDEX games_by_start ON games (started_at);
CREATE INDEX games_by_seed ON games (seed);

-- An account is an identity that has been credited with a game or a rating. Its sums are kept
-- up with every game, so that a summary is one row however much somebody has played.
CREATE TABLE accounts (
    id           INTEGER PRIMARY KEY,
    realm        TEXT NOT NULL COLLATE NOCASE, -- NOCASE folds ASCII only, as realms do
    name         TEXT NOT NULL COLLATE NOCASE,
    games        INTEGER NOT NULL,
    first_at     INTEGER NOT NULL,
    last_at      INTEGER NOT NULL,
    loads        INTEGER NOT NULL, -- games with a known load time
    load_ms      INTEGER NOT NULL,
    stayed       REAL NOT NULL,
    UNIQUE (realm, name)
) STRICT;

CREATE TABLE players (
    game_id    INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    position   INTEGER NOT NULL,
    account_id INTEGER REFERENCES accounts, -- null for observers and unverified names
    realm      TEXT NOT NULL,
    name       TEXT NOT NULL,
    pid        INTEGER NOT NULL,
    color      INTEGER NOT NULL,
    team       INTEGER NOT NULL,
    observer   INTEGER NOT NULL,
    verified   INTEGER NOT NULL,
    address    TEXT NOT NULL,
    load_ms    INTEGER NOT NULL,
    left_ms    INTEGER NOT NULL,
    reason     TEXT NOT NULL,
    PRIMARY KEY (game_id, position)
) STRICT, WITHOUT ROWID;

-- An index of players by account. As a table it can be filled in its own order, once a transaction, which an import needs.
CREATE TABLE plays (
    account_id INTEGER NOT NULL,
    game_id    INTEGER NOT NULL,
    position   INTEGER NOT NULL,
    PRIMARY KEY (account_id, game_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE disputes (
    game_id  INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    position INTEGER NOT NULL,
    reason   TEXT NOT NULL,
    PRIMARY KEY (game_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE events (
    game_id  INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    position INTEGER NOT NULL,
    at_ms    INTEGER NOT NULL,
    kind     TEXT NOT NULL,
    actor    TEXT NOT NULL,
    target   TEXT NOT NULL,
    detail   TEXT NOT NULL,
    sender   TEXT NOT NULL,
    PRIMARY KEY (game_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE chat_lines (
    game_id  INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    position INTEGER NOT NULL,
    at_ms    INTEGER NOT NULL,
    name     TEXT NOT NULL,
    scope    TEXT NOT NULL,
    line     TEXT NOT NULL,
    PRIMARY KEY (game_id, position)
) STRICT, WITHOUT ROWID;

CREATE TABLE dota_games (
    game_id  INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE,
    winner   TEXT NOT NULL,
    mode     TEXT NOT NULL,
    clock_ms INTEGER NOT NULL,
    reporter TEXT NOT NULL
) STRICT;

CREATE TABLE dota_players (
    game_id       INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    color         INTEGER NOT NULL,
    pid           INTEGER NOT NULL,
    name          TEXT NOT NULL,
    side          TEXT NOT NULL,
    hero          TEXT NOT NULL,
    level         INTEGER NOT NULL,
    gold          INTEGER NOT NULL,
    kills         INTEGER NOT NULL,
    deaths        INTEGER NOT NULL,
    assists       INTEGER NOT NULL,
    creep_kills   INTEGER NOT NULL,
    creep_denies  INTEGER NOT NULL,
    neutral_kills INTEGER NOT NULL,
    tower_kills   INTEGER NOT NULL,
    rax_kills     INTEGER NOT NULL,
    courier_kills INTEGER NOT NULL,
    item1         TEXT NOT NULL,
    item2         TEXT NOT NULL,
    item3         TEXT NOT NULL,
    item4         TEXT NOT NULL,
    item5         TEXT NOT NULL,
    item6         TEXT NOT NULL,
    PRIMARY KEY (game_id, color)
) STRICT, WITHOUT ROWID;

CREATE TABLE dota_totals (
    account_id    INTEGER PRIMARY KEY REFERENCES accounts,
    games         INTEGER NOT NULL,
    wins          INTEGER NOT NULL,
    losses        INTEGER NOT NULL,
    kills         INTEGER NOT NULL,
    deaths        INTEGER NOT NULL,
    assists       INTEGER NOT NULL,
    creep_kills   INTEGER NOT NULL,
    creep_denies  INTEGER NOT NULL,
    neutral_kills INTEGER NOT NULL,
    tower_kills   INTEGER NOT NULL,
    rax_kills     INTEGER NOT NULL,
    courier_kills INTEGER NOT NULL
) STRICT;

CREATE TABLE mmd_players (
    game_id    INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    number     INTEGER NOT NULL,
    name       TEXT NOT NULL,
    flag       TEXT NOT NULL,
    reporter   TEXT NOT NULL,
    leaver     INTEGER NOT NULL,
    practicing INTEGER NOT NULL,
    PRIMARY KEY (game_id, number)
) STRICT, WITHOUT ROWID;

CREATE TABLE mmd_vars (
    game_id      INTEGER NOT NULL REFERENCES games ON DELETE CASCADE,
    number       INTEGER NOT NULL,
    name         TEXT NOT NULL,
    is_text      INTEGER NOT NULL,
    number_value REAL NOT NULL,
    text_value   TEXT NOT NULL,
    PRIMARY KEY (game_id, number, name)
) STRICT, WITHOUT ROWID;

-- The addresses from which an account has played.
CREATE TABLE addresses (
    account_id INTEGER NOT NULL REFERENCES accounts,
    address    TEXT NOT NULL,
    PRIMARY KEY (account_id, address)
) STRICT, WITHOUT ROWID;
CREATE INDEX addresses_by_address ON addresses (address);

CREATE TABLE languages (
    realm    TEXT NOT NULL COLLATE NOCASE,
    name     TEXT NOT NULL COLLATE NOCASE,
    language TEXT NOT NULL,
    PRIMARY KEY (realm, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE admins (
    realm    TEXT NOT NULL COLLATE NOCASE,
    name     TEXT NOT NULL COLLATE NOCASE,
    by_realm TEXT NOT NULL,
    by_name  TEXT NOT NULL,
    added_at INTEGER NOT NULL,
    PRIMARY KEY (realm, name)
) STRICT, WITHOUT ROWID;

CREATE TABLE audit (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    made_at   INTEGER NOT NULL,
    by_realm  TEXT NOT NULL,
    by_name   TEXT NOT NULL,
    deed      TEXT NOT NULL,
    subject   TEXT NOT NULL,
    detail    TEXT NOT NULL,
    target    INTEGER NOT NULL, -- the id of the ban, game, report, league or entry that the deed names, or 0
    previous  TEXT NOT NULL,    -- the ruling that undoing puts back
    undone_by INTEGER NOT NULL DEFAULT 0
) STRICT;

-- No ban is ever deleted.
CREATE TABLE bans (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    ban_key    TEXT UNIQUE,
    realm      TEXT NOT NULL COLLATE NOCASE,
    name       TEXT NOT NULL COLLATE NOCASE, -- empty if only addresses are banned
    network    TEXT NOT NULL,                -- masked, as 192.0.2.0/24; empty if only a name is banned
    reason     TEXT NOT NULL,
    by_realm   TEXT NOT NULL,
    by_name    TEXT NOT NULL,
    made_at    INTEGER NOT NULL,
    ends_at    INTEGER NOT NULL,             -- the largest integer if never
    game_key   TEXT NOT NULL,
    game_name  TEXT NOT NULL,
    league     TEXT NOT NULL COLLATE NOCASE, -- whose rules made the ban; empty unless it is automatic
    played     INTEGER,                      -- league games before; null unless ends_at follows from the rules
    lifted_in  INTEGER NOT NULL DEFAULT 0    -- the audit entry
) STRICT;
CREATE INDEX bans_by_name ON bans (name, realm);
CREATE INDEX bans_by_network ON bans (network);
CREATE INDEX bans_by_game ON bans (game_key);
CREATE INDEX bans_by_end ON bans (lifted_in, ends_at, realm);

CREATE VIEW ban_details AS
SELECT bans.id, CAST(coalesce(bans.ban_key, '') AS TEXT) AS ban_key, bans.realm, bans.name, bans.network, bans.reason,
    bans.by_realm, bans.by_name, bans.made_at, bans.ends_at, bans.game_key, bans.game_name, bans.league, bans.played,
    bans.lifted_in, audit.deed AS lifting_deed, games.id AS game_id,
    audit.by_realm AS lifter_realm, audit.by_name AS lifter_name, audit.made_at AS lifted_at
FROM bans LEFT JOIN games ON games.host_key = bans.game_key LEFT JOIN audit ON audit.id = bans.lifted_in;

CREATE TABLE leagues (
    id    INTEGER PRIMARY KEY,
    name  TEXT NOT NULL UNIQUE COLLATE NOCASE,
    stale INTEGER NOT NULL DEFAULT 0, -- its ratings wait to be folded afresh
    epoch INTEGER NOT NULL DEFAULT 0  -- rises with each change that spoils a fold under way
) STRICT;

CREATE TABLE league_rules (
    league_id INTEGER NOT NULL REFERENCES leagues,
    since     INTEGER NOT NULL,
    rules     TEXT NOT NULL, -- JSON
    PRIMARY KEY (league_id, since)
) STRICT;

CREATE TABLE seasons (
    league_id INTEGER NOT NULL REFERENCES leagues,
    number    INTEGER NOT NULL,
    name      TEXT NOT NULL,
    since     INTEGER NOT NULL,
    rules     TEXT NOT NULL,
    began_in  INTEGER NOT NULL, -- the audit entry; 0 for the first
    PRIMARY KEY (league_id, number)
) STRICT;

CREATE TABLE outcomes (
    game_id   INTEGER PRIMARY KEY REFERENCES games ON DELETE CASCADE,
    league_id INTEGER NOT NULL REFERENCES leagues,
    ended_at  INTEGER NOT NULL,
    status    TEXT NOT NULL,
    why       TEXT NOT NULL,
    winners   BLOB,             -- a byte for each team
    causes    TEXT NOT NULL,    -- a line for each player
    ruling    TEXT NOT NULL     -- JSON; empty if no admin has ruled
) STRICT;
CREATE INDEX outcomes_pending ON outcomes (game_id) WHERE status = 'pending';

-- A league's games in the order of the fold.
CREATE TABLE entries (
    league_id  INTEGER NOT NULL,
    ended_at   INTEGER NOT NULL,
    game_key   TEXT NOT NULL,
    started_at INTEGER NOT NULL,
    mode       TEXT NOT NULL,
    parts      BLOB NOT NULL, -- see ledger.Entry
    lobby_ms   INTEGER NOT NULL,
    PRIMARY KEY (league_id, ended_at, game_key)
) STRICT, WITHOUT ROWID;

CREATE TABLE starting_points (
    league_id  INTEGER NOT NULL REFERENCES leagues,
    account_id INTEGER NOT NULL REFERENCES accounts,
    season     INTEGER NOT NULL,
    tally      TEXT NOT NULL, -- JSON
    PRIMARY KEY (league_id, account_id)
) STRICT, WITHOUT ROWID;

CREATE TABLE standings (
    league_id  INTEGER NOT NULL,
    account_id INTEGER NOT NULL,
    season     INTEGER NOT NULL,
    imported   INTEGER NOT NULL,
    rating     INTEGER NOT NULL,
    highest    INTEGER NOT NULL,
    games      INTEGER NOT NULL,
    wins       INTEGER NOT NULL,
    losses     INTEGER NOT NULL,
    draws      INTEGER NOT NULL,
    leaves     INTEGER NOT NULL,
    streak     INTEGER NOT NULL,
    PRIMARY KEY (league_id, account_id, season)
) STRICT, WITHOUT ROWID;
CREATE INDEX standings_by_rating ON standings (league_id, season, rating DESC, account_id, games) WHERE games > 0;

-- How many ranked players hold each rating, so that a rank does not count them one by one.
CREATE TABLE rating_counts (
    league_id INTEGER NOT NULL,
    season    INTEGER NOT NULL,
    rating    INTEGER NOT NULL,
    holders   INTEGER NOT NULL,
    PRIMARY KEY (league_id, season, rating)
) STRICT, WITHOUT ROWID;

CREATE TABLE reports (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    game_key    TEXT NOT NULL, -- the game is usually still running
    game_name   TEXT NOT NULL,
    game_ms     INTEGER NOT NULL,
    made_at     INTEGER NOT NULL,
    by_realm    TEXT NOT NULL COLLATE NOCASE,
    by_name     TEXT NOT NULL COLLATE NOCASE,
    realm       TEXT NOT NULL COLLATE NOCASE,
    name        TEXT NOT NULL COLLATE NOCASE,
    reason      TEXT NOT NULL,
    resolved_in INTEGER NOT NULL DEFAULT 0, -- the audit entry
    UNIQUE (game_key, by_realm, by_name, realm, name)
) STRICT;
CREATE INDEX reports_open ON reports (id) WHERE resolved_in = 0;

CREATE VIEW report_details AS
SELECT reports.id, reports.game_key, reports.game_name, reports.game_ms, reports.made_at, reports.by_realm, reports.by_name,
    reports.realm, reports.name, reports.reason, reports.resolved_in, games.id AS game_id,
    audit.by_realm AS resolver_realm, audit.by_name AS resolver_name, audit.made_at AS resolved_at, audit.detail AS resolution
FROM reports LEFT JOIN games ON games.host_key = reports.game_key LEFT JOIN audit ON audit.id = reports.resolved_in;

-- What the site lists, summed up as games are stored.
CREATE INDEX games_by_map ON games (map, started_at);
CREATE INDEX accounts_by_name ON accounts (name);

CREATE TABLE hero_totals (
    hero    TEXT PRIMARY KEY,
    map     TEXT NOT NULL, -- of one of the games that were stored last; it names the hero
    games   INTEGER NOT NULL,
    wins    INTEGER NOT NULL,
    losses  INTEGER NOT NULL,
    kills   INTEGER NOT NULL,
    deaths  INTEGER NOT NULL,
    assists INTEGER NOT NULL
) STRICT, WITHOUT ROWID;

CREATE TABLE activity (
    kind        TEXT NOT NULL, -- 'map' or 'month'
    name        TEXT NOT NULL, -- a month is as 2026-05, in UTC
    games       INTEGER NOT NULL,
    duration_ms INTEGER NOT NULL,
    last_at     INTEGER NOT NULL,
    PRIMARY KEY (kind, name)
) STRICT, WITHOUT ROWID;
