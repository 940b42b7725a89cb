version: "2"

run:
  allow-serial-runners: true

issues:
  max-issues-per-linter: 0
  max-same-issues: 0

formatters:
  enable: [gofmt]

linters:
  default: standard
  enable:
    - bodyclose
    - copyloopvar
    - depguard
    - durationcheck
    - errorlint
    - forbidigo
    - funlen
    - gocheckcompilerdirectives
    - gocritic
    - intrange
    - makezero
    - nilerr
    - nolintlint
    - revive
    - rowserrcheck
    - sloglint
    - unconvert
    - usestdlibvars
    - usetesting
    - wastedassign

  settings:
    depguard:
      rules:
        # Imports run one way: cmd -> bot -> stats, maps, bnet, w3gs -> mpq, wire.
        nothing-imports-cmd:
          files: [$all]
          deny:
            - { pkg: wisp/cmd, desc: cmd is the top layer }
        bottom-layer:
          files: ["${config-path}/mpq/**", "${config-path}/w3gs/wire/**"]
          list-mode: lax
          allow: [wisp/mpq, wisp/w3gs/wire, wisp/testdata]
          deny:
            - { pkg: wisp/, desc: mpq and wire are the bottom layer }
        bot-is-private:
          files: [$all, "!${config-path}/cmd/**", "!${config-path}/bot/**"]
          deny:
            - { pkg: wisp/bot, desc: only cmd and bot may import bot }
        host-without-manager:
          files: ["${config-path}/bot/host/**"]
          deny:
            - { pkg: wisp/bot/manager, desc: host and manager meet only in link }
        manager-without-host:
          files: ["${config-path}/bot/manager/**"]
          deny:
            - { pkg: wisp/bot/host, desc: host and manager meet only in link }
        pure-game:
          files: ["${config-path}/bot/game/**", "!$test"]
          list-mode: lax
          allow: [net/netip]
          deny:
            - { pkg: net, desc: the game has no sockets }
            - { pkg: os, desc: the game has no files }
            - { pkg: syscall, desc: the game makes no system calls }
            - { pkg: database/sql, desc: the game has no database }
            - { pkg: github.com/mattn/go-sqlite3, desc: the game has no database }
            - { pkg: wisp/stats/store, desc: the game has no database }
    forbidigo:
      analyze-types: true
      forbid:
        - pattern: ^(time\.(Now|Since|Until|Sleep|After|AfterFunc|Tick|NewTicker|NewTimer)|context\.With(Timeout|Deadline)(Cause)?)$
          msg: the game is given the time and never reads a clock
    funlen:
      lines: 60
      statements: -1
    gocritic:
      disabled-checks: [ifElseChain]
    nolintlint:
      require-explanation: true
      require-specific: true
    revive:
      enable-default-rules: true
      rules:
        - name: file-length-limit
          arguments: [{ max: 500, skipBlankLines: true }]

  exclusions:
    presets: [std-error-handling]
    rules:
      - { linters: [forbidigo], path-except: ^bot/game/ }
      - { linters: [forbidigo, funlen], path: _test\.go$ }
      - { linters: [errcheck], source: 'fmt\.Fprint' }
      # A packet's layout is documented on its type.
      - { linters: [revive], text: 'exported method \w+\.(ID|Append|Decode|String|Error) should have comment' }
