# The quick part of `make lint`, with the tools that `make setup` installs.
repos:
  - repo: local
    hooks:
      - id: clang-format
        name: clang-format
        entry: build/venv/bin/clang-format -i
        language: system
        files: \.(c|h|cpp|hpp|cu|cuh)$
      - id: ruff-check
        name: ruff check
        entry: build/venv/bin/ruff check --fix --no-cache
        language: system
        files: \.pyi?$
      - id: ruff-format
        name: ruff format
        entry: build/venv/bin/ruff format --no-cache
        language: system
        files: \.pyi?$
