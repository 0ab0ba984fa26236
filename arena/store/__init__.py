"""The database: its tables, migrations, one writer, and queries."""
