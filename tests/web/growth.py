"""Large databases in little time: games that were really played, copied by bulk SQL."""

from dataclasses import replace

from sqlalchemy import text

from arena.model.schedule import new_seed
from arena.standings.scoring import finish
from arena.store import bots, tournaments, writer

_COPIES = [
    "INSERT INTO game SELECT id + :shift, :new, deal + :deals, transcript FROM game "
    "WHERE id BETWEEN :first AND :last",
    "INSERT INTO seat SELECT game_id + :shift, seat, entrant_id + :entrants, rank, tokens "
    "FROM seat WHERE game_id BETWEEN :first AND :last",
    "INSERT INTO fault SELECT game_id + :shift, seat, entrant_id + :entrants, move, kind, message, "
    "detail, restarted FROM fault WHERE game_id BETWEEN :first AND :last",
]


def repeat_tournament(db, number, times):
    """Add a tournament that holds another's games `times` over, rated as any other is."""
    with db.read() as session:
        old = tournaments.load(session, number)
        field = {e.name: bots.snapshot(session, e.name, e.digest) for e in old.plan.entrants}
    plan = replace(old.plan, deals=old.plan.deals * times)
    seed = new_seed()
    made = writer.create(db, "", seed, old.settings, plan, old.trueskill, field, old.withdrawn)
    with writer.claim(db, made) as claim:
        new = claim.tournament
        (entrants,) = {new.entrant_ids[name] - old.entrant_ids[name] for name in field}
        with claim.write() as session:
            for copy in range(times):
                values = {
                    "shift": new.first_game - old.first_game + copy * old.planned_games,
                    "deals": copy * old.plan.deals,
                    "new": made,
                    "entrants": entrants,
                    "first": old.game_ids[0],
                    "last": old.game_ids[-1],
                }
                for statement in _COPIES:
                    session.connection().execute(text(statement), values)
            session.connection().execute(
                text("UPDATE tournament SET games = :games, decisions = :moves WHERE id = :new"),
                {"games": old.games * times, "moves": old.decisions * times, "new": made},
            )
        finish(claim)
    return new


def paths(tournament, bot, opponent):
    """Every kind of page and JSON route, and the filters that cost most."""
    middle = tournament.game_ids[len(tournament.game_ids) // 2]
    return {
        "leaderboard": "/",
        "tournaments": "/tournaments",
        "tournament": f"/tournaments/{tournament.id}",
        "bots": "/bots",
        "bot": f"/bots/{bot}",
        "games": "/games",
        "games, half way down": f"/games?bot={bot}&before={middle}",
        "games with a fault": f"/games?bot={bot}&faults=true",
        "games won against one bot": f"/games?bot={bot}&opponent={opponent}&result=won",
        "games, with none to find": f"/games?bot={bot}&opponent={bot}",
        "replay": f"/games/{tournament.game_ids[-1]}",
        "/api/ratings": "/api/ratings",
        "/api/tournaments/ID": f"/api/tournaments/{tournament.id}",
        "/api/bots/NAME": f"/api/bots/{bot}",
    }
