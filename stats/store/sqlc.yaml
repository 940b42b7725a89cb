# After a change to migrations/ or query/*.sql, run `sqlc generate` here and commit the output.
version: "2"
sql:
  - engine: sqlite
    schema: migrations
    queries: query
    gen:
      go:
        package: query
        out: query
        omit_unused_structs: true
        omit_sqlc_version: true
        initialisms: [id, pid, mmd, w3mmd]
        overrides:
          - {column: "*.private", go_type: bool}
          - {column: "*.has_w3mmd", go_type: bool}
          - {column: "*.observer", go_type: bool}
          - {column: "*.verified", go_type: bool}
          - {column: "*.leaver", go_type: bool}
          - {column: "*.practicing", go_type: bool}
          - {column: "*.is_text", go_type: bool}
          - {column: "*.pid", go_type: uint8}
          - {column: "*.color", go_type: uint8}
          - {column: "*.team", go_type: uint8}
          - {column: "*.position", go_type: int}
          - {column: "*.number", go_type: int}
          - {column: "*.level", go_type: int}
          - {column: "*.gold", go_type: int}
          - {column: "*.games", go_type: int}
          - {column: "*.wins", go_type: int}
          - {column: "*.losses", go_type: int}
          - {column: "*.*kills", go_type: int}
          - {column: "*.deaths", go_type: int}
          - {column: "*.assists", go_type: int}
          - {column: "*.creep_denies", go_type: int}
          - {column: "*.seed", go_type: uint32}
          - {column: "*.vote_team", go_type: uint8}
          - {column: "*.stale", go_type: bool}
          - {column: "*.imported", go_type: bool}
          - {column: "*.season", go_type: int}
          - {column: "*.rating", go_type: int}
          - {column: "*.highest", go_type: int}
          - {column: "*.draws", go_type: int}
          - {column: "*.leaves", go_type: int}
          - {column: "*.streak", go_type: int}
          - {column: "*.holders", go_type: int}
