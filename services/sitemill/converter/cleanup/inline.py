"""Rules for what stands inside a line: code spans, emphasis and readings."""

import re

from turbohtml import Element, Text

from sitemill.converter.cleanup.code import clean_code_block, shown_text
from sitemill.converter.cleanup.tree import ANY_HEADING, Tree, first_shown

_SPACES = re.compile(r"[ \t\r\n\f]+")
_CODE = ("code", "kbd", "samp")
_EMPHASES = (("b", "strong"), ("i", "em"))


def tidy_code_spans(tree: Tree) -> None:
    """Gives a span the spaces that a browser shows. One that stands alone and has several lines is a block."""
    for sup in tree.tagged("sup"):
        if sup.closest("code"):
            power = sup.text.strip()
            sup.text = f"^{power}" if power.lstrip("-").isalnum() else f"^({power})"
    broken = {code for line_break in tree.tagged("br") if (code := line_break.closest("code"))}
    for code in tree.tagged(*_CODE):
        text = code.text
        if text.isidentifier() and not broken:
            continue
        is_spaced = "\n" in text or "\t" in text or (" " in text and "  " in f" {text} ")
        if (is_spaced or (broken and code in broken)) and code.tag in _CODE and code.parent:
            _tidy_span(code, text, code in broken)


def _tidy_span(code: Element, text: str, is_broken: bool) -> None:
    has_lines = "\n" in text.strip()
    preformatted = has_lines and code.matches(
        "[class*=language-], .hljs, [style*=white-space], [class*=whitespace-pre]"
    )
    if preformatted and _stands_alone(code):
        clean_code_block(code.wrap(Element("pre")))
        return
    if len(code) == 1 and isinstance(only := code[0], Text):
        only.data = _SPACES.sub(" ", text)
    else:
        _collapse_spaces(code)
    if is_broken and _stands_alone(code):
        code.text = "\n".join(line.strip(" ") for line in shown_text(code).split("\n")).replace("\xa0", " ")
        clean_code_block(code.wrap(Element("pre")))
        return
    if not is_broken and text.strip() == text:
        return
    nodes = [node for node in code.descendants if isinstance(node, Text) and node.data]
    if nodes and nodes[0].data[0] == " ":
        nodes[0].data = nodes[0].data[1:]
        code.insert_before(Text(" "))
    if nodes and nodes[-1].data[-1:] == " ":
        nodes[-1].data = nodes[-1].data[:-1]
        code.insert_after(Text(" "))


def _collapse_spaces(code: Element) -> None:
    after_space = False
    for node in code.descendants:
        if isinstance(node, Text):
            text = _SPACES.sub(" ", node.data)
            node.data = text = text.removeprefix(" ") if after_space else text
            after_space = text.endswith(" ") or (after_space and not text)
        elif isinstance(node, Element) and node.tag == "br":
            after_space = True


def _stands_alone(code: Element) -> bool:
    if not isinstance(code.parent, Element) or code.parent.tag not in ("p", "div", "blockquote", "figure", "body"):
        return False
    return not (code.closest("td, th") or first_shown(code.previous_siblings) or first_shown(code.next_siblings))


def keep_styled_lines(tree: Tree) -> None:
    """A style can show a text's newlines. That makes it code only if it never wraps, or has a fixed-width font."""
    for element in tree.marked:
        style = (element.attr("style") or "").lower()
        if "white-space" not in style:
            continue
        del element.attrs["style"]
        kept = re.search(r"white-space\s*:\s*(pre[\w-]*|break-spaces)", style)
        if not kept or "\n" not in element.text.strip() or element.closest("pre, code") or element.select_one("pre"):
            continue
        if element.tag in ("div", "p") and (kept[1] == "pre" or "mono" in style):
            tree.rename(element, "pre")
            clean_code_block(element)
            continue
        for node in [node for node in element.descendants if isinstance(node, Text) and node.data.strip()]:
            node.data, *lines = node.data.split("\n")
            for line in reversed(lines):
                node.insert_after(line_break := Element("br"), Text(line))
                tree.rename(line_break, "br")


def lift_links_out_of_code(tree: Tree) -> None:
    """A code span cannot hold a link, but a link can hold a code span."""
    links = tree.select("code > a[href]:first-child") if tree.tagged("code") else ()
    for link in links:
        code = link.parent
        if link.previous_sibling or not isinstance(code, Element) or code.closest("a"):
            continue
        if link.next_sibling is None or code.text.startswith(link.text + "("):  # the whole span, or a signature's name
            link.unwrap()
            code.wrap(link)
        elif names := _listed_links(code):
            code.tag = "span"
            for name in names:
                name.wrap_children(Element("code"))
    if links:
        tree.root.strip_tags("code a")


def _listed_links(code: Element) -> list[Element]:
    """The links of a span that holds nothing else but the commas between them."""
    links = code.select("a")
    return links if ", ".join([link.text for link in links]) == code.text else []


def join_adjacent_code(tree: Tree) -> None:
    """Two code spans with nothing between them would read as one with backticks inside."""
    for code in tree.tagged(*_CODE):
        before = code.previous_sibling
        if isinstance(before, Element) and before.tag in _CODE:
            before.append(code)


def join_emphasis(tree: Tree) -> None:
    """Markdown's marks neither nest in their own kind nor follow it without a gap."""
    for kind in _EMPHASES:
        selector = ", ".join(kind)
        for element in tree.tagged(*kind):
            before, parent = element.previous_sibling, element.parent
            if isinstance(before, Element) and before.tag in kind:
                before.append(element)
                element.tag = "span"
            elif isinstance(parent, Element) and parent.closest(selector):
                element.tag = "span"


def part_labels(tree: Tree) -> None:
    """Sites set labels apart by style alone, so that a brand and a name, or two links, would be one word."""
    for label in () if tree.generator.name else tree.select("span[class] + span[class], a + a"):
        before = label.previous_sibling
        if not isinstance(before, Element) or label.closest("code, kbd, samp"):
            continue
        end, start = before.text[-2:], label.text[:1]
        differs = label.tag == "a" or before.attr("class") != label.attr("class")
        opens_word = start.isupper() or (start.isalnum() and (label.tag == "a" or label.closest(ANY_HEADING)))
        if differs and opens_word and len(end) == 2 and (end[1].islower() or end[1].isdecimal()):
            label.insert_before(Text(" "))


def drop_stray_dots(tree: Tree) -> None:
    """Where a generator's controls have gone from a line, the dots that parted them are left."""
    for line in tree.select(tree.generator.dotted):
        while len(line) and (end := line[len(line) - 1]).text.strip() in ("", "·"):
            end.extract()


def bracket_readings(tree: Tree) -> None:
    """A ruby annotation would run into the word that it stands above."""
    for bracket in tree.tagged("rp"):
        bracket.extract()
    for reading in tree.tagged("rt"):
        reading.text = f"({reading.text.strip()})" if reading.text.strip() else ""
        reading.tag = "span"
