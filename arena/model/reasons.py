"""Why a bot forfeits a game, is withdrawn, or is refused. Every such reason is worded here.

A reason is a kind, which programs branch on and the database stores, and fields, which fill its
words: `ZIP_TOO_LARGE(size=..., limit=...)`. The words of a fault or a withdrawal follow the bot's
name.
"""

import string
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from enum import Enum, StrEnum, auto
from typing import Any, Generic, Self, TypeVar

from arena import quantities
from arena.text import counted, one_line

K = TypeVar("K")


@dataclass(frozen=True)
class Reason(Generic[K]):
    kind: K
    words: str = field(repr=False)
    fields: Mapping[str, object] = field(default_factory=dict, hash=False)

    def __call__(self, **fields: object) -> Self:
        return replace(self, fields=fields)

    def __str__(self) -> str:
        return _Wording().format(self.words, **self.fields)


def quoted(kind: K, text: str) -> Reason[K]:
    """A reason that comes already in words: from a bot, the database or a server."""
    return Reason(kind, "{text:1000}", {"text": text})


class _Wording(string.Formatter):
    """A field may be a `{:size}`, a `{:duration}` or a `{:#noun}` to count.

    Text may be a stranger's, so it is cut to one safe line: of 100 characters, or of `{:N}`.
    """

    def format_field(self, value: Any, spec: str) -> str:
        if isinstance(value, str):
            return one_line(value, int(spec or 100))
        if spec.startswith("#"):
            return counted(value, spec[1:])
        units: dict[str, Any] = {"size": quantities.size, "duration": quantities.duration}
        return str(units[spec](value)) if spec in units else format(value, spec)


class FaultKind(StrEnum):
    TIMEOUT = auto()
    CRASH = auto()
    ERROR = auto()
    ILLEGAL = auto()
    RESOURCE = auto()
    DISCONNECT = auto()


# Students and entrants read these too, and the limits are not theirs to raise.
CURES = {
    FaultKind.TIMEOUT: "Do less in a move, or stop when time_left is low.",
    FaultKind.CRASH: "Do not exit in the middle of a game. A segmentation fault comes from a bad "
    "pointer, an index out of range or endless recursion: to find the line, build with "
    "-g -fsanitize=address, or in Python call faulthandler.enable().",
    FaultKind.ERROR: "Mend the line that the traceback ends at.",
    FaultKind.ILLEGAL: "Answer each turn, in order, with one of its legal moves.",
    FaultKind.RESOURCE: "Use less of it.",
    FaultKind.DISCONNECT: "Keep the stream open until the referee ends it.",
}

_F = FaultKind
IN_PUBLIC = {
    _F.TIMEOUT: "ran out of time, with a limit of {move_time:duration} a move",
    _F.CRASH: "crashed: its process ended in the middle of the game",
    _F.ERROR: "raised an exception while choosing its move",
    _F.ILLEGAL: "chose a move that was not legal, or broke the protocol",
    _F.RESOURCE: "reached its cap of {memory:size} of memory, or one on processes or files",
    _F.DISCONNECT: "lost its connection to the server",
}
"""All that the public is told of a fault, since its reason may quote the bot. Fields are limits."""

LATE = Reason(_F.TIMEOUT, "answered after {used:duration}, with a limit of {limit:duration}")
OVERRAN = Reason(_F.TIMEOUT, "used up its {limit:duration} and {how}")
SILENT = Reason(
    _F.TIMEOUT, "was still silent after {used:duration}, with a limit of {limit:duration}"
)
HELD_UP = Reason(_F.TIMEOUT, "ran out of time, and could not be interrupted")
EXITED = Reason(_F.CRASH, "exited with status {status}")
EXITED_SAYING = Reason(_F.CRASH, "exited with status {status}: {last_line:300}")
KILLED = Reason(_F.CRASH, "was killed by {signal} ({meaning})")
NO_MOVE = Reason(_F.ILLEGAL, "answered with no move; set Answer.move, even when it is 0")
NO_SUCH_MOVE = Reason(_F.ILLEGAL, "chose move {index}, but the moves were 0 to {last}")
OVERSIZE = Reason(_F.ILLEGAL, "sent a message of {bytes:,} bytes; the most is 1 MiB")
GARBAGE = Reason(_F.ILLEGAL, "sent bytes that are not a PlayRequest")
NO_ANSWERS = Reason(_F.ILLEGAL, "sent a message with no answers in it")
WRONG_TURN = Reason(_F.ILLEGAL, "answered turn {turn} when turn {due} was due")
NO_OPEN_TURN = Reason(_F.ILLEGAL, "answered turn {turn} when no turn was open")
HUNG_UP = Reason(_F.ILLEGAL, "closed its side of the stream, or sent a message far above 1 MiB")
CHATTER = Reason(
    _F.ILLEGAL,
    "printed '{line:200}' on standard output, which is only for a move's index, one to a line. "
    "Print all else to standard error",
)
EXTRA_ANSWER = Reason(
    _F.ILLEGAL,
    "printed more numbers on standard output than it had read turns. Print one for each turn, "
    "none for a notice, and all else to standard error",
)
BELOW_ZERO = Reason(_F.ILLEGAL, "chose move {index}, but the moves count from 0")
CLOSED_OUTPUT = Reason(_F.ILLEGAL, "closed its standard output")
UNFLUSHED = Reason(_F.TIMEOUT, "{how}. If it did print an answer, it did not flush its output")
MEMORY_CAP = Reason(_F.RESOURCE, "reached its cap of {cap:size} of memory (--memory allows more)")
TASKS_CAP = Reason(_F.RESOURCE, "reached the sandbox's cap of {cap} processes and threads")
SPACE_CAP = Reason(_F.RESOURCE, "reached the sandbox's cap of {cap:size} of temporary files")
FILE_CAP = Reason(_F.RESOURCE, "reached the sandbox's cap of {cap:size} for one file")
DISCONNECTED = Reason(_F.DISCONNECT, "lost its connection")
CUT_OFF = Reason(_F.DISCONNECT, "was cut off: it {how}")


class WithdrawalKind(Enum):
    """The name is stored. The value is all that the public is told: a reason may quote the bot."""

    UNREADABLE = "could not be read"
    OTHER_ARCHIVE = "was an archive other than a zip"
    DOCUMENT = "was a notebook or a document, not a .py file"
    LOCKED_ZIP = "was a zip with a password"
    DAMAGED_ZIP = "was a damaged zip"
    TOO_LARGE = "was too large"
    BAD_FILES = "had files that could not be unpacked"
    NO_BOT = "held no bot"
    SEVERAL_BOTS = "held several bots"
    MISNAMED = "had a misnamed bot.py or bot.toml"
    NOT_BUILT = "could not be built"
    NOT_STARTED = "could not start"
    NOT_CONNECTED = "did not connect to the referee"
    OFFLINE = "was offline"
    EARLY_FORFEITS = "forfeited its first games at a table"
    RESTARTS = "had to be restarted too often"
    OTHER = "could not play"


WITHDRAWAL_CURES = {
    WithdrawalKind.NOT_BUILT: "Mend its build, or the packages that it asks for.",
    WithdrawalKind.NOT_STARTED: "What it printed as it started shows where to look.",
    WithdrawalKind.NOT_CONNECTED: "Do less before the first move, such as loading or training.",
    WithdrawalKind.OFFLINE: "Start it again, and keep it running.",
    WithdrawalKind.EARLY_FORFEITS: "Look at its faults, and mend the first.",
    WithdrawalKind.RESTARTS: "Look at its faults: it crashes, freezes or breaks the protocol.",
}


class CannotStart(Exception):
    """A bot cannot be read, built or started, through its own fault. It is withdrawn."""

    def __init__(self, reason: Reason[WithdrawalKind], output: str = "") -> None:
        super().__init__(reason, output)
        self.reason, self.output = reason, output

    def __str__(self) -> str:
        return str(self.reason)


_W = WithdrawalKind
_LEAVE_OUT = "Leave out what it does not need to play"
UNREADABLE = Reason(_W.UNREADABLE, "cannot be read: {path:500}: {error}")
SPECIAL_FILE = Reason(_W.UNREADABLE, "cannot be read: {path:500} is not an ordinary file")
BAD_MANIFEST = Reason(_W.UNREADABLE, "cannot be read: {path} {problem}")
OTHER_ARCHIVE = Reason(_W.OTHER_ARCHIVE, "is an archive that the arena cannot open. Send a .zip")
NOTEBOOK = Reason(_W.DOCUMENT, "has a notebook, {path}, in which no code cell defines a bot")
DAMAGED_NOTEBOOK = Reason(_W.DOCUMENT, "has a notebook, {path}, that cannot be read. Save it again")
DOCUMENT = Reason(_W.DOCUMENT, "was saved as a document. Save it as plain text, ending in .py")
LOCKED_ZIP = Reason(_W.LOCKED_ZIP, "is a zip with a password. Zip it again without one")
NOT_A_ZIP = Reason(_W.DAMAGED_ZIP, "is not a zip, or was cut short. Zip or download it again")
DAMAGED_ENTRY = Reason(_W.DAMAGED_ZIP, "is a zip in which {path} is damaged. Zip it again")
ZIP_TOO_LARGE = Reason(_W.TOO_LARGE, "is a zip of {size:size}, and the limit is {limit:size}")
ZIP_TOO_FULL = Reason(_W.TOO_LARGE, "is a zip of more than {limit:,} files, which is the limit")
TOO_MANY_FILES = Reason(
    _W.TOO_LARGE, "has more than {limit:,} files and folders, which is the limit. " + _LEAVE_OUT
)
TOO_MANY_BYTES = Reason(
    _W.TOO_LARGE, "is larger than {limit:size} unpacked, which is the limit. " + _LEAVE_OUT
)
FILE_TOO_LARGE = Reason(
    _W.TOO_LARGE, "has a file, {path}, past the limit of {limit:size}. " + _LEAVE_OUT
)
NOTEBOOK_TOO_LARGE = Reason(
    _W.TOO_LARGE,
    "has a notebook, {path}, of more than {limit:size}, which is the limit. Clear its outputs, "
    "and send large data as a file beside it",
)
TOO_MUCH_JSON = Reason(
    _W.TOO_LARGE,
    "has a file, {path}, past the limit of {items:,} lines and values, nested {depth} deep. "
    + _LEAVE_OUT,
)
TOO_MUCH_WORK = Reason(
    _W.TOO_LARGE,
    "takes more than {limit:size} of unpacking and searching to read, which is the limit. "
    + _LEAVE_OUT,
)
ODD_METHOD = Reason(
    _W.BAD_FILES, "has {path} compressed in an unusual way. Zip it again with Deflate"
)
WRAPPED = Reason(_W.BAD_FILES, "is wrapped in too many folders or zips. Zip the bot's own folder")
TOO_DEEP = Reason(_W.BAD_FILES, "has folders more than {limit} deep, which is the limit")
TWO_FILES = Reason(_W.BAD_FILES, "has two files called {path}. Remove one")
PATH_OUTSIDE = Reason(_W.BAD_FILES, "has a path, {path}, that points outside its folder")
PATH_IMPOSSIBLE = Reason(_W.BAD_FILES, "has a path, {path}, that no file can have")
PATH_TOO_LONG = Reason(_W.BAD_FILES, "has a path, {path}, that is too long")
PATH_IN_FILE = Reason(_W.BAD_FILES, "has a path, {path}, whose folder is also a file")
LINK_OUTSIDE = Reason(
    _W.BAD_FILES, "has a link, {path}, that points outside its folder. Put a copy in its place"
)
LINK_BROKEN = Reason(_W.BAD_FILES, "has a link, {path}, that leads to no file. Remove it")
NOT_UNPACKED = Reason(_W.BAD_FILES, "has a file that cannot be unpacked here: {path!a:500}")
EMPTY = Reason(_W.NO_BOT, "is empty")
ONLY_TEXT = Reason(_W.NO_BOT, "sent only text or a link, and no file")
NOT_A_BOT = Reason(_W.NO_BOT, "is not a bot: name a .py file, a folder or a zip")
NO_BOTS = Reason(_W.NO_BOT, "holds no bot, only {names:700}")
NO_MAIN_FILE = Reason(_W.NO_BOT, "holds no bot.py or bot.toml, only {names:200}")
SEVERAL_FOLDERS = Reason(
    _W.SEVERAL_BOTS, "holds several bots ({names:700}), where one was expected"
)
SEVERAL_SCRIPTS = Reason(
    _W.SEVERAL_BOTS, "holds several bots ({names:200}). Call the one that is to play bot.py"
)
BEHIND_BOT_PY = Reason(_W.SEVERAL_BOTS, "cannot be tried, as it needs bot.py, which always plays")
TOO_MANY_CANDIDATES = Reason(_W.SEVERAL_BOTS, "cannot be tried, as there are too many")
MISNAMED = Reason(_W.MISNAMED, "holds {path}. Rename it to {wanted}")
IN_THE_WAY = Reason(_W.NOT_BUILT, "has a file called {path}, where its packages go. Remove it")
MANY_REQUIREMENTS = Reason(_W.NOT_BUILT, "has more than {limit:,} lines in requirements.txt")
BAD_REQUIREMENT = Reason(
    _W.NOT_BUILT,
    "could not be built: requirements.txt line {line}, `{text}`, is not a package's name. "
    "Write lines like numpy or numpy==2.1.0, with no URLs, paths or pip options",
)
NO_WHEEL = Reason(
    _W.NOT_BUILT,
    "could not be built: requirements.txt needs {package}, of which there is no wheel for Python "
    "{python} on this machine. Check the name and the version",
)
NOT_INSTALLED = Reason(
    _W.NOT_BUILT, "could not be built: {path} could not be installed: {error:300}"
)
PACKAGES_TOO_LARGE = Reason(
    _W.NOT_BUILT,
    "could not be built: its packages take more than {cap:size} (--max-packages allows more)",
)
NOT_JSON = Reason(_W.NOT_BUILT, "could not be built: {path} is not JSON: {error:300}")
_LOCK = "could not be built: package-lock.json "
OLD_LOCK = Reason(
    _W.NOT_BUILT, _LOCK + "is from npm 6 or earlier, or is incomplete. Run `npm install` again"
)
NO_NPM = Reason(_W.NOT_BUILT, _LOCK + "needs npm, which this machine lacks. Install Node.js")
NOT_IN_REGISTRY = Reason(
    _W.NOT_BUILT,
    _LOCK
    + "takes {package} from a repository, a file or a URL. Use only packages from the registry",
)
BUILD_FAILED = Reason(_W.NOT_BUILT, "could not be built: its build {how}")
BUILD_TOO_LARGE = Reason(_W.NOT_BUILT, "wrote more than the cap of {cap:size}")
BUILD_TOO_SLOW = Reason(_W.NOT_BUILT, "was still running after {limit:duration}")
NOT_STARTED = Reason(_W.NOT_STARTED, "could not start: it {how}")
BAD_COMMAND = Reason(_W.NOT_STARTED, "has a command that cannot be run: {error:500}")
HELLO_REFUSED = Reason(_W.NOT_CONNECTED, "was refused: {refusal}")
NO_HELLO = Reason(
    _W.NOT_CONNECTED,
    "had not said Hello to the referee after {limit:duration} (--start-time allows more)",
)
NO_FIRST_ANSWER = Reason(
    _W.NOT_CONNECTED,
    "had not answered its first turn after {limit:duration}. Flush standard output after each "
    "answer, as with fflush(stdout). If it is only slow to load, --start-time allows more",
)
NO_END_OF_LINE = Reason(
    _W.NOT_CONNECTED, "printed '{text:60}' and no end of line. End each answer with a newline"
)
FAILED_TRIAL = Reason(_W.NOT_CONNECTED, "{how}")
OFFLINE = Reason(_W.OFFLINE, "is offline")
EARLY_FORFEITS = Reason(
    _W.EARLY_FORFEITS, "forfeited its first {games} games at a table; in the last, it {how}"
)
RESTARTS = Reason(
    _W.RESTARTS, "had to be restarted {times} times at one table; the last time, it {how}"
)


class RefusalKind(Enum):
    """Named as the statuses of gRPC are."""

    UNAUTHENTICATED = auto()
    PERMISSION_DENIED = auto()
    INVALID_ARGUMENT = auto()
    FAILED_PRECONDITION = auto()
    RESOURCE_EXHAUSTED = auto()
    NOT_FOUND = auto()
    UNAVAILABLE = auto()
    INTERNAL = auto()


class Rejection(Enum):
    """Why an upload is not in play. The name is stored, and the value is all the public is told."""

    NOT_STARTED = "could not be built, or could not start"
    NOT_CONNECTED = "started, but did not connect to the referee"
    TOO_SLOW = "ran out of time in a game of the check"
    FORFEITED = "raised an exception, crashed or made an illegal move in a game of the check"
    BAD_FILES = "did not arrive whole, or its files did not make a bot"
    TOO_LARGE = "was past a limit on size"
    BAD_NAME = "asked for a name that is taken"
    NOT_ALLOWED = "was no longer allowed when its check ended"
    UNCHECKED = "was not checked to the end, through the server's fault"


class Refused(Exception):
    """The arena will not do what a bot or its owner asked."""

    def __init__(self, reason: Reason[RefusalKind]) -> None:
        super().__init__(reason)
        self.reason = reason


_R = RefusalKind
NO_TOKEN = Reason(
    _R.UNAUTHENTICATED, "there is no token. Set ARENA_TOKEN, or send 'authorization: Bearer TOKEN'"
)
BAD_TOKEN = Reason(
    _R.UNAUTHENTICATED, "the token is wrong, or has been revoked. Ask the organiser for another"
)
USED_TOKEN = Reason(
    _R.UNAUTHENTICATED, "the token is wrong or used; send ARENA_TOKEN, on one stream only"
)
PLAIN_TEXT = Reason(
    _R.PERMISSION_DENIED,
    "this connection is not encrypted, so it takes no token. Use the site's https address. If you "
    "did, tell the organiser that the proxy must send X-Forwarded-Proto",
)
FOREIGN_FORM = Reason(
    _R.PERMISSION_DENIED, "the form is out of date, or is another site's. Load the page again"
)
NOT_YOUR_BOT = Reason(_R.PERMISSION_DENIED, "'{name}' is not one of your bots")
NOT_YOUR_GAME = Reason(
    _R.PERMISSION_DENIED, "game {id} is not one that your bots played in a finished tournament"
)
HELLO_FIRST = Reason(_R.INVALID_ARGUMENT, "a stream must start with Hello")
NOT_PROTOBUF = Reason(
    _R.INVALID_ARGUMENT, "the bytes are not a {message}. Encode one as competition.proto describes"
)
LONG_VERSION = Reason(_R.INVALID_ARGUMENT, "a version is {limit} characters at most")
BAD_UPLOAD = Reason(_R.INVALID_ARGUMENT, "it {how}")
CUT_SHORT = Reason(
    _R.INVALID_ARGUMENT,
    "the upload was cut short. Send it in messages of up to 1 MiB, and set `last` in the last",
)
UPLOAD_TOO_SLOW = Reason(
    _R.INVALID_ARGUMENT, "the upload took more than {minutes} minutes to arrive. Send it again"
)
BROKEN_OFF = Reason(_R.INVALID_ARGUMENT, "the connection broke off half-way. Send it again")
BAD_FORM = Reason(_R.INVALID_ARGUMENT, "the form cannot be read: {problem}")
NO_FILE = Reason(
    _R.INVALID_ARGUMENT,
    "no file came. Send one as the multipart field `file`, as with curl -F file=@bot.py",
)
TOKEN_AS_NAME = Reason(
    _R.INVALID_ARGUMENT, "the bot's name holds a token, and names are public. Choose another"
)
OTHER_PROTOCOL = Reason(
    _R.FAILED_PRECONDITION, "Hello.protocol_version is {theirs}, but this referee speaks {ours}"
)
CLOSED = Reason(
    _R.FAILED_PRECONDITION,
    "submissions are closed, since {time}. The version that was accepted last stays in play",
)
RETIRED = Reason(
    _R.FAILED_PRECONDITION, "the organiser has retired it. Only a new version can take its place"
)
NO_SANDBOX = Reason(
    _R.FAILED_PRECONDITION,
    "this server has no working sandbox, so it takes no uploads. Tell the organiser, who can mend "
    "that or pass --sandbox off",
)
STILL_CHECKING = Reason(
    _R.RESOURCE_EXHAUSTED, "your last upload is still being checked. Try again when it is done"
)
TOO_OFTEN = Reason(
    _R.RESOURCE_EXHAUSTED,
    "you have reached the limit of {limit:#submission} an hour. Try again in {wait:#minute}",
)
UPLOAD_TOO_LARGE = Reason(
    _R.RESOURCE_EXHAUSTED,
    "it is past this server's limit of {size:size} and {files:,} files. " + _LEAVE_OUT,
)
UNPACKS_TOO_LARGE = Reason(_R.RESOURCE_EXHAUSTED, "it {how}")
RATIONED = Reason(_R.RESOURCE_EXHAUSTED, "{why:1000}")
FORM_TOO_LARGE = Reason(_R.RESOURCE_EXHAUSTED, "the form is far larger than any of this site's")
STORE_FULL = Reason(
    _R.RESOURCE_EXHAUSTED,
    "your versions hold {used:size}, and this one's {more:size} would pass the limit of "
    "{limit:size}. Make it smaller, or ask the organiser to raise --max-stored",
)
NO_UPLOAD = Reason(_R.NOT_FOUND, "there is no such upload of yours. Only accepted ones are kept")
NO_SUCH_VERSION = Reason(
    _R.NOT_FOUND, "'{version}' does not name one of your versions, which are {choices:300}"
)
NOT_PUBLISHED = Reason(_R.NOT_FOUND, "{why:1000}")
NO_LOG = Reason(_R.NOT_FOUND, "{name} has been in no finished tournament")
NO_LOG_THERE = Reason(_R.NOT_FOUND, "{name} has been in no finished tournament {tournament}")
NO_DATABASE = Reason(_R.UNAVAILABLE, "the server cannot use its database")
OUR_FAULT = Reason(
    _R.INTERNAL, "it had a trouble of its own. Try again, and if that fails, tell the organiser"
)
