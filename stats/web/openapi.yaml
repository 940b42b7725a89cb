openapi: 3.0.3
info:
  title: wisp
  version: "1"
  description: |
    What the stats site shows, and two calls that need a token. Times of day are RFC 3339 in UTC; keys that end in
    `_ms` are milliseconds. Bytes of a name that are not UTF-8 are given as U+FFFD. A list that goes on has `next`,
    the address of its next page.
servers:
  - url: ../..
paths:
  /api/v1/live:
    get:
      summary: Open lobbies and running games. A private one has no name, owner or players.
      responses:
        "200":
          description: Lobbies first.
          content:
            application/json:
              schema:
                type: object
                required: [games, queued]
                properties:
                  games: {type: array, items: {$ref: "#/components/schemas/LiveGame"}}
                  queued: {type: integer}
                  hosts:
                    description: Only in a cluster.
                    type: array
                    items:
                      type: object
                      required: [name, region, online, drained, games, free_accounts]
                      properties:
                        name: {type: string}
                        region: {type: string}
                        online: {type: boolean}
                        drained: {type: boolean}
                        games: {type: integer}
                        free_accounts: {type: integer}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/ladder:
    get:
      summary: A season's standings.
      parameters:
        - $ref: "#/components/parameters/league"
        - $ref: "#/components/parameters/season"
        - $ref: "#/components/parameters/part"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: Empty if there is no league.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Ladder"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/ladder.csv:
    get:
      summary: A season's standings, for a spreadsheet.
      parameters:
        - $ref: "#/components/parameters/league"
        - $ref: "#/components/parameters/season"
        - $ref: "#/components/parameters/part"
        - $ref: "#/components/parameters/sort"
        - $ref: "#/components/parameters/order"
        - $ref: "#/components/parameters/offset"
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 10000, default: 10000}}
      responses:
        "200": {$ref: "#/components/responses/CSV"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/games:
    get:
      summary: Finished games, the one that started last first.
      parameters:
        - $ref: "#/components/parameters/map"
        - $ref: "#/components/parameters/before"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page of games.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Listing"}}
                  next: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/games.csv:
    get:
      summary: Finished games, for a spreadsheet.
      parameters:
        - $ref: "#/components/parameters/map"
        - $ref: "#/components/parameters/before"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {$ref: "#/components/responses/CSV"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/games/{id}:
    get:
      summary: One finished game.
      parameters:
        - {name: id, in: path, required: true, schema: {type: integer}}
      responses:
        "200":
          description: It has `chat` only if the operator publishes chat.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Game"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/players:
    get:
      summary: Players, by name.
      parameters:
        - {name: q, in: query, description: How the name begins., schema: {type: string}}
        - $ref: "#/components/parameters/offset"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page of players.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Account"}}
                  next: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/players/{realm}/{name}:
    get:
      summary: One player's record.
      parameters:
        - $ref: "#/components/parameters/realm"
        - $ref: "#/components/parameters/name"
      responses:
        "200":
          description: Anybody with a game, a rating or a ban has one.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Player"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/players/{realm}/{name}/games:
    get:
      summary: One player's games, the one that was stored last first.
      parameters:
        - $ref: "#/components/parameters/realm"
        - $ref: "#/components/parameters/name"
        - $ref: "#/components/parameters/before"
        - {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 100, default: 50}}
      responses:
        "200":
          description: A page of games.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Part"}}
                  next: {type: string}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/heroes:
    get:
      summary: The 500 most played DotA heroes.
      responses:
        "200":
          description: Sums over all games that are not void.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Hero"}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/maps:
    get:
      summary: Games on the 500 most played maps, and in each month.
      responses:
        "200":
          description: A month is named as 2026-05.
          content:
            application/json:
              schema:
                type: object
                required: [maps, months]
                properties:
                  maps: {type: array, items: {$ref: "#/components/schemas/Activity"}}
                  months: {type: array, items: {$ref: "#/components/schemas/Activity"}}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/bans:
    get:
      summary: Bans, the newest first. Addresses are never given.
      parameters:
        - $ref: "#/components/parameters/past"
        - $ref: "#/components/parameters/before"
        - $ref: "#/components/parameters/limit"
      responses:
        "200":
          description: A page of bans.
          content:
            application/json:
              schema:
                type: object
                required: [items]
                properties:
                  items: {type: array, items: {$ref: "#/components/schemas/Ban"}}
                  next: {type: string}
        default: {$ref: "#/components/responses/Error"}
    post:
      summary: Ban a name, addresses or both.
      security: [{token: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [length]
              properties:
                player: {$ref: "#/components/schemas/Identity"}
                address: {type: string, example: 192.0.2.0/24}
                length: {type: string, description: "Such as 12h or 7d, or forever."}
                reason: {type: string, maxLength: 200}
                game_id: {type: integer, description: The game that gave cause.}
      responses:
        "201":
          description: The ban is in force.
          content:
            application/json:
              schema: {$ref: "#/components/schemas/Ban"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/bans.csv:
    get:
      summary: Bans, for a spreadsheet.
      parameters:
        - $ref: "#/components/parameters/past"
        - $ref: "#/components/parameters/before"
        - $ref: "#/components/parameters/limit"
      responses:
        "200": {$ref: "#/components/responses/CSV"}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/lobbies:
    post:
      summary: Host a game, with slots reserved for some players.
      security: [{token: []}]
      requestBody:
        required: true
        content:
          application/json:
            schema:
              type: object
              required: [name]
              properties:
                name: {type: string}
                map: {type: string, description: "As for !map. Without it, the default map."}
                owner: {$ref: "#/components/schemas/Identity"}
                private: {type: boolean}
                unrated: {type: boolean, description: Even if a league owns the map.}
                mode: {type: string}
                region: {type: string, description: Of a cluster.}
                reserved: {type: array, items: {$ref: "#/components/schemas/Identity"}}
      responses:
        "201":
          description: The lobby is listed, or its owner has a place in the queue.
          content:
            application/json:
              schema:
                type: object
                properties:
                  lobby: {$ref: "#/components/schemas/LiveGame"}
                  queue_place: {type: integer, minimum: 1}
        default: {$ref: "#/components/responses/Error"}
  /api/v1/openapi.yaml:
    get:
      summary: This file.
      responses:
        "200": {description: OpenAPI 3.0.}
        default: {$ref: "#/components/responses/Error"}
components:
  securitySchemes:
    token: {type: http, scheme: bearer, description: From `wisp token create`.}
  parameters:
    before: {name: before, in: query, description: The id of the previous page's last item., schema: {type: integer, minimum: 0}}
    offset: {name: offset, in: query, schema: {type: integer, minimum: 0, default: 0}}
    limit: {name: limit, in: query, schema: {type: integer, minimum: 1, maximum: 500, default: 50}}
    league: {name: league, in: query, description: "Without it, the oldest league.", schema: {type: string}}
    season: {name: season, in: query, description: "Without it, the present season.", schema: {type: integer, minimum: 1}}
    part: {name: q, in: query, description: Any part of a name., schema: {type: string}}
    sort: {name: sort, in: query, schema: {type: string, enum: [rating, games, wins, losses, win_rate, streak, leaves, kda], default: rating}}
    order: {name: order, in: query, schema: {type: string, enum: [desc, asc], default: desc}}
    map: {name: map, in: query, description: Exactly as in a game., schema: {type: string}}
    past: {name: past, in: query, description: Also the bans that are lifted or over., schema: {type: boolean}}
    realm: {name: realm, in: path, required: true, schema: {type: string}}
    name: {name: name, in: path, required: true, schema: {type: string}}
  responses:
    Error:
      description: 400 refused, 401 no valid token, 403 no rights, 404 unknown, 429 too many wrong tokens, 503 busy.
      content:
        application/json:
          schema:
            type: object
            required: [error]
            properties:
              error: {type: string}
    CSV:
      description: UTF-8 with a byte order mark. Text that could be taken for a formula has an apostrophe before it.
      headers:
        Link: {description: "The next page, if there is one.", schema: {type: string}}
      content:
        text/csv:
          schema: {type: string}
  schemas:
    Identity:
      type: object
      required: [realm, name]
      properties:
        realm: {type: string}
        name: {type: string}
    Object:
      type: object
      description: A hero or an item. The name is the code if the map gives none.
      required: [code, name]
      properties:
        code: {type: string}
        name: {type: string}
    LiveGame:
      type: object
      required: [name, map, league, private, phase, since, players, player_count, open_slots]
      properties:
        name: {type: string}
        map: {type: string}
        league: {type: string}
        region: {type: string, description: Only in a cluster.}
        private: {type: boolean}
        owner: {$ref: "#/components/schemas/Identity"}
        phase: {type: string, enum: [lobby, loading, playing]}
        since: {type: string, format: date-time}
        players: {type: array, items: {$ref: "#/components/schemas/Identity"}}
        player_count: {type: integer}
        open_slots: {type: integer}
    Ladder:
      type: object
      required: [leagues, league, seasons, season, total, items]
      properties:
        leagues: {type: array, items: {type: string}}
        league: {type: string}
        seasons: {type: array, items: {$ref: "#/components/schemas/Season"}}
        season: {type: integer}
        total: {type: integer}
        items: {type: array, items: {$ref: "#/components/schemas/Rung"}}
        next: {type: string}
        previous: {type: string}
        stale: {type: boolean, description: The league is being rated again; ratings may yet change.}
    Season:
      type: object
      required: [number, name]
      properties:
        number: {type: integer}
        name: {type: string}
        from: {type: string, format: date-time}
        until: {type: string, format: date-time}
    Rung:
      type: object
      description: Equal ratings share a rank. A streak of losses is negative. Means are of all the player's DotA games.
      required: [realm, name, rank, rating, highest, games, wins, losses, draws, leaves, streak, mean_kills, mean_deaths, mean_assists]
      properties:
        realm: {type: string}
        name: {type: string}
        rank: {type: integer}
        rating: {type: integer}
        highest: {type: integer}
        games: {type: integer}
        wins: {type: integer}
        losses: {type: integer}
        draws: {type: integer}
        leaves: {type: integer}
        streak: {type: integer}
        mean_kills: {type: number}
        mean_deaths: {type: number}
        mean_assists: {type: number}
    Listing:
      type: object
      required: [id, name, map, league, started_at, duration_ms, status, disputed, player_count, winner]
      properties:
        id: {type: integer}
        name: {type: string}
        map: {type: string}
        league: {type: string}
        started_at: {type: string, format: date-time}
        duration_ms: {type: integer}
        status: {type: string, enum: [counted, draw, pending, unrated]}
        disputed: {type: boolean}
        player_count: {type: integer}
        winner: {type: string, enum: [sentinel, scourge, ""]}
    Game:
      type: object
      required: [id, name, map, league, started_at, duration_ms, status, disputed, version, mode, why, disputes, teams, observers, events]
      properties:
        id: {type: integer}
        name: {type: string}
        map: {type: string}
        league: {type: string}
        started_at: {type: string, format: date-time}
        duration_ms: {type: integer}
        status: {type: string, enum: [counted, draw, pending, unrated]}
        disputed: {type: boolean}
        version: {type: string}
        mode: {type: string}
        owner: {$ref: "#/components/schemas/Identity"}
        season: {type: integer}
        stale: {type: boolean, description: The league is being rated again; ratings may yet change.}
        why: {type: string}
        disputes: {type: array, items: {type: string}}
        teams: {type: array, items: {$ref: "#/components/schemas/Team"}}
        observers: {type: array, items: {$ref: "#/components/schemas/Identity"}}
        events: {type: array, items: {$ref: "#/components/schemas/Event"}}
        chat: {type: array, items: {$ref: "#/components/schemas/ChatLine"}}
        replay: {type: string}
    Team:
      type: object
      required: [number, won, players]
      properties:
        number: {type: integer}
        side: {type: string, enum: [sentinel, scourge]}
        won: {type: boolean}
        players: {type: array, items: {$ref: "#/components/schemas/Seat"}}
    Seat:
      type: object
      description: Ratings are 0 unless `rated`. A name that is not `credited` was never proved.
      required: [realm, name, color, credited, left_ms, left, result, rated, rating_before, rating_change, leaver]
      properties:
        realm: {type: string}
        name: {type: string}
        color: {type: integer}
        credited: {type: boolean}
        left_ms: {type: integer}
        left: {type: string}
        result: {type: string, enum: [winner, loser, drawer, ""]}
        rated: {type: boolean}
        rating_before: {type: integer}
        rating_change: {type: integer}
        leaver: {type: boolean}
        dota: {$ref: "#/components/schemas/HeroLine"}
        vars: {type: object, additionalProperties: true, description: "W3MMD variables: numbers and strings."}
    HeroLine:
      type: object
      required: [level, kills, deaths, assists, creep_kills, creep_denies, neutral_kills, tower_kills, rax_kills, courier_kills, gold, items]
      properties:
        hero: {$ref: "#/components/schemas/Object"}
        level: {type: integer}
        kills: {type: integer}
        deaths: {type: integer}
        assists: {type: integer}
        creep_kills: {type: integer}
        creep_denies: {type: integer}
        neutral_kills: {type: integer}
        tower_kills: {type: integer}
        rax_kills: {type: integer}
        courier_kills: {type: integer}
        gold: {type: integer}
        items: {type: array, items: {$ref: "#/components/schemas/Object"}}
    Event:
      type: object
      required: [ms, kind, sender]
      properties:
        ms: {type: integer}
        kind: {type: string}
        actor: {type: string}
        target: {type: string}
        detail: {type: string}
        sender: {type: string}
    ChatLine:
      type: object
      required: [ms, name, scope, text]
      properties:
        ms: {type: integer}
        name: {type: string}
        scope: {type: string}
        text: {type: string}
    Account:
      type: object
      required: [realm, name, games, last_started_at]
      properties:
        realm: {type: string}
        name: {type: string}
        games: {type: integer}
        last_started_at: {type: string, format: date-time}
    Player:
      type: object
      required: [realm, name, games, stay_rate, mean_load_ms, standings, form, bans]
      properties:
        realm: {type: string}
        name: {type: string}
        games: {type: integer}
        first_started_at: {type: string, format: date-time}
        last_started_at: {type: string, format: date-time}
        stay_rate: {type: number}
        mean_load_ms: {type: integer}
        dota: {$ref: "#/components/schemas/DotaTotals"}
        standings: {type: array, items: {$ref: "#/components/schemas/Standing"}}
        form: {$ref: "#/components/schemas/Form"}
        bans: {type: array, items: {$ref: "#/components/schemas/Ban"}}
    DotaTotals:
      type: object
      required: [games, wins, losses, kills, deaths, assists, creep_kills, creep_denies, neutral_kills, tower_kills, rax_kills, courier_kills]
      properties:
        games: {type: integer}
        wins: {type: integer}
        losses: {type: integer}
        kills: {type: integer}
        deaths: {type: integer}
        assists: {type: integer}
        creep_kills: {type: integer}
        creep_denies: {type: integer}
        neutral_kills: {type: integer}
        tower_kills: {type: integer}
        rax_kills: {type: integer}
        courier_kills: {type: integer}
    Standing:
      type: object
      required: [league, rank, rating, highest, games, wins, losses, draws, leaves, streak]
      properties:
        league: {type: string}
        rank: {type: integer}
        rating: {type: integer}
        highest: {type: integer}
        games: {type: integer}
        wins: {type: integer}
        losses: {type: integer}
        draws: {type: integer}
        leaves: {type: integer}
        streak: {type: integer}
    Form:
      type: object
      description: Sums over the latest 100 games.
      required: [games, wins, losses, longest_win_streak, longest_loss_streak, heroes, allies]
      properties:
        games: {type: integer}
        wins: {type: integer}
        losses: {type: integer}
        longest_win_streak: {type: integer}
        longest_loss_streak: {type: integer}
        heroes: {type: array, items: {$ref: "#/components/schemas/Hero"}}
        allies: {type: array, items: {$ref: "#/components/schemas/Ally"}}
    Ally:
      type: object
      required: [realm, name, games, wins, losses]
      properties:
        realm: {type: string}
        name: {type: string}
        games: {type: integer}
        wins: {type: integer}
        losses: {type: integer}
    Hero:
      type: object
      required: [code, name, games, wins, losses, kills, deaths, assists]
      properties:
        code: {type: string}
        name: {type: string}
        games: {type: integer}
        wins: {type: integer}
        losses: {type: integer}
        kills: {type: integer}
        deaths: {type: integer}
        assists: {type: integer}
    Part:
      type: object
      required: [id, name, map, league, started_at, duration_ms, status, disputed, kills, deaths, assists, result, rated, rating_before, rating_change, leaver]
      properties:
        id: {type: integer}
        name: {type: string}
        map: {type: string}
        league: {type: string}
        started_at: {type: string, format: date-time}
        duration_ms: {type: integer}
        status: {type: string, enum: [counted, draw, pending, unrated]}
        disputed: {type: boolean}
        hero: {$ref: "#/components/schemas/Object"}
        kills: {type: integer}
        deaths: {type: integer}
        assists: {type: integer}
        result: {type: string, enum: [winner, loser, drawer, ""]}
        rated: {type: boolean}
        rating_before: {type: integer}
        rating_change: {type: integer}
        leaver: {type: boolean}
    Activity:
      type: object
      required: [name, games, duration_ms, last_started_at]
      properties:
        name: {type: string}
        games: {type: integer}
        duration_ms: {type: integer}
        last_started_at: {type: string, format: date-time}
    Ban:
      type: object
      description: It has no `player` if only addresses are banned, and no `until` if it is for ever.
      required: [id, reason, automatic, at, active, lifted]
      properties:
        id: {type: integer}
        player: {$ref: "#/components/schemas/Identity"}
        reason: {type: string}
        by: {$ref: "#/components/schemas/Identity"}
        automatic: {type: boolean}
        at: {type: string, format: date-time}
        until: {type: string, format: date-time}
        game_id: {type: integer}
        active: {type: boolean}
        lifted: {type: boolean}
