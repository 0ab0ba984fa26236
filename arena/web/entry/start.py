"""/start: all that a newcomer needs, made from the server's own settings."""

import shlex
import shutil
from collections import Counter
from dataclasses import dataclass
from functools import cache

from fastapi import APIRouter, Request, Response
from markupsafe import Markup
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers import PythonLexer

from arena.errors import Missing
from arena.store import competition, owners
from arena.web.entry.downloads import download, zipped
from arena.web.entry.venue import Hosted, page
from arena.web.requests import Reading
from arena.workbench.scaffold import starter_files

router = APIRouter(include_in_schema=False)


@dataclass(frozen=True)
class Starter:
    """It is downloaded as `file`, and its strategy is in `edit`. The server `needs` a program."""

    label: str
    file: str
    edit: str
    needs: str = ""

    @property
    def runs_here(self) -> bool:
        return not self.needs or shutil.which(self.needs) is not None


_STARTERS = {
    "python": Starter("Python", "bot.py", "bot.py"),
    "javascript": Starter("JavaScript", "bot.zip", "strategy.js", "npm"),
    "c": Starter("C", "bot.zip", "strategy.c", "cc"),
}


@router.get("/start")
def start(request: Request, venue: Hosted, session: Reading) -> Response:
    rules = venue.hosting.settings.rules
    return page(
        request,
        "start",
        rules=rules,
        copies=Counter(rules.deck),
        limits=venue.hosting.settings.limits,
        closes=competition.closing_time(session),
        closed=competition.is_closed(session),
        has_owners=bool(owners.everyone(session)),
        starters=_STARTERS,
        sample=_sample(),
        shells=_commands(f"{venue.site(request)}/api/submissions", venue.services(request)),
    )


@router.get("/start/{language}/{file}")
def starter(language: str, file: str) -> Response:
    if language not in _STARTERS or file != _STARTERS[language].file:
        raise Missing("There is no such starter. The page Start has one for each language.")
    files = starter_files(language)
    return download(file, files.get(file) or zipped(files))


@cache
def _sample() -> Markup:
    """The Python starter's strategy, in colour."""
    source = starter_files("python")["bot.py"].decode()
    strategy = source[source.index("def score") : source.index("class MyBot")].strip()
    return Markup(highlight(strategy, PythonLexer(), HtmlFormatter(nowrap=True)))


def _commands(url: str, server: str) -> dict[str, dict[str, str]]:
    """For each shell, the lines for each way of entering."""

    def lines(setting: str, curl: str, token: str, address: str, target: str) -> dict[str, str]:
        return {
            "token": setting.format("ARENA_TOKEN", "'YOUR_TOKEN'"),
            "curl": f'{curl} -H "Authorization: Bearer {token}" -F "file=@bot.py" {target}',
            "submit": f"arena submit bot.py --server {address}",
            "connect": f"arena connect bot.py --server {address}",
        }

    quoted = [shlex.quote(server), shlex.quote(url)]
    for_powershell = ["'{}'".format(each.replace("'", "''")) for each in (server, url)]
    return {
        "sh": lines("export {}={}", "curl", "$ARENA_TOKEN", *quoted),
        "PowerShell": lines("$env:{} = {}", "curl.exe", "$env:ARENA_TOKEN", *for_powershell),
    }
