"""The JSON that only the site gives: bots' profiles, and replays."""

from __future__ import annotations

from collections.abc import Iterable

from arena.model.games import short_version
from arena.results import documents
from arena.results.documents import Document
from arena.results.habits import Ending, Habits
from arena.results.profiles import Profile, Record
from arena.results.replay.frames import Frame, frames
from arena.results.replay.mistakes import MistakeKind
from arena.store.bots import StoredVersion
from arena.store.games import StoredGame
from arena.web.links import slug
from arena_sdk.rules import Card


def bot_summary(version: StoredVersion) -> Document:
    return {
        "bot": version.name,
        "slug": slug(version.name),
        "version": short_version(version.digest),
        "remote": version.remote,
        "retired": version.retired,
    }


def bot(profile: Profile) -> Document:
    versions = [
        {
            "version": short_version(version.digest),
            "created": documents.timestamp(version.created),
            "current": version.current,
            "ladders": [
                {"rules": documents.rules(each.rules), "rating": each.rating, "games": each.games}
                for each in profile.ratings
                if each.version is version
            ],
        }
        for version in profile.versions
    ]
    record = profile.record and _record(profile.record)
    return {**bot_summary(profile.version), "versions": versions, "record": record}


def replay(game: StoredGame, seat: int | None) -> Document:
    return {
        **documents.game(game),
        "rules": documents.rules(game.rules),
        "seat": seat,
        "frames": [_frame(frame) for frame in frames(game, seat)],
    }


def _record(record: Record) -> Document:
    score = record.standing.score
    return {
        **documents.standing(record.standing),
        **({} if record.ranked else {"rank": None, "rank_range": None}),
        "rules": documents.rules(record.rules),
        "seconds_per_move": record.standing.seconds_per_move,
        "seats": [
            {"seat": seat, "games": games, "wins": score.seat_wins[seat]}
            for seat, games in enumerate(score.seat_games)
        ],
        "opponents": [
            {**bot_summary(each.opponent), "games": each.games, "share": each.share}
            for each in record.rivalries
        ],
        "history": [{"games": n, "mu": mu, "sigma": sigma} for n, mu, sigma in score.history],
        "habits": _habits(record.habits),
    }


def _habits(habits: Habits) -> Document:
    return {
        "games": habits.games,
        "moves": habits.moves,
        "rounds_won": {ending: habits.won[ending] for ending in Ending},
        "rounds_lost": {ending: habits.lost[ending] for ending in Ending},
        "mistakes": {kind: habits.mistakes[kind] for kind in MistakeKind},
    }


def _frame(frame: Frame) -> Document:
    return {
        "round": frame.round,
        "move": frame.move,
        "turn": frame.turn,
        "winners": frame.winners,
        "players": [
            {**vars(place), "hand": _cards(place.hand), "discards": _cards(place.discards)}
            for place in frame.places
        ],
        "face_up": _cards(frame.face_up),
        "deck_size": frame.pile,
        "text": [frame.headline, *frame.outcome],
        "mistake": frame.mistake and vars(frame.mistake),
    }


def _cards(cards: Iterable[Card | None]) -> list[str | None]:
    return [card.name.lower() if card else None for card in cards]
