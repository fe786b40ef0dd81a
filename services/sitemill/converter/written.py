"""What the cleaned tree holds besides HTML, and how either renderer writes it."""

import functools
import re
import textwrap

VERBATIM = "sitemill-verbatim"
"""The tag of an inline element that is written as its `markdown` attribute, with no escaping."""
FOOTNOTE = "sitemill-footnote"
"""The tag of an element that holds the text of the footnote that its `label` attribute names."""
INFO_SPACE = "\x1f"
"""Stands for a space in a code block's `language-` class, which holds the whole info string of its fence."""
_PUNCTUATION = frozenset(",.;:!?()[]<>/-\"'“”‘’«»–—、。，：；（）")
# An atomic group, because early releases of Python 3.11, such as Debian 12's, match `(?:...)++` wrongly.
_TAGGED = {
    tag: (mark, re.compile(rf"<{tag}>((?>(?:[^<\n]++|<(?!/?{tag}>))+))</{tag}>"))
    for tag, mark in (("strong", "**"), ("em", "*"), ("del", "~~"), ("s", "~~"))
}


def marks_hold(mark: str, before: str, text: str, after: str) -> bool:
    """Whether marks around `text` are read as emphasis between these two characters. If not, it takes HTML tags."""
    return all(
        not (inner.isspace() or mark[0] in (inner, outer))
        and (outer.isspace() or outer in _PUNCTUATION or (inner.isalnum() and mark[0] != "_" and outer != "\\"))
        for inner, outer in ((text[0], before), (text[-1], after))
    )


def prefer_marks(markdown: str, text: str) -> str:
    """Turns emphasis tags into marks wherever those hold, unless the page's own `text` shows such a tag."""

    def rewrite(mark: str, match: re.Match[str]) -> str:
        before, after = match.string[match.start() - 1 : match.start()], match.string[match.end() : match.end() + 1]
        choices = ("*", "_") if mark == "*" else (mark,)
        held = (each for each in choices if marks_hold(each, before or " ", match[1], after or " "))
        chosen = None if after == "<" and match.string.startswith(match[0][:3], match.end()) else next(held, None)
        return f"{chosen}{match[1]}{chosen}" if chosen else match[0]

    for tag, (mark, pattern) in _TAGGED.items():
        if f"</{tag}>" in markdown and f"<{tag}>" not in text and f"</{tag}>" not in text:
            markdown = pattern.sub(functools.partial(rewrite, mark), markdown)
    return markdown


def footnote(label: str, markdown: str) -> str:
    is_block = markdown.lstrip().startswith(("```", "| ", "$$\n"))
    text = textwrap.indent(markdown.strip(), "    ", lambda line: line != "\n" or "```" in markdown)
    return f"[^{label}]:\n{text}" if is_block else f"[^{label}]: {text.lstrip()}"


def raised(tag: str, markdown: str) -> str:
    """A superscript or subscript, for which Markdown has no marks."""
    return f"<{tag}>{markdown}</{tag}>" if markdown else ""
