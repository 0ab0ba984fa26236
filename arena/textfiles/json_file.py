"""A stranger's JSON, which can take twenty times its size in memory unless it is measured first."""

import json
import re
from typing import Any

MAX_JSON_ITEMS = 1_000_000
MAX_JSON_DEPTH = 200
# The repeats are possessive, since `re` keeps a record of each repeat that it might take back.
_TOKEN = re.compile(r'"(?:[^"\\]++|\\.)*+"?|([\[{])|([\]}])|,', re.DOTALL)
_TOKENS_AN_ITEM = 5


class TooMuchJson(ValueError):
    """It has too many items, or they are nested too deeply."""


def parse_json(text: str) -> Any:
    """Raises `ValueError`, which may be `TooMuchJson`."""
    items = depth = 0
    for count, token in enumerate(_TOKEN.finditer(text)):
        opens, closes = token.lastindex == 1, token.lastindex == 2
        items += opens or text[token.start()] == ","
        depth += opens - closes
        if items > MAX_JSON_ITEMS or depth > MAX_JSON_DEPTH:
            raise TooMuchJson
        if count > _TOKENS_AN_ITEM * (items + 1):
            break  # it is not JSON, and the parser will stop here or sooner to say why
    return json.loads(text)
