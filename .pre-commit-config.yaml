# Run `make setup` first.
repos:
  - repo: local
    hooks:
      - id: gitmem-scan
        name: gitmem scan
        entry: .venv/bin/gitmem scan --
        language: system
        # These hold the detector's patterns and examples.
        exclude: ^(gitmem/(data|secrets)/|tests/test_detector|benchmarks/secret)
      - id: ruff
        name: ruff check
        entry: .venv/bin/ruff check
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: .venv/bin/ruff format --check
        language: system
        types: [python]
      - id: mypy
        name: mypy
        entry: .venv/bin/mypy
        language: system
        files: ^gitmem/
        pass_filenames: false
