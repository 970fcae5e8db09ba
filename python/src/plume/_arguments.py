"""Turn keywords into a command line, by the routes that _keywords.py gives them."""

import difflib
import functools
import inspect
import json
import os
import textwrap
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import TypeAlias, TypeVar, get_args

Location: TypeAlias = str | os.PathLike[str]
Function = TypeVar("Function", bound=Callable[..., object])


@dataclass(frozen=True)
class Keyword:
    """Where a keyword goes: to a key of the config if it has one, and otherwise to a flag."""

    doc: str
    flag: str = ""
    key: str = ""
    repeats: bool = False
    takes_frame: bool = False  # in place of a file


@functools.cache
def keywords_of(declaration: type) -> dict[str, Keyword]:
    """Return the keywords that one of the classes in _keywords.py declares."""
    return {name: get_args(annotation)[1] for name, annotation in sorted(declaration.__annotations__.items())}


def parameters_of(declaration: type) -> list[inspect.Parameter]:
    """Return those keywords as a signature's parameters."""
    types = declaration.__annotations__
    return [
        inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=get_args(types[name])[0])
        for name in keywords_of(declaration)
    ]


def describe(doc: str | None, keywords: Mapping[str, Keyword]) -> str:
    """Return a docstring followed by the keywords' own."""
    entries = [f"{name}\n{textwrap.indent(textwrap.fill(keyword.doc, 84), '    ')}" for name, keyword in keywords.items()]
    return "\n".join([inspect.cleandoc(doc or ""), "", "Parameters", "----------", *entries])


def takes(declaration: type) -> Callable[[Function], Function]:
    """Spell out a function's **keywords for help() and for completion in notebooks."""

    def document(function: Function) -> Function:
        signature = inspect.signature(function)
        own = list(signature.parameters.values())[:-1]
        function.__signature__ = signature.replace(parameters=own + parameters_of(declaration))  # type: ignore[attr-defined]
        function.__doc__ = describe(function.__doc__, keywords_of(declaration))
        return function

    return document


def command_line(known: Mapping[str, Keyword], given: Mapping[str, object], store: Callable[[str, object], str | None]) -> list[str]:
    """Return the flags for some keywords. store gives the name of a file for a value that needs one, such as a frame."""
    flags = []
    for name, value in given.items():
        if name not in known:
            nearest = "".join(f"; did you mean {other!r}?" for other in difflib.get_close_matches(name, known, 1))
            raise TypeError(f"unexpected keyword argument {name!r}{nearest}")
        keyword, value = known[name], _plain(value, functools.partial(store, name))
        if value is None or value == []:
            continue
        if keyword.key:
            flags.append(f"--set={keyword.key}={json.dumps(value, ensure_ascii=False)}")  # JSON is YAML
        elif keyword.repeats and isinstance(value, list):
            flags += [f"--{keyword.flag}={text_of(item)}" for item in value]
        else:
            flags.append(f"--{keyword.flag}={text_of(value)}")
    return flags


def text_of(value: object) -> str:
    """Write a flag's value. The parts of an id are joined, as the command line joins them."""
    if isinstance(value, list | tuple):
        return "/".join(map(text_of, value))
    return str(value).lower() if isinstance(value, bool) else str(value)


def _plain(value: object, store: Callable[[object], str | None]) -> object:
    """Return a value in the types that JSON has."""
    if value is None or isinstance(value, str | int | float):
        return value
    if (file := store(value)) is not None:
        return file
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    if isinstance(value, Mapping):
        return {str(key): _plain(item, store) for key, item in value.items()}
    if isinstance(value, Iterable):
        return [_plain(item, store) for item in value]
    if hasattr(value, "rule_code") and hasattr(value, "freqstr"):  # one of pandas' frequencies
        return value.freqstr
    return str(value)  # such as a time or a NumPy number
