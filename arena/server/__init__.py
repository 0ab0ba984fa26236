"""A hosted competition: submissions, remote bots, and a ladder that runs itself."""
