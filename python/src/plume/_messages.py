"""Reword the binary's messages for someone who gave it frames and keywords."""

import re
from collections.abc import Mapping
from dataclasses import dataclass

from plume._arguments import Keyword
from plume._frames import Frame

_QUOTED = r'"(?:[^"\\]|\\.)*"'  # the user's own text, which stays as it is
_FLAG = r"--(?P<flag>[a-z][a-z-]*)(?: (?P<value>[A-Z]+\b|\d+|all\b|none\b|\S+(?= \(\w+\.\w+\))))?(?: \(\w+\.\w+\))?"
_KEY = r"(?:--set:? )?(?P<key>\b[a-z]+\.[a-z_]+\b)(?! in the config)"
_USAGE = re.compile(r'^invalid argument (".*") for "(--[a-z-]+)" flag: (.*)\nSee .*')
_LINE = r"\bline (?P<line>\d+)"


@dataclass(frozen=True)
class Input:
    """Something that the binary knows by a file's name."""

    name: str  # for the user
    frame: Frame | None = None


def reword(message: str, inputs: Mapping[str, Input], keywords: Mapping[str, Keyword]) -> str:
    """Name inputs for files, rows for lines, and keywords for flags and keys. inputs is by file, the data first."""
    by_flag = {keyword.flag: name for name, keyword in keywords.items()}
    by_key = {keyword.key: name for name, keyword in keywords.items()}
    subject = next(iter(inputs.values())).frame  # whose lines the message means

    def replace(match: re.Match[str]) -> str:
        nonlocal subject
        if match["file"]:
            named = inputs[match["file"]]
            subject = named.frame
            return f"{named.name}, {subject.row(int(match['at']) - 1)}" if match["at"] and subject else named.name
        if match["line"] and subject:
            return subject.row(int(match["line"]) - 1)
        if match["flag"] and match["flag"] in by_flag:
            return by_flag[match["flag"]] + (f"={match['value']}" if match["value"] else "")
        return by_key.get(match["key"], match[0])

    message = _USAGE.sub(r"\2: \1 is not valid; \3", message)
    files = "|".join(map(re.escape, inputs))
    return re.sub(rf"{_QUOTED}|(?P<file>{files})(?::(?P<at>\d+))?|{_KEY}|{_FLAG}|{_LINE}", replace, message)
