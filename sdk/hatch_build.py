"""Compiles each module that has a `.pxd` file. If that fails, the install goes on without."""

import os
import runpy
import shutil
import sys
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

_SDK = Path(__file__).parent
_DIRECTIVES = {"language_level": 3, "annotation_typing": False, "auto_pickle": False}


class CompileCore(BuildHookInterface):
    """`packages` are the folders to look in, and `into` is the SDK's place in the wheel."""

    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._work = Path(tempfile.mkdtemp())
        core = runpy.run_path(str(_SDK / "arena_sdk" / "_core.py"))
        sources = {
            ".".join(types.relative_to(package.parent).with_suffix("").parts): types.with_suffix(
                ".py"
            )
            for package in (Path(self.root, each) for each in self.config["packages"])
            for types in sorted(package.rglob("*.pxd"))
        }
        editable = version == "editable"
        if not core["wanted"]() or (editable and core["MODULES"].keys() == sources.keys()):
            return
        try:
            built = _compile(sources, self._work, [self.root, str(_SDK)])
        except (Exception, SystemExit) as error:
            self.app.display_warning(f"The core will be interpreted, and slower: {error}")
            return
        if editable:
            folder = core["FOLDER"]
            shutil.rmtree(folder, ignore_errors=True)
            shutil.copytree(built, folder)
            files = [file for py in sources.values() for file in (py, py.with_suffix(".pxd"))]
            lines = [f"{core['checksum'](f)} {os.path.relpath(f, folder)}\n" for f in files]
            (folder / core["CHECKSUMS"]).write_text("".join(lines))
        else:
            build_data["force_include"][str(built)] = f"{self.config['into']}/_compiled"
            build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, *_: Any) -> None:
        shutil.rmtree(self._work, ignore_errors=True)


def _compile(sources: dict[str, Path], work: Path, roots: list[str]) -> Path:
    """Returns a folder with a file for each module, under its full name."""
    from Cython.Build import cythonize
    from setuptools import Distribution, Extension

    def build(extensions: list[Extension]) -> Any:
        command = Distribution({"ext_modules": extensions}).get_command_obj("build_ext")
        command.build_lib, command.build_temp = str(work / "lib"), str(work / "temp")
        command.parallel = True
        command.ensure_finalized()
        command.run()
        return command

    # Without a compiler or Python's headers, this fails at once.
    (work / "trial.c").write_text("#include <Python.h>\nvoid PyInit_trial(void) {}\n")
    build([Extension("trial", [str(work / "trial.c")])])
    flags = [] if sys.platform == "win32" else ["-O1", "-g0"]  # -O2 takes twice as long to build
    command = build(
        cythonize(
            [Extension(name, [str(py)], extra_compile_args=flags) for name, py in sources.items()],
            build_dir=str(work / "c"),
            include_path=roots,
            compiler_directives=_DIRECTIVES,
            quiet=True,
        )
    )
    (flat := work / "modules").mkdir()
    for name in sources:
        file = Path(command.get_ext_fullpath(name))
        file.rename(flat / f"{name.rpartition('.')[0]}.{file.name}")
    return flat
