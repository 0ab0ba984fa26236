"""/play, where a person plays the built-in bots. These games are never stored or rated."""
