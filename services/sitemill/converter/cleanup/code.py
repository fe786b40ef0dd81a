"""Rules that keep code blocks exact, and find their language."""

import functools
import re

from turbohtml import Element, Text

from sitemill.converter.cleanup.tree import Tree
from sitemill.converter.draft import one_line

_NOT_CODE = (
    ".lineno, .linenos, .line-number, .line-numbers-rows, .linenumber, .ln, .lnt, .gutter, .twoslash-popup-container"
)
_GUTTER_CELL = "td.linenos, td.gutter, td.rouge-gutter, td.lntd:first-child"
_LANGUAGE_CLASS = re.compile(r"(?:^|\s)(?:language-|lang-|highlight-source-|highlight-|source-|brush: ?)([\w+#.-]+)")
_BARE_LANGUAGES = {
    "bash", "c", "cpp", "css", "go", "haskell", "html", "java", "javascript", "js", "json", "mermaid",
    "perl", "php", "python", "r", "ruby", "rust", "sh", "shell", "sql", "toml", "xml", "yaml",
}  # fmt: skip
_ALIASES = {"python3": "python", "py3": "python"} | dict.fromkeys(("default", "none", "text", "plain", "plaintext"), "")
_WRAPPERS = 3


def drop_line_number_tables(tree: Tree) -> None:
    """Highlighters put the numbers in one cell and the code in the next."""
    for table in tree.tagged("table"):
        gutter = table.select_one(_GUTTER_CELL) if table.select_one("pre") else None
        if gutter and gutter.closest("table") == table:
            table.remove(_GUTTER_CELL).strip_tags("tbody, tr, td, th")
            table.tag = "div"


def fence_generator_code(tree: Tree) -> None:
    for block in tree.select(tree.generator.code):
        if block.select_one("pre") is None:
            lines = block.select("div.line")
            text = "\n".join(line.text.rstrip("\n") for line in lines) if lines else block.text
            block.text = text.replace("\xa0", " ").replace("\u200b", "")
            block.tag = "pre"
            block.attrs["class"] = f"language-{tree.generator.language}"


def clean_code_blocks(tree: Tree) -> None:
    for block in tree.tagged("pre"):
        if block.tag != "pre":
            continue
        if span := block.closest("code"):
            span.tag = "div"
        for inner in block.select("pre"):
            inner.tag = "span"
        codes = block.select("code")
        if len(codes) > 1 and all(code.parent == block and _language_of(code) for code in codes):
            _split_variants(block, codes)
            continue
        language = _find_language(block, codes)
        text = block.text = _text_of(block.remove(_NOT_CODE))
        if not text.strip():
            block.tag = "div"
        block.attrs["class"] = f"language-{language}" if language else ""


def write_signatures_as_code(tree: Tree) -> None:
    for term in tree.select(tree.generator.signatures):
        signature = one_line(term.remove("a.headerlink").text)
        term.clear()
        term.append(Element("code", children=[Text(signature)]))


def _split_variants(block: Element, codes: list[Element]) -> None:
    """One `<pre>` that holds the same example in several languages, of which a browser shows one."""
    block.replace_with(
        *(Element("pre", {"class": f"language-{_language_of(code)}"}, [Text(_text_of(code))]) for code in codes)
    )


def _text_of(block: Element) -> str:
    """The characters that a browser shows, with one newline for each break or line element."""
    for line in reversed(list(block.iter_elements(("br", "div", "p")))):
        if line.tag == "br":
            line.replace_with(Text("\n"))
            continue
        after = line.next_sibling
        if not line.text.endswith("\n") and not (isinstance(after, Text) and after.data.startswith("\n")):
            line.append(Text("\n"))
    return block.text


def _find_language(block: Element, codes: list[Element]) -> str:
    holders = [*codes[:1], block]
    while len(holders) < _WRAPPERS + 2 and isinstance(parent := holders[-1].parent, Element) and parent.tag == "div":
        holders.append(parent)
    for holder in holders:
        if (language := _language_of(holder)) is not None:
            return language
    return ""


def _language_of(element: Element) -> str | None:
    """None where the element says nothing, and empty where it says that the text is plain."""
    named = element.attr("data-language") or element.attr("data-lang")
    return _language_in(f"language-{named}" if named else element.attr("class") or "", element.tag != "div")


@functools.lru_cache(maxsize=1024)
def _language_in(classes: str, bare_names_count: bool) -> str | None:
    for name in _LANGUAGE_CLASS.findall(classes.lower()):
        if name not in ("rouge", "code", "wrapper", "container"):
            return str(_ALIASES.get(name, name))
    return next((name for name in classes.split() if bare_names_count and name in _BARE_LANGUAGES), None)
