"""What the site asks of the database. `public` is its only way to tournaments and games."""
