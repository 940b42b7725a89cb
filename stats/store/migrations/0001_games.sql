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
    has_w3mmd   INTEGER NOT NULL
) STRICT;
CREATE INDEX games_by_start ON games (started_at);
CREATE INDEX games_by_seed ON games (seed);

-- An account is an identity that has been credited with a game. Its sums are kept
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
CREATE INDEX players_by_account ON players (account_id, game_id);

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
