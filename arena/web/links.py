"""Where each page is: as a path on the server, or as a file of the static report."""

from collections.abc import Collection
from urllib.parse import urlencode

from arena.results.public import GameFilter
from arena.text import slug
from arena_sdk.rules import Rules


class ServerLinks:
    """`root` is the prefix under which a proxy serves the site."""

    live = True

    def __init__(self, root: str = "") -> None:
        self._root = root.rstrip("/")

    def asset(self, name: str) -> str:
        return self._url(f"/static/{name}")

    def ladder(self, rules: Rules | None = None) -> str:
        return self._url("/", ladder=rules and ladder_key(rules))

    def tournaments(self, page: int = 1) -> str:
        return self._url("/tournaments", page=page if page > 1 else None)

    def tournament(self, number: int) -> str:
        return self._url(f"/tournaments/{number}")

    def bots(self) -> str:
        return self._url("/bots")

    def bot(self, name: str, rules: Rules | None = None, version: str | None = None) -> str:
        return self._url(f"/bots/{slug(name)}", ladder=rules and ladder_key(rules), version=version)

    def games(self, wanted: GameFilter | None = None, before: int | None = None) -> str:
        wanted = wanted or GameFilter()
        return self._url(
            "/games",
            tournament=wanted.tournament,
            bot=wanted.bot and slug(wanted.bot),
            opponent=wanted.opponent and slug(wanted.opponent),
            result={True: "won", False: "lost", None: None}[wanted.won],
            faults="true" if wanted.faults else None,
            before=before,
        )

    def game(self, number: int, seat: int | None = None) -> str:
        return self._url(f"/games/{number}", seat=seat)

    def api(self, path: str = "") -> str:
        return self._url(f"/api{path}")

    def _url(self, path: str, **query: object) -> str:
        text = urlencode({key: value for key, value in query.items() if value is not None})
        return self._root + path + (f"?{text}" if text else "")


class FileLinks:
    """One flat folder, so that every link is a bare file name.

    It holds the replays of `games`, and a page for each name, ladder and version in `records`.
    """

    live = False

    def __init__(self, games: Collection[int], records: Collection[tuple[str, Rules, str]]) -> None:
        self._games, self._records = games, records
        self._ladders = {(name, rules) for name, rules, _ in records}

    def asset(self, name: str) -> str:
        return f"arena-{name}"

    def ladder(self, rules: Rules | None = None) -> str:
        return f"ladder-{ladder_key(rules)}.html" if rules else "index.html"

    def tournaments(self, page: int = 1) -> str:
        return f"tournaments-{page}.html" if page > 1 else "tournaments.html"

    def tournament(self, number: int) -> str:
        return f"tournament-{number}.html"

    def bots(self) -> str:
        return "bots.html"

    def bot(self, name: str, rules: Rules | None = None, version: str | None = None) -> str | None:
        if rules is None:
            return f"bot-{slug(name)}.html"
        if (name, rules, version) in self._records if version else (name, rules) in self._ladders:
            return f"bot-{slug(name)}.{ladder_key(rules)}.html"
        return None

    def games(self, wanted: GameFilter | None = None, before: int | None = None) -> str | None:
        return None if wanted else "games.html"

    def game(self, number: int, seat: int | None = None) -> str | None:
        view = "" if seat is None else f"-seat-{seat}"
        return f"game-{number}{view}.html" if number in self._games else None

    def api(self, path: str = "") -> None:
        return None


Links = ServerLinks | FileLinks
"""A method gives `None` where there is no such page."""


def ladder_key(rules: Rules) -> str:
    return f"{rules.edition}-{rules.players}-{rules.tokens}"
