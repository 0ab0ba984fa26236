"""From stored games to standings: scoring, series, warnings, and their documents."""
