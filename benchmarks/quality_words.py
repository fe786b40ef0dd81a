"""Reads Markdown back with a parser that shares no code with sitemill, and compares bags of words."""

import re
from collections import Counter
from dataclasses import dataclass

import lxml.html
from markdown_it import MarkdownIt
from mdit_py_plugins.footnote import footnote_plugin

FRONT_MATTER = re.compile(r"\A---\n.*?\n---\n", re.DOTALL)
INLINE = re.compile("a|abbr|acronym|b|big|cite|code|dfn|em|font|i|kbd|mark|q|s|samp|small|span|strong|tt|u|var|wbr")
PARSER = MarkdownIt("commonmark", {"maxNesting": 100}).enable(["table", "strikethrough"]).use(footnote_plugin)


@dataclass(frozen=True)
class Reading:
    """The words that a reader sees, and the code blocks."""

    words: Counter[str]
    code: list[str]


def words_in(text: str) -> Counter[str]:
    return Counter(re.findall(r"\w+", text.lower()))


def shown_text(element: lxml.html.HtmlElement) -> str:
    """An element's text, with a space wherever a block begins or ends. It changes the element."""
    for part in element.iter(lxml.etree.Element):
        if not INLINE.fullmatch(part.tag):
            part.text, part.tail = f" {part.text or ''}", f" {part.tail or ''}"
    return element.text_content()


def read_markdown(markdown: str) -> Reading:
    environment: dict[str, object] = {}
    tokens = PARSER.parse(FRONT_MATTER.sub("", markdown), environment)
    html = PARSER.renderer.render(tokens, PARSER.options, environment)
    tree = lxml.html.document_fromstring(f"<body>{html}</body>", lxml.html.HTMLParser(huge_tree=True))
    code = [block.text_content() for block in tree.iter("pre")]
    return Reading(words_in(shown_text(tree)), code)


def f1(found: Counter[str], right: Counter[str]) -> float:
    return 2 * (found & right).total() / max(1, found.total() + right.total())
