"""Rules that keep code blocks exact, and find their language and title."""

import re

from turbohtml import Element, Node, Text

from sitemill.converter.cleanup.languages import language_of
from sitemill.converter.cleanup.tree import Tree, child_elements, first_shown
from sitemill.converter.draft import one_line
from sitemill.converter.written import INFO_SPACE

# A block has a span for each token, so a selector tests once for what several of its classes have in common.
_NUMBERS = (
    ".lineno, .linenos, .line-number, .line-numbers, .line-numbers-wrapper, .linenumber, .linenum, .ln, .lnt, .gutter, "
    ".hljs-ln-numbers, [class*=ineNumber], [class*=line-number], [data-nosnippet], [style*=user-select], .select-none"
)
_GUTTER_CELL = ".linenos, .gutter, .rouge-gutter, .lntd, .crayon-nums, .line_numbers, .line-numbers"
_WIDGETS = (
    "[class*=twoslash]:is(.twoslash-popup-container, .twoslash-completion-list), .boring, .ttc, "
    "[class*=copy]:is(.copy, .copy-button, .copybutton, .code-copy)"
)
_LINE_SPANS = "[class*=line]:is(.line, .code-line, .highlight-line), [data-line]"
_LINES = f"div, p, li, tr, {_LINE_SPANS}"
_MARKUP = f":not(span, a, b, em, i, strong), {_LINE_SPANS}, .boring, .twoslash-popup-container"
_ADDED, _REMOVED = ".ec-line.ins, .diff.add, .diff-add", ".ec-line.del, .diff.remove, .diff-remove"
_TITLES = (
    ".filename, .code-title, .code-block-title, .code-filename, [class*=codeBlockTitle], "
    "[data-rehype-pretty-code-title], .expressive-code figcaption, figcaption:has(> .title)"
)
_LINED = {
    "fragment": ("div.line", "cpp"),
    "cm-content": (".cm-line", ""),
    "CodeMirror": (".CodeMirror-line", ""),
    "view-lines": (".view-line", ""),
    "syntaxhighlighter": ("td.code .line", ""),
    "crayon-pre": (".crayon-line", ""),
    "js-file-line-container": (".blob-code", ""),
    "hljs-ln": (".hljs-ln-code", ""),
}
"""Editors and highlighters that use no `<pre>` for a block, by their class: how to find the lines, and the language."""
_LABELS = ("div", "span", "figcaption", "header")
_WRAPPERS = 4


def drop_line_number_cells(tree: Tree) -> None:
    """Highlighters put the numbers in one cell and the code in the next, or in a box beside it."""
    for numbers in tree.classed({"line-numbers-wrapper"}):
        numbers.extract()
    for table in dict.fromkeys(block.closest("table") for block in tree.tagged("pre")):
        cells = table.select("td") if table else []
        if table and len(cells) == 2 and cells[1].select_one("pre") and _is_gutter(cells[0]):
            cells[0].extract()
            table.strip_tags("thead, tbody, tr, td")
            table.tag = "div"
            for title in table.select("th"):
                title.add_class("filename").tag = "div"


def _is_gutter(cell: Element) -> bool:
    numbers = cell.text.split()
    if not all(number.isdecimal() for number in numbers):
        return False
    return cell.matches(_GUTTER_CELL) or bool(numbers and cell.select_one("pre") and not cell.closest("table:has(th)"))


def fence_code_without_pre(tree: Tree) -> None:
    for block in tree.classed(_LINED.keys()):
        selector, language = next(found for name, found in _LINED.items() if block.has_class(name))
        if lines := block.select(selector):
            texts = (line.remove("span.lineno").text.strip("\n").replace("\u200b", "") for line in lines)
            block.text = "\n".join(texts).replace("\xa0", " ")
            _make_block(tree, block, language)
    for block in tree.select(tree.generator.code):
        if block.tag != "pre" and not block.select_one("pre"):
            block.text = shown_text(block).replace("\xa0", " ").replace("\u200b", "")
            _make_block(tree, block, tree.generator.language)
    for diagram in tree.classed({"mermaid"}):
        if diagram.tag == "div" and not child_elements(diagram):
            diagram.text = diagram.text.strip("\n").rstrip()
            _make_block(tree, diagram, "mermaid")


def _make_block(tree: Tree, block: Element, language: str) -> None:
    if block.closest("pre"):
        block.tag = "span"
        return
    tree.rename(block, "pre")
    if language:
        block.attrs["data-language"] = language


def clean_code_blocks(tree: Tree) -> None:
    for block in tree.tagged("pre"):
        if block.tag == "pre":
            clean_code_block(block)


def clean_code_block(block: Element) -> None:
    """Leaves a `<pre>` with nothing in it but its text."""
    if span := block.closest("code"):
        span.tag = "div"
    markup = block.select(_MARKUP)
    codes = [element for element in markup if element.tag == "code"]
    if len(codes) > 1 and all(code.parent == block and language_of(code) for code in codes):
        _split_variants(block, codes)
        return
    language, title = _read_surroundings(block, codes)
    text = block.text
    bare = text.strip()
    if bare[:1].isdecimal() or bare[-1:].isdecimal():
        for number in block.select(_NUMBERS):
            if re.fullmatch(r"[\d\s]+[.:|]?\s*", number.text):
                number.extract()
        text = block.text
    if len(markup) > len(codes):
        block.remove(_WIDGETS)
        for inner in markup:
            if inner.tag == "pre":
                inner.tag = "span"
        language = "diff" if _mark_changes(block) else language
        text = shown_text(block, markup)
    fence(block, text, language, title)


def fence(block: Element, text: str, language: str, title: str = "") -> None:
    """Makes an element the code block that holds `text`."""
    block.text = text
    block.tag = "pre" if text and not text.isspace() else "div"
    title = title.replace('"', "'").replace("`", "'").replace("\\", "\\\\")
    info = f'{language or "text"} title="{title}"' if title else language
    block.attrs["class"] = f"language-{info.replace(' ', INFO_SPACE)}" if info else ""


def _split_variants(block: Element, codes: list[Element]) -> None:
    """One `<pre>` that holds the same example in several languages, of which a browser shows one."""
    block.tag = "div"
    for code in codes:
        fence(code, shown_text(code), language_of(code) or "")


def _mark_changes(block: Element) -> bool:
    """Puts in the signs of a diff where only a class shows them."""
    changed = block.select_one(f":is(.ec-line, [class*=diff]):is({_ADDED}, {_REMOVED})")
    if changed is None or not isinstance(changed.parent, Element):
        return False
    for line in child_elements(changed.parent):
        sign = "+" if line.matches(_ADDED) else "-" if line.matches(_REMOVED) else " "
        if line.text.strip() or sign != " ":
            line.text = f"{sign} {line.text}".rstrip(" ")
    return True


def shown_text(block: Element, markup: list[Element] | None = None) -> str:
    """The characters that a browser shows, with one newline for each break or line element among its `markup`."""
    markup = markup or block.select(f"br, {_LINES}")
    for line_break in markup:
        if line_break.tag == "br" and line_break.parent:
            line_break.replace_with(Text("\n"))
    for line in reversed([element for element in markup if element.matches(_LINES)]):
        last: Node = line
        while last.next_sibling is None and last.parent and last.parent != block:
            last = last.parent
        after = last.next_sibling
        if line.text.endswith("\n") or (isinstance(after, Text) and after.data.startswith(("\n", "\r"))):
            continue
        if line.tag in ("div", "p") and not line.text and not line.matches("[class*=line i], [data-line]"):
            continue
        if line.tag in ("div", "p", "li", "tr") or (isinstance(after, Element) and after.matches(_LINES)):
            line.append(Text("\n"))
    return block.text


def _read_surroundings(block: Element, codes: list[Element]) -> tuple[str, str]:
    """The language and the title, from the block or its wrappers. The labels that show them go."""
    language = language_of(codes[0]) if codes else None
    title = block.attr("data-title") or block.attr("data-filename") or ""
    labels = []
    holder = block
    for _ in range(_WRAPPERS + 1):
        language = language_of(holder) if language is None else language
        parent = holder.parent
        if not isinstance(parent, Element) or parent.tag not in ("div", "figure") or len(parent) > 8:
            break
        label = holder.previous_sibling and first_shown(holder.previous_siblings)
        if isinstance(label, Element) and label.tag in _LABELS:
            labels.append(label)
        holder = parent
    for label in labels:
        if label.matches(_TITLES) and not title and not label.select_one("pre"):
            title = one_line(label.remove(".sr-only").extract().text)
        elif language and label.text.strip().lower() == language and not label.select_one("strong"):  # a tab's is bold
            label.extract()
    return language or "", one_line(title)
