"""Reading pages as a visitor does, without a browser."""

import html
import re
from urllib.parse import urldefrag


def links_in(page):
    found = re.findall(r'<(?:a|link|script|img)\b[^>]* (?:href|src)="([^"]*)"', page)
    return {urldefrag(html.unescape(link)).url for link in found} - {""}


def words_in(markup):
    return " ".join(html.unescape(re.sub("<[^>]*>", " ", markup)).split())


def words_of(response):
    return words_in(response.text)
