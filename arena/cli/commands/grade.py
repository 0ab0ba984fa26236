"""`arena grade`"""

from typing import Annotated

from typer import Argument, Option

from arena.cli.flags import with_flags
from arena.cli.options import DEFAULT_DB, Db, Format, Style
from arena.grading.marking import Marking
from arena.importing import importing
from arena.model.settings import Machines, Settings
from arena.notes import note
from arena.shell import command
from arena.tournament.workers.interface import head_start


@with_flags(without=["max_tables"])
def grade(
    marking: Marking,
    settings: Settings,
    machines: Machines,
    submissions: Annotated[
        list[str],
        Argument(metavar="SUBMISSIONS", help="A course site's download, or a folder of bots."),
    ],
    against: Annotated[
        list[str],
        Option(
            metavar="BOT=SHARE[:POINTS]",
            help="A reference, the share of games to win, and any points for that. Repeat it.",
        ),
    ],
    db: Db = DEFAULT_DB,
    style: Format = Style.TABLE,
) -> None:
    """Each student plays each reference on the same deals, and must pass all for full marks.

    The grades are stored as a private tournament: `arena tournament show ID` prints them again.
    """
    with head_start(machines, settings) as workers:
        with importing():
            from arena.cli.render.grades import print_grades
            from arena.cli.render.progress import watching_stages
            from arena.grading import assignments
        work = assignments.Coursework(submissions, against, marking, settings)
        grades = assignments.grade(db, work, machines, workers, watching_stages(db))
    print_grades(grades, style, db)
    similar = command("bot", "similar", *submissions, *settings.as_flags(), db=db)
    note(f"To look for copies in the class: {similar}")
