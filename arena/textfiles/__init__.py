"""Text files as people save them: bytes to text, and TOML."""
