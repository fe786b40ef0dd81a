"""Finds the code and the links in Markdown."""

import re

CODE_SPAN = r"\\. | (?<!`)(?P<ticks>`+)(?!`)(?:[^\n]|\n(?!\n))+?(?<!`)(?P=ticks)(?!`)"
"""Also an escaped character. Both are matched so as to be passed over."""
LINK = re.compile(
    CODE_SPAN
    + r"""
    | (?P<picture>!\[[^\[\]]*)?\]\([ \t]*(?:<(?P<angled>[^<>\n]*)>|(?P<inline>(?:\\.|[^\s()\\]|\([^\s()]*\))+))
      (?=\s*(?:\)|["'(]))
    | ^[ ]{0,3}\[(?!\^)[^\]\n]+\]:[ \t]*<?(?P<defined>[^\s<>]+)(?=>?[ \t]*(?:$|["'(]))
    | <(?P<auto>https?://[^\s<>]+)>
    | <[A-Za-z][^<>]*?\s(?:href=["'](?P<href>[^"'<>]*)|src=["'](?P<src>[^"'<>]*))
    """,
    re.VERBOSE | re.MULTILINE,
)
"""A link's target is the last group that matched. Escapes and code spans match too, so that they are passed over."""

_FENCE = re.compile(r"(?:[ \t>]|[-*+] |\d+[.)] )*(`{3,}(?!.*`)|~{3,})(.*)")
_ITEM = re.compile(r"[ \t>]*(?:[-*+]|\d+[.)])[ \t]")


def split_code(text: str) -> list[tuple[bool, str]]:
    """The text in runs of prose and of code, fenced or indented."""
    runs: list[tuple[bool, list[str]]] = []
    fence = ""
    indented = nested = False
    after_blank = True
    for line in re.findall(r".*\n|.+", text):
        match = _FENCE.match(line)
        is_code = bool(fence or match)
        if fence:
            if match and match[1].startswith(fence) and not match[2].strip():
                fence = ""
        elif match:
            fence = match[1]
        elif line.strip():
            # Under a list item or a component's tag, indentation is nesting.
            is_code = indented = line.startswith(("    ", "\t")) and (indented or after_blank) and not nested
            if not is_code:
                nested = bool(_ITEM.match(line)) or line.startswith(("<", "!!!")) or (nested and line[0] in " \t")
        after_blank = not line.strip()
        if not runs or runs[-1][0] != is_code:
            runs.append((is_code, []))
        runs[-1][1].append(line)
    return [(is_code, "".join(lines)) for is_code, lines in runs]
