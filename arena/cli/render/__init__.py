"""Results as text, CSV, Markdown or JSON."""
