"""From stored games to what people read: standings, JSON documents, exports and words."""
