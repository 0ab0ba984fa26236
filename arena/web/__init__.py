"""The web site, its JSON routes, and the same site as static files."""
