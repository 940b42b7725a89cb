# First: docker compose run --rm wisp init. See docs/install.md.
services:
  wisp:
    build: .
    restart: unless-stopped
    # LAN adverts do not cross Docker's bridge, and bans need the players' own addresses.
    network_mode: host
    volumes:
      - wisp:/wisp
      - ./wisp-maps:/wisp/maps:ro
    # Stopping waits for the running games.
    stop_grace_period: 3h
    ulimits:
      nofile: 65536
    read_only: true
    tmpfs: [/tmp]
    cap_drop: [ALL]
    security_opt: ["no-new-privileges:true"]

volumes:
  wisp:
