"""What a Python bot imports that will not go with it when it is handed in."""

import contextlib
import pkgutil
import sys
from collections.abc import Iterator, Mapping
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

from arena.intake import scripts
from arena.intake.manifest import manifest_of
from arena.launch.build import python_packages
from arena.launch.build.install import requirements_of
from arena.model import CannotStart, Limits, Snapshot
from arena.text import listed

_GIVEN = {"arena_sdk", "grpc", "google", "typing_extensions", "__main__", *sys.stdlib_module_names}


def troubles(bot: Snapshot, source: Path) -> Iterator[str]:
    """Each with its cure. `source` is what the author named."""
    with contextlib.suppress(CannotStart):  # which starting it will report
        manifest = manifest_of(bot.files)
        mains = list(filter(scripts.is_script, (manifest.script, *manifest.command)))
        foreign = _foreign(bot.files, mains) - _GIVEN
        alone = scripts.is_script(source.name) and source.is_file()
        neighbours = pkgutil.iter_modules([str(source.absolute().parent)] if alone else [])
        if left := foreign & {module.name for module in neighbours}:
            yield (
                f"It imports {listed(sorted(left))} from beside it, but one file enters alone. "
                "Give the bot a folder with all that it needs, and name the folder."
            )
        foreign = {name for name in foreign - left if find_spec(name)}
        if foreign and (wanted := requirements_of(bot.files)):
            fetched = python_packages.fetch(wanted, Limits().max_packages)
            foreign -= {path.name.partition(".")[0] for path in fetched.iterdir()}
        if foreign:
            yield (
                f"It imports {listed(sorted(foreign))}, which this machine has and the organiser's "
                "may not. List what it needs in a requirements.txt, in the bot's folder."
            )


def _foreign(files: Mapping[str, bytes], mains: list[str]) -> set[str]:
    """What `mains` and the files that they import take from elsewhere. Tests are not among them."""
    unread = {path: PurePosixPath(path[:-3]).parts for path in files if scripts.is_script(path)}
    own = {part for parts in unread.values() for part in parts}
    imported: set[str] = set()
    reached = [path for path in unread if PurePosixPath(path) in map(PurePosixPath, mains)]
    while reached:
        for path in reached:
            del unread[path]
            imported |= scripts.imports(files[path])
        reached = [path for path, parts in unread.items() if imported.intersection(parts)]
    return imported - own
