import pytest

from arena.errors import BadInput
from arena.model.settings import Identity, Limits, Settings
from arena.tournament.config import read_config
from tests.intake.parcels import BOT, write

TEXT = """# Zoë's league
name = "Café “final”"
bots = ["random", "greedy"]
edition = 2019
move-time = 0.25
time_bank = "2s"
games = 4
seed = 42
sandbox = false
"""
READ = {
    "name": "Café “final”",
    "bots": ["random", "greedy"],
    "edition": 2019,
    "move_time": 0.25,
    "time_bank": "2s",
    "games": 4,
    "seed": 42,
    "sandbox": False,
}


@pytest.fixture
def config(tmp_path):
    def read(content):
        return read_config(write(tmp_path, {"a.toml": content}) / "a.toml")

    return read


@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "cp1252"])
def test_a_config_reads_the_same_however_it_was_saved(config, encoding, line_end):
    assert config(TEXT.replace("\n", line_end).encode(encoding)) == READ


def test_text_pasted_from_a_page_is_read_as_it_was_typed(config):
    typeset = TEXT.replace('"random"', "“random”").replace(" = ", "\xa0= ")
    assert config(f"```toml\n{typeset}```") == READ


def test_numbers_stand_for_the_text_that_a_flag_would_have():
    settings = Settings.read(READ)
    assert (settings.rules.edition, Identity.read(READ).seed) == ("2019", "42")
    assert settings.limits == Limits(move_time=0.25, time_bank=2, sandbox=False)


def test_paths_are_relative_to_the_file(config, tmp_path):
    write(tmp_path, {"a.py": BOT, "week/b.py": BOT, "week/c.py": BOT, "random/bot.py": BOT})
    found = config("""db = "a.db"\nbots = ["a.py", 'week\\b.py', "week/c*", "random", "stored"]""")
    paths = [str(tmp_path / path) for path in ("a.py", "week/b.py", "week/c.py")]
    assert found["bots"] == [*paths, "random", "stored"]
    assert found["db"] == str(tmp_path / "a.db")


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("move-tme = 1", "there is no key 'move-tme'. Did you mean 'move-time'?"),
        ("[tournament]", "under no [heading]"),
        ("max_tables = 2", "set twice"),
        ("players = 9", "players must be from 2 to 6, not 9."),
        ("games = true", "games must be a whole number"),
        ("games = 1.5", "games must be a whole number"),
        ("memory = 512", "write one like 512MB"),
        ("format = 'xml'", "must be table or json or csv or markdown"),
        ("bots = [1]", "bots must be a list"),
    ],
)
def test_a_mistake_is_told_with_its_line_and_its_cure(config, line, message):
    with pytest.raises(BadInput, match=r"a\.toml line 2: ") as refusal:
        config(f"max-tables = 1\n{line}\n")
    assert message in str(refusal.value)


@pytest.mark.parametrize(
    "line", ["move-time = 1s", "games: 20", "max-tables = 2", r'db = "C:\Users"']
)
def test_a_slip_of_syntax_is_told_with_its_line_and_how_lines_go(config, line):
    with pytest.raises(BadInput, match=r'a\.toml is not TOML: .*line 2.* like key = "text"'):
        config(f"max-tables = 1\n{line}\n")


def test_a_missing_config_is_bad_input(arena):
    assert "cannot read no.toml" in arena("tournament", "run", "--config", "no.toml", code=2).stderr


def test_a_tournament_is_played_as_its_config_says(arena):
    more = 'workers = 1\ndb = "league.db"\nformat = "csv"'
    write(arena.folder, {"league/a.toml": TEXT + more})
    assert (
        arena.json("tournament", "run", "--config", "league/a.toml", "--tokens", 1, "--games", 6)[
            "games"
        ]
        == 6
    ), "flags win"
    assert (arena.folder / "league/league.db").exists()
