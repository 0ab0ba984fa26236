"""The course sites whose downloads and gradebooks the arena knows."""

from enum import StrEnum


class Site(StrEnum):
    CANVAS = "Canvas"
    MOODLE = "Moodle"
