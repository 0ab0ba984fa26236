"""Love Letter Arena. Its modules are private: use the `arena` command, or `arena_sdk`."""
