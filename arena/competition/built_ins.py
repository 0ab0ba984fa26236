"""The built-in bots that keep entrants company on a hosted ladder."""

from arena.intake.snapshot import BUILT_IN, NASH, built_in, is_nash, nash_plays
from arena.model import Snapshot
from arena.store import bots
from arena.store.database import Database
from arena.text import key_of
from arena_sdk.rules import Rules


def on_ladder(db: Database, rules: Rules) -> list[Snapshot]:
    """`nash` stays away if it cannot play by `rules`, or if somebody's own bot has its name."""
    with db.read() as session:
        namesakes = (each for each in bots.versions(session) if key_of(each.name) == NASH)
        free = all(is_nash(bots.snapshot(session, each.name, each.digest)) for each in namesakes)
    return [built_in(name) for name in (*BUILT_IN, *[NASH] * (free and nash_plays(rules)))]
