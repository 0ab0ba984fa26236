"""A `package-lock.json`, fetched from this machine's registry alone, with scripts off."""

import json
import platform
import re
import shutil
import sys
from collections.abc import Mapping
from functools import partial
from pathlib import Path
from typing import Any

from arena.launch.build import downloads
from arena.model import CannotStart, reasons
from arena.textfiles.decoding import decode
from arena.textfiles.json_file import MAX_JSON_DEPTH, MAX_JSON_ITEMS, TooMuchJson, parse_json

_LARGEST_LOCK = 16 << 20
_LONGEST_PLACE = 4096
_NEEDS = ("dependencies", "devDependencies", "optionalDependencies", "peerDependencies")
_NAME = r"(?:@[\w~-][\w.~-]*/)?[\w~-][\w.~-]*"
_PLACE = re.compile(rf"(?:node_modules/{_NAME}/)*node_modules/({_NAME})", re.ASCII)
_VERSION = re.compile(r"\d+\.\d+\.\d+(?:[-+][\w.+-]+)?", re.ASCII)
_RANGE = re.compile(rf"(?:npm:{_NAME}@?)?(?!\.|.*\.(?:tgz|tar|gz)$)[\w .*^~<>=|+$-]*", re.ASCII)
_NPM = ("ci", "--ignore-scripts", "--no-audit", "--no-fund", "--include=dev", "--prefix=.")
# A package from the registry may itself name a repository, which npm would clone and build.
_NO_GIT = {"npm_config_git": "false", "npm_config_update_notifier": "false"}
_HOST_TROUBLE = re.compile(
    r"^npm (error|ERR!) code (ECONN\w+|ENOTFOUND|EAI_AGAIN|E\w*TIME(D)?OUT|E\w+UNREACH|ENOSPC"
    r"|EACCES|EROFS|ENOTCACHED|E5\d\d|E40[17]|E429|\w*CERT\w*|UNABLE_TO_\w+)$",
    re.MULTILINE,
)


def fetch(files: Mapping[str, bytes], cap: int) -> Path:
    """The `node_modules` of a bot with these files. Raises `CannotStart`."""
    project = _project(files)
    key = json.dumps([sys.platform, platform.machine(), project], sort_keys=True)
    return downloads.cached("node", key, partial(_install, project, cap), cap)


def _project(files: Mapping[str, bytes]) -> dict[str, Any]:
    """The two files that npm is shown, written anew so that they hold nothing unchecked."""
    packages = _json(files, "package-lock.json").get("packages")
    if not isinstance(packages, dict) or not isinstance(packages.get(""), dict):
        raise CannotStart(reasons.OLD_LOCK)
    root = {key: packages[""][key] for key in _NEEDS if key in packages[""]}
    if "package.json" in files and (overrides := _json(files, "package.json").get("overrides")):
        root["overrides"] = overrides
    _check_ranges(root)
    locked = {place: _locked(place, entry) for place, entry in packages.items() if place}
    return {
        "package.json": root,
        "package-lock.json": {"lockfileVersion": 3, "packages": {"": root, **locked}},
    }


def _locked(place: str, entry: object) -> dict[str, object]:
    found = _PLACE.fullmatch(place) if len(place) <= _LONGEST_PLACE else None
    if found and isinstance(entry, dict) and not entry.get("link"):
        name, version = str(entry.get("name", found[1])), str(entry.get("version"))
        tarball = f"/-/{name.rpartition('/')[2]}-{version}.tgz"
        source = str(entry.get("resolved", f"https:/{tarball}"))
        from_a_registry = source.startswith(("https://", "http://")) and source.endswith(tarball)
        if from_a_registry and re.fullmatch(_NAME, name) and _VERSION.fullmatch(version):
            _check_ranges({key: entry[key] for key in _NEEDS if key in entry})
            # Without an address, npm asks our own registry, and still checks the hash.
            return {key: entry[key] for key in entry if key not in ("resolved", "hasShrinkwrap")}
    raise CannotStart(reasons.NOT_IN_REGISTRY(package=place.removeprefix("node_modules/")))


def _check_ranges(needs: dict[str, object]) -> None:
    waiting = list(needs.items())
    while waiting:
        name, value = waiting.pop()
        if isinstance(value, dict):
            waiting += value.items()
        elif not (isinstance(value, str) and len(value) < 500 and _RANGE.fullmatch(value)):
            raise CannotStart(reasons.NOT_IN_REGISTRY(package=name))


def _json(files: Mapping[str, bytes], name: str) -> dict[str, Any]:
    if len(files[name]) > _LARGEST_LOCK:
        raise CannotStart(reasons.FILE_TOO_LARGE(path=name, limit=_LARGEST_LOCK))
    try:
        value = parse_json(decode(files[name]))
    except TooMuchJson:
        limits = {"items": MAX_JSON_ITEMS, "depth": MAX_JSON_DEPTH}
        raise CannotStart(reasons.TOO_MUCH_JSON(path=name, **limits)) from None
    except ValueError as error:
        raise CannotStart(reasons.NOT_JSON(path=name, error=str(error))) from None
    return value if isinstance(value, dict) else {}


def _install(project: dict[str, Any], cap: int, work: Path) -> Path:
    if len(project["package-lock.json"]["packages"]) > 1:
        npm = shutil.which("npm")
        if npm is None:
            raise CannotStart(reasons.NO_NPM)
        for name, content in project.items():
            (work / name).write_text(json.dumps(content))
        output = downloads.run_fetcher([npm, *_NPM], work, _NO_GIT, cap)
        if output is not None:
            if _HOST_TROUBLE.search(output):
                raise downloads.host_failure(output)
            said = re.findall(r"npm (?:error|ERR!) (?!code )(.+)", output)
            reason = reasons.NOT_INSTALLED(path="package-lock.json", error=(said or [output])[0])
            raise CannotStart(reason, output)
    (work / "node_modules").mkdir(exist_ok=True)
    return work / "node_modules"
