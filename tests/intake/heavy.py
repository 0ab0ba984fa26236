"""Submissions that are small to send and costly to read. `scale` is 1 at their full size."""

import json

from tests.intake.parcels import BOT, notebook, zipped

MB = 1 << 20


def weights(scale):
    """It must play."""
    return notebook(f'W = "{"0.25," * int(4 * MB * scale)}"', BOT.decode())


def with_lists(count):
    return notebook(BOT.decode())[:-1] + b', "metadata": [' + b"[]," * int(count) + b"[]]}"


def zips_of_zips(scale):
    full = zipped({f"{number}.py": "" for number in range(int(90_000 * scale))})
    return zipped({f"{number}.zip": full for number in range(20)})


def many_scripts(scale):
    script = b"#" * int(MB * scale)
    return zipped({f"{folder}/{each}.py": script for folder in range(100) for each in range(10)})


def beside_a_bot(name, content):
    return zipped({"bot.py": BOT, name: content})


def lock(count):
    return json.dumps({"packages": {"": {}}, "x": [[]] * int(count)}, separators=",:")


WITHDRAWN = {
    "lists": lambda scale: zipped({"bot.ipynb": with_lists(66_000_000 * scale)}),
    "fewer-lists": lambda scale: zipped({"bot.ipynb": with_lists(20_000_000 * scale)}),
    "lock": lambda scale: beside_a_bot("package-lock.json", lock(5_000_000 * scale)),
    "requirements": lambda scale: beside_a_bot("requirements.txt", "\n" * int(200 * MB * scale)),
    "filler": lambda scale: zipped(
        {"bot.py": BOT, **dict.fromkeys("ab", bytes(int(250 * MB * scale)))}
    ),
    "zips": zips_of_zips,
    "scripts": many_scripts,
}
"""Each must be withdrawn, by a limit that its reason states."""
