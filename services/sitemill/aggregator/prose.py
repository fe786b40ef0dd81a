"""Moves single lines between plain text and Markdown."""

import re
from collections.abc import Iterator

_CONTROL = re.compile("[\x00-\x1f\x7f-\x9f\ufeff]")
_MARKUP = re.compile(r"[\\`*\[\]<]|&(?=#?\w+;)|~(?=~)|_(?:(?<![^\W_]_)|(?![^\W_]))")
_MARKUP_START = re.compile(r"[\\`*\[\]<&~_]")
_BLOCK_MARK = re.compile(r"^(?:\d+(?=[.)](?: |$))|(?=[#>]|[-+](?: |--|$)))|(?<= )(?=#+$)")
_TARGET = r"\]\((?:\\.|[^()\\]|\([^()]*\))*\)"
_INLINE = re.compile(rf"\\([^\w\s]|_)|`([^`]*)`|!\[[^\[\]]*{_TARGET}|{_TARGET}|[\[*]")
_INLINE_START = re.compile(r"[\\`\[\]*]")
_NOT_PROSE = re.compile(r"\s|[#>|<]|[-*+] |\d+[.)] |```|~~~|\$\$|---")
_LINK_TEXT = re.compile(r"\[([^\[\]]*)\]\(")
_NOT_WORD = re.compile(r"[\W_]+")
_LINE_LENGTH = 200


def one_line(text: str) -> str:
    if text.isprintable() and "  " not in text:
        return text.strip()
    return " ".join(_CONTROL.sub(" ", text).split())


def shortened(line: str) -> str:
    if len(line) <= _LINE_LENGTH:
        return line
    words = line[:_LINE_LENGTH].rpartition(" ")[0]
    return (words if len(words) > _LINE_LENGTH // 2 else line[: _LINE_LENGTH - 1]).rstrip(",;:") + "…"


def escaped(line: str) -> str:
    """Markdown that shows a line as it is, within a block."""
    return _MARKUP.sub(lambda mark: "\\" + mark[0], line) if _MARKUP_START.search(line) else line


def escaped_block(line: str) -> str:
    """The same, for a line that fills a heading or a quote."""
    if line[:1].isalpha() and "#" not in line:
        return escaped(line)
    return _BLOCK_MARK.sub(lambda mark: mark[0] + "\\", escaped(line))


def plain(markdown: str) -> str:
    """The text without emphasis, images and link targets."""
    if _INLINE_START.search(markdown) is None:
        return one_line(markdown)
    return one_line(_INLINE.sub(lambda markup: markup[1] or markup[2] or "", markdown))


def letters(text: str) -> str:
    """What is left to compare once spacing, punctuation and case are gone."""
    return _NOT_WORD.sub("", text).casefold()


def paragraphs(markdown: str) -> Iterator[str]:
    """One plain line from each paragraph that is neither in code nor mostly links."""
    fenced = False
    for block in markdown.split("\n\n"):
        if not fenced and not _NOT_PROSE.match(block):
            line = plain(block[: 10 * _LINE_LENGTH])
            if 2 * sum(map(len, _LINK_TEXT.findall(block))) < len(line):
                yield shortened(line)
        if "```" in block or "~~~" in block:
            fenced ^= sum(line.lstrip().startswith(("```", "~~~")) for line in block.split("\n")) % 2 == 1
