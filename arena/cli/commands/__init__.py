"""Each command reads its flags, calls the package that does the work, and renders the result."""
