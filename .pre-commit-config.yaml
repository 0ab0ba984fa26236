# The lint step of .ci/run. The tools come from the active virtual environment, so that
# constraints.txt stays the one place that gives their versions.
repos:
  - repo: local
    hooks:
      - id: ruff-check
        name: ruff check
        entry: ruff check --fix --force-exclude
        language: system
        types: [python]
      - id: ruff-format
        name: ruff format
        entry: ruff format --force-exclude
        language: system
        types_or: [python, markdown]
      - id: mypy
        name: mypy
        entry: mypy
        language: system
        files: ^(arena|sdk|example_bots)/.*\.py$
        pass_filenames: false
      - id: lint-imports
        name: lint-imports
        entry: lint-imports --no-logo
        language: system
        files: ^(arena|sdk|example_bots)/.*\.py$
        pass_filenames: false
