"""Reads one command's words strictly: no abbreviations, no guesses, and no secret in an error."""

import argparse
import re
import sys
from collections import deque
from collections.abc import Iterable, Sequence
from typing import Any, NoReturn

from sitemill.cli.terminal import write_text
from sitemill_shared import __version__
from sitemill_shared.errors import SitemillError
from sitemill_shared.values import nearest

VERSION = f"sitemill {__version__}"

_FLAG = re.compile(r"-+[A-Za-z_-]*")
_SHORT_WITH_NUMBER = re.compile(r"(-[a-z])([0-9]+)")
_BARE_HEADER_NAME = re.compile(r"--header=[^\s:]+:")


class UsageError(SitemillError):
    """The command line cannot be understood."""


class Parser(argparse.ArgumentParser):
    """argparse, behind a first pass that settles which words are flags, values and operands."""

    operand_flag = ""
    """The flag that a bare word stands for, if there is one, so that both spellings keep their order."""

    def __init__(self, command: str, description: str) -> None:
        super().__init__(
            f"sitemill {command}", description=description, formatter_class=_Help, allow_abbrev=False, add_help=False
        )
        self.general = self.add_argument_group("General")
        self.general.add_argument("-h", "--help", action="help", help="Show this help.")
        self.general.add_argument("--version", action="version", version=VERSION, help="Show the version.")

    def read(self, words: Sequence[str]) -> argparse.Namespace:
        given, extra = self.parse_known_args(self._spell_out(words))
        if extra := [word for word in extra if word != "--"]:
            raise UsageError(f"too many arguments ({len(extra)} over); see '{self.prog} --help'")
        return given

    def error(self, message: str) -> NoReturn:
        raise UsageError(f"{message}; see '{self.prog} --help'")

    def sections(self) -> dict[str, list[argparse.Action]]:
        """The flags and operands under their headings, with the general ones last."""
        groups = sorted(self._action_groups, key=lambda group: group is self.general)
        return {str(group.title): group._group_actions for group in groups if group._group_actions}

    def format_help(self) -> str:
        self._action_groups.sort(key=lambda group: group is self.general)
        return super().format_help()

    def _print_message(self, message: str, file: Any = None) -> None:
        write_text(sys.stdout, message)

    def _spell_out(self, words: Sequence[str]) -> list[str]:
        """Gives `--flag=value` words and then the operands, which argparse can read in only one way."""
        flags: list[str] = []
        operands: list[str] = []
        rest = deque(words)
        only_operands = False
        while rest:
            word = rest.popleft()
            if word == "--" and not only_operands:
                only_operands = True
            elif word.startswith("-") and word != "-" and not only_operands:
                flags.append(self._read_flag(word, rest))
            elif flags and _BARE_HEADER_NAME.fullmatch(flags[-1]):  # or its secret would be looked up as a host
                raise UsageError("--header: put the name and the value in one pair of quotes")
            elif self.operand_flag:
                flags.append(f"{self.operand_flag}={word}")
            else:
                operands.append(word)
        return [*flags, "--", *operands] if operands else flags

    def _read_flag(self, word: str, rest: deque[str]) -> str:
        if attached := _SHORT_WITH_NUMBER.fullmatch(word):
            word = f"{attached[1]}={attached[2]}"
        flag, equals, value = word.partition("=")
        known = self._option_string_actions
        if flag not in known:
            raise unknown_flag(flag, known)
        if known[flag].nargs == 0:
            if equals:
                raise UsageError(f"{flag} takes no value; the flags are {', '.join(known[flag].option_strings)}")
            return flag
        if not equals and rest and not rest[0].startswith("--") and rest[0] not in known:
            value = rest.popleft()
        if value in ("", "--"):
            raise UsageError(f"{flag} needs a value: {flag} {known[flag].metavar}")
        return f"{known[flag].option_strings[-1]}={value}"


def unknown_flag(word: str, known: Iterable[str]) -> UsageError:
    """Names only the word's leading letters, since what is joined to them may be a secret."""
    flag = _FLAG.findall(word)[0]
    name = flag.lstrip("-").lower().replace("_", "-")
    names = {option.lstrip("-"): option for option in known if len(name) == 1 or option.startswith("--")}
    guess = nearest(name, [other for other in names if other.startswith(name)] or names)
    shown = flag if flag == word.partition("=")[0] else f"{flag}..."
    return UsageError(f"unknown flag {shown}; did you mean {names[guess]}?")


def spelling(action: argparse.Action) -> str:
    """How a flag is shown in help: `-d, --depth N` or `--[no-]replace`."""
    flags = action.option_strings
    if isinstance(action, argparse.BooleanOptionalAction):
        flags = [flag.replace("--no-", "--[no-]") for flag in flags if f"--no-{flag[2:]}" not in flags]
    return f"{', '.join(flags)} {action.metavar or ''}".strip()


class _Help(argparse.RawDescriptionHelpFormatter):
    def __init__(self, prog: str) -> None:
        super().__init__(prog, max_help_position=28)

    def _format_action_invocation(self, action: argparse.Action) -> str:
        return spelling(action)

    def _split_lines(self, text: str, width: int) -> list[str]:
        import textwrap

        return textwrap.wrap(text, width, break_on_hyphens=False)
