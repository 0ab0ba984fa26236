"""What the entering pages know of the server that they run in."""

from dataclasses import dataclass
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import urlsplit

from fastapi import Depends, Request
from fastapi.responses import HTMLResponse
from markdown_it import MarkdownIt
from markupsafe import Markup
from pydantic import Field

from arena.competition.admissions import Admissions
from arena.competition.hosting import Hosting
from arena.competition.uploads import Uploads
from arena.errors import BadInput, Missing
from arena.model.settings import Group
from arena.quantities import size
from arena.text import printable
from arena.textfiles.decoding import TEXT, decode
from arena.web.pages import render
from arena.web.play.games import PracticeGames
from arena.web.routes import links_for

_LONGEST_ABOUT = 256 << 10


class Introduction(Group, frozen=True):
    """The organiser's own words, for /start."""

    title: str = Field(default="", title="TEXT", description="The competition's name, for /start.")
    about: Path | None = Field(
        default=None, title="FILE", description="Markdown for /start: prizes, times, whom to ask."
    )


@dataclass(frozen=True)
class Venue:
    """`grpc_port` is `None` if a proxy offers the services at the site's own address."""

    hosting: Hosting
    admissions: Admissions
    uploads: Uploads
    practice: PracticeGames
    title: str
    about: Markup
    site_url: str | None
    grpc_port: int | None

    def site(self, request: Request) -> str:
        """As this visitor reaches it. The address on which it listens may mean nothing to them."""
        return (self.site_url or str(request.base_url)).rstrip("/")

    def services(self, request: Request) -> str:
        """What this visitor would give to `--server`."""
        url = urlsplit(self.site(request))
        host = f"[{url.hostname}]" if ":" in (url.hostname or "") else url.hostname
        return f"{host}:{self.grpc_port or url.port or 443}"


def _venue(request: Request) -> Venue:
    venue: Venue | None = request.app.state.venue
    if venue is None:
        raise Missing("This site hosts no competition.")
    return venue


Hosted = Annotated[Venue, Depends(_venue)]


def page(request: Request, template: str, code: int = 200, **values: Any) -> HTMLResponse:
    """It may hold what is one owner's, so no cache keeps it, and the back button forgets it."""
    text = render(f"entry/{template}", links_for(request), venue=_venue(request), **values)
    return HTMLResponse(text, code, {"Cache-Control": "no-store"})


def read_about(path: Path | None) -> Markup:
    """Any HTML in it stays text. A picture becomes a link, since the site loads nothing else's."""
    if path is None:
        return Markup()
    try:
        with path.open("rb") as file:
            data = file.read(_LONGEST_ABOUT + 1)
    except OSError as error:
        raise BadInput(f"--about cannot read {path}: {error.strerror}.") from None
    if len(data) > _LONGEST_ABOUT or data.startswith((b"PK\x03\x04", b"%PDF", b"{\\rtf")):
        raise BadInput(
            f"--about takes plain text or Markdown of up to {size(_LONGEST_ABOUT)}, which {path} "
            "is not. Save it as text, or link to it from a shorter file."
        )
    markdown = MarkdownIt("js-default").disable("image")
    tokens = markdown.parse(printable(decode(data, str(path), TEXT)))
    for token in tokens:
        token.attrs.pop("style", None)  # a column's alignment, which the site's policy forbids
        if token.tag == "h1":  # the page has its own
            token.tag = "h2"
    return Markup(markdown.renderer.render(tokens, markdown.options, {}))
