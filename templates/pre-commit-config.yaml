repos:
  - repo: local
    hooks:
      - id: gitmem-scan
        name: No credentials in memory
        entry: gitmem scan --
        language: system
