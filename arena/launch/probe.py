"""Whether the sandbox works on this machine, and what to do where it does not."""

import logging
import os
import platform
import shlex
import shutil
import sys
from collections.abc import Iterable
from concurrent.futures import Future
from functools import cache

from arena.errors import BadInput
from arena.launch.build.command import run_build
from arena.launch.process import NotSetUp
from arena.launch.sandbox import invocation, keeper, seccomp
from arena.launch.scratch import scratch_folder
from arena.launch.threads import in_background
from arena.launch.trust import is_ours, is_strangers, refuse_strangers
from arena.model import CannotStart, Limits, Settings, Snapshot
from arena.text import some

_PROBE = "import importlib.util as u; assert u.find_spec('grpc') and u.find_spec('arena_sdk')"
_RESTRICTIONS = (
    ("kernel.unprivileged_userns_clone", b"0", 1),
    ("user.max_user_namespaces", b"0", 15000),
)
_APPARMOR_PROFILE = "abi <abi/4.0>, profile arena-bwrap {} flags=(unconfined) {{ userns, }}"
_log = logging.getLogger(__name__)


def settle(
    settings: Settings, bots: Iterable[Snapshot] = (), *, on_a_cluster: bool = False
) -> Settings:
    """`settings` for playing `bots`. Raises `BadInput` if they need a sandbox, and there is none.

    A command calls this to be refused before it has done anything. `install` is what enforces it.
    """
    wanted, launched = settings.limits.sandbox, [bot for bot in bots if not bot.remote]
    if wanted is False:
        return settings
    if on_a_cluster:  # where each worker is asked for itself
        return settings.with_sandbox(wanted or any(map(is_strangers, launched)) or None)
    if not (cause := problem()):
        return settings.with_sandbox(True)
    if wanted:
        raise BadInput(f"--sandbox on cannot be met. {cause}")
    refuse_strangers(launched, cause)
    if named := sorted({bot.name for bot in launched if not is_ours(bot)}):
        _log.warning(
            f"Warning: {some(named, 3)} will run without a sandbox, and can do whatever you can. "
            f"{cause}"
        )
    return settings


def settled(limits: Limits) -> Limits:
    """`limits`, with the sandbox on if it works here, unless the user has turned it off."""
    return limits.but(sandbox=True) if limits.sandbox is None and not problem() else limits


def begin_trial(limits: Limits, *, warm: bool = False) -> None:
    """Try the sandbox in the background, so that `settle` has less to wait for.

    With `warm`, this process will launch bots itself, and gets ready for that too.
    """
    if limits.sandbox is not False and not missing():
        if warm:
            warm_up()
        _trial(shutil.which("bwrap"))


def warm_up() -> tuple[int, ...]:
    """Begin what the first launch in the sandbox would wait for, and give its descriptors."""
    return () if missing() else invocation.start_template()


def problem() -> str | None:
    """Why the sandbox cannot work here, and the cure, in whole sentences. It is really tried."""
    return missing() or _trial(shutil.which("bwrap")).result()


def missing() -> str | None:
    """The part of `problem` that is quick to find."""
    if sys.platform != "linux":
        return "The sandbox needs Linux. Use a Linux machine, a virtual one, or WSL 2."
    if not seccomp.supported():
        return f"The sandbox needs 64-bit x86, ARM or RISC-V, and this is {platform.machine()}."
    if not shutil.which("bwrap"):
        return (
            "bubblewrap is not installed. Install it: sudo apt install bubblewrap (or dnf, pacman)."
        )
    return None


@cache
def _trial(_bwrap: str | None) -> Future[str | None]:
    return in_background(_try)


def _try() -> str | None:
    try:
        with scratch_folder() as scratch:
            (folder := scratch / "probe").mkdir()
            run_build([sys.executable, "-c", _PROBE], folder, Limits(sandbox=True), {})
    except OSError as error:
        return f"The sandbox could not be tried: {error}. Check TMPDIR."
    except NotSetUp as error:
        return f"bubblewrap does not work here ({error.args[0]}). {_cure()}"
    except CannotStart as error:
        return (
            f"Python {error.reason.fields['how']} in the sandbox. Let every user read the "
            f"installation: chmod -R a+rX {' '.join(sorted({sys.prefix, sys.base_prefix}))}"
        )
    return None


def _cure() -> str:
    if os.geteuid() and _setting("kernel.apparmor_restrict_unprivileged_userns") == b"1":
        profile = _APPARMOR_PROFILE.format(os.path.realpath(shutil.which("bwrap") or "bwrap"))
        return (
            f"Give it an AppArmor profile that allows user namespaces: echo {shlex.quote(profile)} "
            "| sudo tee /etc/apparmor.d/arena-bwrap && sudo systemctl reload apparmor"
        )
    for setting, refusing, allowing in _RESTRICTIONS if os.geteuid() else ():
        if _setting(setting) == refusing:
            return f"Allow it user namespaces: sudo sysctl -w {setting}={allowing}"
    return (
        "It needs version 0.5 or later, and the right to make namespaces, which a container "
        "has only if it is started with --privileged."
    )


def _setting(name: str) -> bytes:
    return keeper.read_proc(f"sys/{name.replace('.', '/')}").strip()
