"""Turns a command's groups of settings into flags, and the flags back into those groups."""

import functools
import inspect
from collections.abc import Callable, Collection
from typing import Annotated, Any

from pydantic.fields import FieldInfo
from typer import Context, Option

from arena.errors import BadInput
from arena.model.settings import BadSetting, Group, shown
from arena.tournament.config import read_config

Command = Callable[..., None]
_DEFAULT = "  [default: "


def with_flags(without: Collection[str] = (), **unset: str) -> Callable[[Command], Command]:
    """Each parameter that is a `Group` stands for its flags, but for those in `without`.

    `unset` says what leaving one out means, where that is not the setting's own default. A
    parameter `config` names a file, which gives whatever the command line does not.
    """

    def decorate(command: Command) -> Command:
        parameters = inspect.signature(command).parameters.values()
        groups = {each.name: each.annotation for each in parameters if _is_group(each.annotation)}
        fields = {name: each for group in groups.values() for name, each in group.flags().items()}
        flags = [
            _flag(name, f, unset.get(name)) for name, f in fields.items() if name not in without
        ]

        @functools.wraps(command)
        def read_flags(context: Context, **values: Any) -> None:
            if values.get("config"):
                values |= _not_typed(read_config(values["config"]), context)
            typed = {each.name: v for each in flags if (v := values.pop(each.name)) is not None}
            try:
                values |= {name: group.read(typed) for name, group in groups.items()}
            except BadSetting as error:
                raise BadInput(f"--{error.name} {error.words}.") from None
            command(**values)

        own = [
            each.replace(kind=each.KEYWORD_ONLY) for each in parameters if each.name not in groups
        ]
        own.append(inspect.Parameter("context", inspect.Parameter.KEYWORD_ONLY, annotation=Context))
        read_flags.__signature__ = inspect.Signature(own + flags)  # type: ignore[attr-defined]
        read_flags.__annotations__ = {each.name: each.annotation for each in own + flags}
        return read_flags

    return decorate


def _is_group(annotation: object) -> bool:
    return isinstance(annotation, type) and issubclass(annotation, Group)


def _flag(name: str, field: FieldInfo, unset: str | None) -> inspect.Parameter:
    text, _, default = (field.description or "").removesuffix("]").partition(_DEFAULT)
    switch = field.annotation is bool
    if not switch and field.default not in (None, ""):
        default = shown(field, field.default)
    text += f"{_DEFAULT}{unset or default}]" * bool(unset or default)
    option = Option(f"--{name.replace('_', '-')}", metavar=field.title, help=text)
    typed = Annotated[(bool if switch else str) | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=typed)


def _not_typed(keys: dict[str, Any], context: Context) -> dict[str, Any]:
    values = {"style" if key == "format" else key: value for key, value in keys.items()}
    sources = {name: context.get_parameter_source(name) for name in values}
    return {name: values[name] for name, s in sources.items() if not s or s.name != "COMMANDLINE"}
