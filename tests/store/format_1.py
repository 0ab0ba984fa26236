"""The tables as the first release made them, for testing migrations on any kind of database."""

import sqlalchemy as sa
from alembic import op

BIG = sa.BigInteger().with_variant(sa.Integer(), "sqlite")


def upgrade() -> None:
    op.create_table(
        "bot_file",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("path", sa.String(), nullable=False),
        sa.Column("content", sa.LargeBinary(), nullable=False),
        sa.PrimaryKeyConstraint("digest", "path", name="pk_bot_file"),
    )
    op.create_table(
        "closure",
        sa.Column("created", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("created", name="pk_closure"),
    )
    op.create_table(
        "ladder",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("edition", sa.String(), nullable=False),
        sa.Column("players", sa.Integer(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.Column("updated", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_ladder"),
        sa.UniqueConstraint("edition", "players", "tokens", name="uq_ladder_edition"),
    )
    op.create_table(
        "ladder_round",
        sa.Column("seed", sa.String(), nullable=False),
        sa.PrimaryKeyConstraint("seed", name="pk_ladder_round"),
    )
    op.create_table(
        "owner",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("created", sa.Float(), nullable=False),
        sa.PrimaryKeyConstraint("id", name="pk_owner"),
        sa.UniqueConstraint("key", name="uq_owner_key"),
    )
    op.create_table(
        "tournament",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("seed", sa.String(), nullable=False),
        sa.Column("edition", sa.String(), nullable=False),
        sa.Column("players", sa.Integer(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.Column("settings", sa.JSON(), nullable=False),
        sa.Column("plan", sa.JSON(), nullable=False),
        sa.Column("trueskill", sa.JSON(), nullable=False),
        sa.Column("first_game", BIG, nullable=False),
        sa.Column("planned_games", BIG, nullable=False),
        sa.Column("units_done", BIG, nullable=False),
        sa.Column("games", BIG, nullable=False),
        sa.Column("decisions", BIG, nullable=False),
        sa.Column("created", sa.Float(), nullable=False),
        sa.Column("updated", sa.Float(), nullable=False),
        sa.Column("finished", sa.Float(), nullable=True),
        sa.Column("runner", sa.String(), nullable=True),
        sa.PrimaryKeyConstraint("id", name="pk_tournament"),
    )
    op.create_table(
        "counted_deals",
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("seed_hash", sa.String(), nullable=False),
        sa.Column("seats", sa.String(), nullable=False),
        sa.Column("deals", BIG, nullable=False),
        sa.ForeignKeyConstraint(["ladder_id"], ["ladder.id"], name="fk_counted_deals_ladder_id"),
        sa.PrimaryKeyConstraint("ladder_id", "seed_hash", "seats", name="pk_counted_deals"),
    )
    op.create_table(
        "game",
        sa.Column("id", BIG, autoincrement=False, nullable=False),
        sa.Column("tournament_id", sa.Integer(), nullable=False),
        sa.Column("deal", BIG, nullable=False),
        sa.Column("transcript", sa.LargeBinary(), nullable=False),
        sa.ForeignKeyConstraint(["tournament_id"], ["tournament.id"], name="fk_game_tournament_id"),
        sa.PrimaryKeyConstraint("id", name="pk_game"),
    )
    op.create_table(
        "ladder_tally",
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("bots", sa.String(), nullable=False),
        sa.Column("sums", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(["ladder_id"], ["ladder.id"], name="fk_ladder_tally_ladder_id"),
        sa.PrimaryKeyConstraint("ladder_id", "bots", name="pk_ladder_tally"),
    )
    op.create_table(
        "submission",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("owner_id", sa.Integer(), nullable=False),
        sa.Column("created", sa.Float(), nullable=False),
        sa.Column("pending", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["owner.id"], name="fk_submission_owner_id"),
        sa.PrimaryKeyConstraint("id", name="pk_submission"),
    )
    op.create_index("ix_submission_owner_id", "submission", ["owner_id"], unique=False)
    op.create_table(
        "token",
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("owner_id", sa.Integer(), nullable=False),
        sa.Column("created", sa.Float(), nullable=False),
        sa.Column("revoked", sa.Float(), nullable=True),
        sa.ForeignKeyConstraint(["owner_id"], ["owner.id"], name="fk_token_owner_id"),
        sa.PrimaryKeyConstraint("digest", name="pk_token"),
    )
    op.create_index("ix_token_owner_id", "token", ["owner_id"], unique=False)
    op.create_table(
        "tournament_tally",
        sa.Column("tournament_id", sa.Integer(), nullable=False),
        sa.Column("bots", sa.String(), nullable=False),
        sa.Column("sums", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["tournament_id"], ["tournament.id"], name="fk_tournament_tally_tournament_id"
        ),
        sa.PrimaryKeyConstraint("tournament_id", "bots", name="pk_tournament_tally"),
    )
    op.create_table(
        "version",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("digest", sa.String(), nullable=False),
        sa.Column("remote", sa.Boolean(), nullable=False),
        sa.Column("created", sa.Float(), nullable=False),
        sa.Column("entered", sa.Float(), nullable=False),
        sa.Column("retired", sa.Boolean(), nullable=False),
        sa.Column("owner_id", sa.Integer(), nullable=True),
        sa.ForeignKeyConstraint(["owner_id"], ["owner.id"], name="fk_version_owner_id"),
        sa.PrimaryKeyConstraint("id", name="pk_version"),
        sa.UniqueConstraint("name", "digest", name="uq_version_name"),
    )
    op.create_index("ix_version_owner_id", "version", ["owner_id"], unique=False)
    op.create_table(
        "entrant",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("tournament_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=True),
        sa.Column("scheduled", sa.Boolean(), nullable=False),
        sa.Column("withdrawn", sa.String(), nullable=True),
        sa.ForeignKeyConstraint(
            ["tournament_id"], ["tournament.id"], name="fk_entrant_tournament_id"
        ),
        sa.ForeignKeyConstraint(["version_id"], ["version.id"], name="fk_entrant_version_id"),
        sa.PrimaryKeyConstraint("id", name="pk_entrant"),
        sa.UniqueConstraint("tournament_id", "name", name="uq_entrant_tournament_id"),
    )
    op.create_index("ix_entrant_version_id", "entrant", ["version_id"], unique=False)
    op.create_table(
        "entry",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("owner_id", sa.Integer(), nullable=False),
        sa.Column("placed", sa.Boolean(), nullable=False),
        sa.Column("upload_id", sa.Integer(), nullable=True),
        sa.Column("barred", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["owner_id"], ["owner.id"], name="fk_entry_owner_id"),
        sa.ForeignKeyConstraint(["upload_id"], ["version.id"], name="fk_entry_upload_id"),
        sa.PrimaryKeyConstraint("key", name="pk_entry"),
    )
    op.create_index("ix_entry_owner_id", "entry", ["owner_id"], unique=False)
    op.create_table(
        "rating",
        sa.Column("mu", sa.Float(), nullable=False),
        sa.Column("sigma", sa.Float(), nullable=False),
        sa.Column("seat_games", sa.JSON(), nullable=False),
        sa.Column("seat_wins", sa.JSON(), nullable=False),
        sa.Column("faults", sa.JSON(), nullable=False),
        sa.Column("history", sa.JSON(), nullable=False),
        sa.Column("moves", BIG, nullable=False),
        sa.Column("seconds", sa.Float(), nullable=False),
        sa.Column("ladder_id", sa.Integer(), nullable=False),
        sa.Column("version_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["ladder_id"], ["ladder.id"], name="fk_rating_ladder_id"),
        sa.ForeignKeyConstraint(["version_id"], ["version.id"], name="fk_rating_version_id"),
        sa.PrimaryKeyConstraint("ladder_id", "version_id", name="pk_rating"),
    )
    op.create_table(
        "effort",
        sa.Column("entrant_id", sa.Integer(), nullable=False),
        sa.Column("moves", BIG, nullable=False),
        sa.Column("seconds", sa.Float(), nullable=False),
        sa.ForeignKeyConstraint(["entrant_id"], ["entrant.id"], name="fk_effort_entrant_id"),
        sa.PrimaryKeyConstraint("entrant_id", name="pk_effort"),
    )
    op.create_table(
        "fault",
        sa.Column("game_id", BIG, nullable=False),
        sa.Column("seat", sa.Integer(), nullable=False),
        sa.Column("entrant_id", sa.Integer(), nullable=False),
        sa.Column("move", sa.Integer(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("message", sa.String(), nullable=False),
        sa.Column("detail", sa.String(), nullable=False),
        sa.Column("restarted", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["entrant_id"], ["entrant.id"], name="fk_fault_entrant_id"),
        sa.ForeignKeyConstraint(["game_id"], ["game.id"], name="fk_fault_game_id"),
        sa.PrimaryKeyConstraint("game_id", "seat", name="pk_fault"),
    )
    op.create_index("ix_fault_entrant_id", "fault", ["entrant_id", "game_id"], unique=False)
    op.create_table(
        "log",
        sa.Column("entrant_id", sa.Integer(), nullable=False),
        sa.Column("text", sa.String(), nullable=False),
        sa.ForeignKeyConstraint(["entrant_id"], ["entrant.id"], name="fk_log_entrant_id"),
        sa.PrimaryKeyConstraint("entrant_id", name="pk_log"),
    )
    op.create_table(
        "seat",
        sa.Column("game_id", BIG, nullable=False),
        sa.Column("seat", sa.Integer(), nullable=False),
        sa.Column("entrant_id", sa.Integer(), nullable=False),
        sa.Column("rank", sa.Integer(), nullable=False),
        sa.Column("tokens", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["entrant_id"], ["entrant.id"], name="fk_seat_entrant_id"),
        sa.ForeignKeyConstraint(["game_id"], ["game.id"], name="fk_seat_game_id"),
        sa.PrimaryKeyConstraint("game_id", "seat", name="pk_seat"),
        sqlite_with_rowid=False,
    )
    op.create_index("ix_seat_entrant_id", "seat", ["entrant_id", "game_id"], unique=False)
    op.create_table(
        "standing",
        sa.Column("mu", sa.Float(), nullable=False),
        sa.Column("sigma", sa.Float(), nullable=False),
        sa.Column("seat_games", sa.JSON(), nullable=False),
        sa.Column("seat_wins", sa.JSON(), nullable=False),
        sa.Column("faults", sa.JSON(), nullable=False),
        sa.Column("history", sa.JSON(), nullable=False),
        sa.Column("moves", BIG, nullable=False),
        sa.Column("seconds", sa.Float(), nullable=False),
        sa.Column("entrant_id", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(["entrant_id"], ["entrant.id"], name="fk_standing_entrant_id"),
        sa.PrimaryKeyConstraint("entrant_id", name="pk_standing"),
    )
