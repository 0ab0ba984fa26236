"""A build may write to its folder, and is held in as a bot is."""

import os
import shutil
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest

from arena.errors import Failure
from arena.launch.build import command as build_command
from arena.launch.build.command import run_build
from arena.model import CannotStart
from tests.hardship import wait_until
from tests.launch.boxes import SANDBOXED, need_sandbox, python, run


@pytest.fixture(params=[True, False], ids=["on", "off"])
def limits(request):
    if request.param:
        need_sandbox()
    return SANDBOXED.but(sandbox=request.param)


def failure(script, folder, limits):
    with pytest.raises(CannotStart) as raised:
        run_build(["sh", "-c", script], folder, limits, {})
    return raised.value


def test_what_a_build_makes_is_ours_afterwards(tmp_path, limits):
    command = ["sh", "-c", "mkdir out; echo $WORD > out/made"]
    run_build(command, tmp_path, limits, {"WORD": "built"})
    assert (tmp_path / "out" / "made").read_text() == "built\n"
    assert {path.stat().st_uid for path in [tmp_path, *tmp_path.rglob("*")]} == {os.geteuid()}


def test_a_failed_build_gives_its_last_line_and_a_bounded_output(tmp_path, limits):
    error = failure("seq 200000; echo 'main.c:3: error' >&2; exit 2", tmp_path, limits)
    assert str(error) == "could not be built: its build exited with status 2: main.c:3: error"
    assert error.output.startswith("1\n2\n") and len(error.output) < 40_000


def test_a_compilers_first_error_is_the_reason(tmp_path, limits):
    said = "a.c:3:5: error: x undeclared\\na.c:4:1: error: y\\na.c:3:5: note: reported once"
    assert str(failure(f"printf '{said}'; exit 1", tmp_path, limits)).endswith("x undeclared")


def test_a_build_is_bounded_in_time(tmp_path, limits, monkeypatch):
    monkeypatch.setattr(build_command, "BUILD_SECONDS", 0.2)
    assert "still running after 200ms" in str(failure("sleep 100", tmp_path, limits))


def test_a_build_is_bounded_in_size(tmp_path, limits, monkeypatch):
    monkeypatch.setattr(build_command, "BUILD_BYTES", 1 << 20)
    error = failure("head -c 2M /dev/zero > large; sleep 100", tmp_path, limits)
    assert "wrote more than the cap of 1MB" in str(error)


def test_a_build_stops_when_the_arena_clears_its_folder_away(tmp_path, limits):
    folder = tmp_path / "bot"
    folder.mkdir()
    with ThreadPoolExecutor() as threads:
        command = ["sh", "-c", "touch begun; sleep 100"]
        build = threads.submit(run_build, command, folder, limits, {})
        wait_until((folder / "begun").exists)
        shutil.rmtree(folder)
        assert isinstance(build.exception(), Failure)


def test_a_command_that_cannot_be_spawned_is_the_bots_fault(tmp_path, limits):
    for command in (["no-such-compiler"], ["a\0b"], ["true", "x" * 200_000]):
        with pytest.raises(CannotStart, match=r"cannot (be )?run"):
            run_build(command, tmp_path, limits, {})


def test_a_sandboxed_build_is_offline(tmp_path):
    need_sandbox()
    with socket.create_server(("127.0.0.1", 0)) as listener:
        command = python(f"import socket; socket.socket().connect({listener.getsockname()!r})")
        with pytest.raises(CannotStart, match="ConnectionRefusedError"):
            run_build(command, tmp_path, SANDBOXED, {})


def test_a_link_that_a_build_leaves_changes_nothing_outside(tmp_path):
    need_sandbox()
    folder, private = tmp_path / "bot", tmp_path / "private"
    folder.mkdir()
    private.touch(0o600)
    before = private.stat()
    run_build(["ln", "-s", str(private), "link"], folder, SANDBOXED, {})
    assert run(("cat", "link"), folder).message.endswith("No such file or directory")
    assert private.stat() == before
