"""The rule that writes footnotes as `[^1]`, and their texts as `[^1]: …`."""

import re
from urllib.parse import unquote

from turbohtml import Element, Text

from sitemill.converter.cleanup.tree import ANY_HEADING, Tree, child_elements, first_shown, is_blank, verbatim
from sitemill.converter.written import FOOTNOTE

_REFERENCES = "a:is(.footnote-reference, .footnote-ref, .footnote, [role=doc-noteref], [data-footnote-ref])"
_NOTES = (
    "ol > li, :is(.footnotes, .footnote) li, :is(aside, div, p, table):is(.footnote, .footnote-definition, .footdef), "
    "dl.footnote > dt, [role=doc-footnote], [role=doc-endnote]"
)
_BACK = (
    ".footnote-backref, .footnote-back, .reversefootnote, [data-footnote-backref], [role=doc-backlink], .backrefs, "
    ".mw-cite-backlink, .footnote-definition-label, aside > span.label, td.label"
)
_LISTS = ".footnotes, .footnote, [data-footnotes], [role=doc-endnotes]"


def write_footnotes(tree: Tree) -> None:
    references = [link for sup in tree.tagged("sup") if (link := sup.closest("a") or _whole_link(sup))]
    if not tree.classes.isdisjoint(("footnote", "footnotes")):
        references = list(dict.fromkeys(references + tree.select(_REFERENCES)))
    by_id = tree.by_id() if references else {}
    cited: dict[Element, list[Element]] = {}
    for link in references:
        note = by_id.get(_fragment(link))
        if note and note.matches(_NOTES) and note not in link.ancestors and _may_cite(tree, link):
            cited.setdefault(note, []).append(link)
    labels: set[str] = set()
    for note, links in cited.items():
        label = "-".join(re.findall(r"[^\W_]+", links[0].text)) or str(len(labels) + 1)
        while label.lower() in labels:
            label += f"-{len(labels) + 1}"
        labels.add(label.lower())
        _define(note, label, links)
        for link in links:
            _cite(link, label)


def _whole_link(sup: Element) -> Element | None:
    link = sup.select_one("a")
    return link if link and link.text.strip("[] \n") == sup.text.strip("[] \n") else None


def _fragment(link: Element) -> str:
    return unquote((link.attr("href") or "").partition("#")[2])


def _may_cite(tree: Tree, link: Element) -> bool:
    """A link to another page may name an id that this one has too."""
    page = (link.attr("href") or "").partition("#")[0]
    is_here = not page or link.matches(_REFERENCES) or tree.links.key(page) == tree.links.key("")
    return is_here and not link.closest("pre, code") and tree.root in link.ancestors


def _cite(link: Element, label: str) -> None:
    mark = link.closest("sup") or link
    follows = mark.next_sibling.data[:1] if isinstance(mark.next_sibling, Text) else ""
    misread = follows == "(" or (follows == ":" and not first_shown(mark.previous_siblings))  # as a link, or the note
    if mark.parent:
        mark.replace_with(verbatim(f"[^{label}]" + "\\" * misread))


def _define(note: Element, label: str, links: list[Element]) -> None:
    if note.tag == "dt":
        text = first_shown(note.next_siblings)
        note.clear()
        if isinstance(text, Element) and text.tag == "dd":
            note.append(text)
    elif note.tag == "li" and isinstance(note.parent, Element) and note.parent.tag != "div":
        _unlist(note.parent)
    marks = (mark for link in links for mark in (link.closest("sup") or link).iter_elements(include_self=True))
    origins = {mark.attr("id") or mark.attr("name") for mark in marks}
    for link in note.remove(_BACK).select("a[href]"):
        if _fragment(link) in origins:
            link.extract()
    if note.tag == "table":
        note.strip_tags("colgroup, col, tbody, tr, td")
    if len(note) and isinstance(number := note[0], Element) and number.attr("data-number"):
        number.extract()
    note.tag = "div"
    note.attrs.clear()
    note.wrap_children(Element(FOOTNOTE, {"label": label}))


def _unlist(notes: Element) -> None:
    """A note that nothing cites keeps its number. The rule and the hidden heading above the notes go."""
    for number, item in enumerate(child_elements(notes), 1):
        item.tag = "div"
        if notes.tag == "ol" and not is_blank(item):
            item.insert(0, Element("span", {"data-number": "true"}, [Text(f"[{number}] ")]))
    notes.tag = "div"
    section = notes.closest(_LISTS) or notes
    section.remove(f"hr, :is({ANY_HEADING}):is(.sr-only, .visually-hidden)")
    above = next((node for node in section.previous_siblings if isinstance(node, Element) or not is_blank(node)), None)
    if isinstance(above, Element) and above.tag == "hr":
        above.extract()
