"""What a page may take its reader to have already: `<!-- given: NAME -->` calls that function."""

from dataclasses import replace

from tests.competition.copies import COPIES, STARTER
from tests.intake.classes import CANVAS, GRADEBOOK, STRONG, WEAK
from tests.intake.parcels import BOT, write, zipped
from tests.launch.boxes import need_sandbox
from tests.manual import pages
from tests.server.support import built_in, keep_built_ins, put_in_play, served, until
from tests.support import write_bot

_QUICKLY = ["--games", 4, "--tokens", 1, "--workers", 1]


def mine(reader):
    reader.arena("bot", "new", "mine")


def my_bot(reader):
    write_bot(reader.arena.folder / "my_bot.py")


def my_bot_without_run(reader):
    write(reader.arena.folder, {"my_bot.py": BOT})


def timid(reader):
    write(reader.arena.folder, {"timid.py": pages.saved("docs/authors/workbench.md", "timid.py")})


def late(reader):
    write(reader.arena.folder, {"late.py": BOT})


def submissions(reader):
    """A folder of three bots, of which team-9 cannot start."""
    need_sandbox()
    sent = {"team-7.py": WEAK, "team-8/bot.py": STRONG, "team-9.py": "class Mine(Bot:"}
    write(reader.arena.folder / "submissions", sent)


def copies(reader):
    need_sandbox()
    sent = zip(["ada.py", "bo.py", "cy.py"], [*COPIES["own"], STARTER], strict=True)
    write(reader.arena.folder / "class", dict(sent))


def canvas(reader):
    need_sandbox()
    write(reader.arena.folder, {"submissions.zip": zipped(CANVAS), "grades.csv": GRADEBOOK})


def class_list(reader):
    write(reader.arena.folder, {"class.csv": "name\nada\nwei\n"})


def tournament(reader):
    """Tournament 1, of greedy and shaky.py, which raises an exception late in a round."""
    shaky = write_bot(
        reader.arena.folder / "shaky.py", "return view.legal_moves[0 // view.deck_size]"
    )
    reader.fixture("tournament")(shaky, "greedy", games=4, tokens=3, seed="the manual")


def server(reader):
    """A competition on this machine, with ada's token and its address in the environment."""
    need_sandbox()
    token = reader.arena("token", "create", "ada").stdout.strip()
    keep_built_ins(reader.fixture("db"), "random")
    running = reader.enter_context(served(reader.arena, *_QUICKLY, "--ladder-games", 4))
    reader.environment |= {"ARENA_TOKEN": token, "ARENA_SERVER": running.address}


def ladder_games(reader):
    """The server has finished its first tournament."""

    def finished():
        return any(each["status"] == "finished" for each in reader.arena.json("tournament", "list"))

    until(finished, "the ladder's first tournament")


def uploads(reader):
    """ada and wei each have a bot in play."""
    for owner, name in {"ada": "greedy", "wei": "random"}.items():
        put_in_play(reader.fixture("db"), owner, replace(built_in(name), name=f"{owner}s"))
