"""Where each page is: as a path on the server, or as a file of the static report."""

from collections.abc import Collection, Mapping
from urllib.parse import urlencode

from arena.text import slug
from arena.web.queries.public import GameFilter, Scope
from arena_sdk.rules import Rules


class ServerLinks:
    """`root` is the prefix under which a proxy serves the site. If `hosted`, it can be entered."""

    live = True

    def __init__(self, root: str = "", *, hosted: bool = False) -> None:
        self._root, self.hosted = root.rstrip("/"), hosted

    def asset(self, name: str) -> str:
        return self._url(f"/static/{name}")

    def ladder(self, rules: Rules | None = None) -> str:
        return self._url("/", ladder=rules)

    def tournaments(self, page: int = 1, rules: Rules | None = None) -> str:
        return self._url("/tournaments", ladder=rules, page=page if page > 1 else None)

    def tournament(self, number: int) -> str:
        return self._url(f"/tournaments/{number}")

    def bots(self, rules: Rules | None = None) -> str:
        return self._url("/bots", ladder=rules)

    def bot(self, name: str, scope: Scope | None = None) -> str:
        return self._url(f"/bots/{slug(name)}", **vars(scope or Scope()))

    def games(self, wanted: GameFilter | None = None, before: int | None = None) -> str:
        wanted = wanted or GameFilter()
        return self._url(
            "/games",
            bot=wanted.bot and slug(wanted.bot),
            **vars(wanted.scope),
            opponent=wanted.opponent and slug(wanted.opponent),
            opponent_version=wanted.opponent_version,
            result={True: "won", False: "lost", None: None}[wanted.won],
            faults="true" if wanted.faults else None,
            rated="true" if wanted.rated else None,
            before=before,
        )

    def game(self, number: int, seat: int | None = None) -> str:
        return self._url(f"/games/{number}", seat=seat)

    def api(self, path: str = "") -> str:
        return self._url(f"/api{path}")

    def screen(self, rules: Rules | None = None) -> str:
        return self._url("/screen", ladder=rules)

    def play(self, game: str = "") -> str:
        return self._url(f"/play/{game}" if game else "/play")

    def start(self) -> str:
        return self._url("/start")

    def starter(self, language: str, file: str) -> str:
        return self._url(f"/start/{language}/{file}")

    def submit(self) -> str:
        return self._url("/submit")

    def sign_in(self) -> str:
        return self._url("/sign-in")

    def sign_out(self) -> str:
        return self._url("/sign-out")

    def mine(self, name: str | None = None, tournament: int | None = None) -> str:
        return self._url("/mine", bot=name and slug(name), tournament=tournament)

    def own_version(self, version: str) -> str:
        return self._url(f"/mine/versions/{version}")

    def _url(self, path: str, ladder: Rules | None = None, **query: object) -> str:
        query = {"ladder": ladder and ladder_key(ladder), **query}
        text = urlencode({key: value for key, value in query.items() if value is not None})
        return self._root + path + (f"?{text}" if text else "")


class FileLinks:
    """One flat folder, so that every link is a bare file name.

    It holds the replays of `games`. `records` has the file for each bot and scope that has one.
    """

    live = hosted = False

    def __init__(self, games: Collection[int], records: Mapping[tuple[str, Scope], str]) -> None:
        self._games, self._records = games, records

    def asset(self, name: str) -> str:
        return f"arena-{name}"

    def ladder(self, rules: Rules | None = None) -> str:
        return f"ladder-{ladder_key(rules)}.html" if rules else "index.html"

    def tournaments(self, page: int = 1, rules: Rules | None = None) -> str:
        return _file(f"tournaments-{page}" if page > 1 else "tournaments", rules)

    def tournament(self, number: int) -> str:
        return f"tournament-{number}.html"

    def bots(self, rules: Rules | None = None) -> str:
        return _file("bots", rules)

    def bot(self, name: str, scope: Scope | None = None) -> str | None:
        return self._records.get((name, scope or Scope()))

    def games(self, wanted: GameFilter | None = None, before: int | None = None) -> str | None:
        rules = wanted.ladder if wanted else None
        return _file("games", rules) if wanted in (None, GameFilter(ladder=rules)) else None

    def game(self, number: int, seat: int | None = None) -> str | None:
        view = "" if seat is None else f"-seat-{seat}"
        return f"game-{number}{view}.html" if number in self._games else None

    def api(self, path: str = "") -> None:
        return None


Links = ServerLinks | FileLinks
"""A method gives `None` where there is no such page."""


def ladder_key(rules: Rules) -> str:
    return f"{rules.edition}-{rules.players}-{rules.tokens}"


def record_file(name: str, scope: Scope) -> str:
    place = f".tournament-{scope.tournament}" if scope.tournament else ""
    return _file(
        f"bot-{slug(name)}{place}" + (f".{scope.version}" if scope.version else ""), scope.ladder
    )


def _file(stem: str, rules: Rules | None) -> str:
    return f"{stem}.{ladder_key(rules)}.html" if rules else f"{stem}.html"
