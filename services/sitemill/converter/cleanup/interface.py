"""Rules for what a browser runs or a reader operates, and so is not text."""

from turbohtml import Element, Text

from sitemill.converter.cleanup.tree import ANY_HEADING, Tree, is_blank, verbatim

_NEVER_TEXT = (
    "script", "noscript", "style", "template", "title", "svg", "canvas", "select", "datalist", "clipboard-copy",
)  # fmt: skip
_ICONS = "i:is(.material-icons, .material-icons-outlined, .material-symbols-outlined, .material-symbols-rounded)"
_LONGEST_COMMAND = 5
"""In words. A button that says more holds content."""


def drop_interface(tree: Tree) -> None:
    for element in tree.tagged(*_NEVER_TEXT):
        element.extract()
    for icon in tree.tagged("i"):
        if icon.matches(_ICONS):
            icon.extract()
    for button in tree.tagged("button"):
        if button.tag != "button":
            continue
        if button.closest("pre") or not _holds_content(button):
            button.extract()
        else:
            button.tag = "span" if button.closest(f"{ANY_HEADING}, dt, th, p") else "div"
    for field in tree.tagged("textarea"):
        beside_its_display = isinstance(field.parent, Element) and field.parent.select_one("pre, .CodeMirror")
        if "\n" in field.text.strip() and not beside_its_display:
            tree.rename(field, "pre")
        else:
            field.extract()


def _holds_content(button: Element) -> bool:
    """A button in a heading, or one that unfolds a panel, holds an accordion's question."""
    text = button.text.strip()
    heading = button.closest(f"{ANY_HEADING}, dt, th")
    if (heading and heading.text.strip() == text) or button.select_one(ANY_HEADING) or text.endswith("?"):
        return True
    unfolds = (heading and heading.tag != "h1") or button.attr("aria-expanded") is not None
    return len(text.split()) > (1 if unfolds else _LONGEST_COMMAND) and not text.startswith("Copy")


def link_embedded_media(tree: Tree) -> None:
    """A titled frame or a recording becomes a link; the text for browsers that cannot show it goes."""
    for media in tree.tagged("iframe", "video", "audio"):
        source = media if media.attr("src") or media.attr("data-src") else media.select_one("source[src]")
        label = media.attr("title") or ("" if media.tag == "iframe" else media.tag)
        if source and label and media.parent:
            media.replace_with(Element("a", {"href": source.attr("data-src") or source.attr("src")}, [Text(label)]))
        else:
            media.extract()


def mark_tasks(tree: Tree) -> None:
    """A checkbox that opens a list item shows a task's state."""
    for box in tree.tagged("input"):
        item = box.closest("li") if box.matches("[type=checkbox i]") else None
        if item is None or is_blank(item):
            continue
        before = next(
            node for node in item.descendants if node == box or (isinstance(node, Text) and node.data.strip())
        )
        if before == box:
            box.replace_with(verbatim("[x]" if box.checked else "[ ]"), Text(" "))
