"""Strangers' text, made safe to store and to show."""

import re
import unicodedata
from collections.abc import Sequence
from hashlib import sha256

# Controls that a terminal obeys, marks that reorder or break a line, and lone surrogates.
_UNSAFE = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069\ud800-\udfff]")


def printable(text: str) -> str:
    """`text` with every unsafe character spelled out, as in `\\x1b`. Lines and tabs stay."""
    return _UNSAFE.sub(lambda found: ascii(found[0])[1:-1], text.replace("\r\n", "\n"))


def one_line(text: str, length: int = 500) -> str:
    line = printable(text).replace("\n", " ").replace("\t", " ").strip()
    return line if len(line) <= length else line[: length - 1] + "…"


def shortened(text: str, length: int) -> str:
    """The start and the end of `text`, where the cause of a trouble usually stands."""
    gap = "\n[… output left out …]\n"
    if len(text) <= length:
        return text
    half = (length - len(gap)) // 2
    return text[:half] + gap + text[-half:]


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}" + ("" if number == 1 else "s")


def listed(words: Sequence[str]) -> str:
    """`a`, `a and b`, or `a, b and c`."""
    return " and ".join(filter(None, [", ".join(words[:-1]), *words[-1:]]))


def key_of(name: str) -> str:
    """What is left of a name without its case, its spacing and its invisible characters."""
    folded = unicodedata.normalize("NFKC", name).casefold()
    return " ".join("".join(c for c in folded if unicodedata.category(c) != "Cf").split())


def words_of(name: str) -> list[str]:
    """The words of a name, without their case, accents or punctuation."""
    letters = unicodedata.normalize("NFKD", key_of(name))
    return re.findall(r"[^\W_]+", "".join(c for c in letters if not unicodedata.combining(c)))


def letters_of(name: str) -> str:
    return "".join(words_of(name))


def some(words: Sequence[str], most: int) -> str:
    """`listed`, but only the first few: `a, b and 7 more`."""
    rest = len(words) - most
    return listed([*words[:most], *[f"{rest:,} more"] * (rest > 0)])


def slug(name: str) -> str:
    """A bot's name as it stands in URLs and file names: its own, even where case is ignored."""
    if re.fullmatch("[a-z0-9_-]{1,40}", name):
        return name
    readable = "-".join(re.findall(r"[a-z0-9_]+", name.lower()))[:24] or "bot"
    return f"{readable}~{sha256(name.encode(errors='surrogatepass')).hexdigest()[:16]}"
