"""Rules for what a browser runs or a reader operates, and so is not text."""

from turbohtml import Element, Text

from sitemill.converter.cleanup.tree import Tree
from sitemill.converter.draft import one_line

_NEVER_TEXT = ("script", "noscript", "style", "template", "svg", "canvas", "select", "datalist")
_PANELS = "[role=tabpanel], .tabbed-block, .vp-code-group > .blocks > div"


def label_tab_panels(tree: Tree) -> None:
    """Puts each tab's label above its panel, since all panels are shown."""
    for strip in tree.select(tree.generator.tabs):
        labels = strip.select("[role=tab]") or strip.select("label")
        panels: list[Element] = []
        for ancestor in strip.ancestors:
            if panels := ancestor.select(_PANELS):
                panels = [panel for panel in panels if panel.parent == panels[0].parent]
                break
        if len(panels) >= len(labels) > 0:
            for label, panel in zip(labels, panels, strict=False):
                panel.insert(0, Element("p", children=[Element("strong", children=[Text(one_line(label.text))])]))
                panel.attrs.pop("role", None)
            strip.extract()
        else:
            for label in labels:
                label.tag = "div"


def drop_interface(tree: Tree) -> None:
    for element in tree.tagged(*_NEVER_TEXT):
        element.extract()
    for button in tree.tagged("button"):
        # A button in a heading, or one that unfolds a panel, holds an accordion's question.
        unfolds = button.closest("h2, h3, h4, h5, h6, dt, th") or button.attr("aria-expanded") is not None
        if button.tag == "button" and not ((unfolds and len(button.text.split()) > 1) or _is_all_of_heading(button)):
            button.extract()
    for field in tree.tagged("textarea"):
        if "\n" in field.text.strip():
            tree.rename(field, "pre")
        else:
            field.extract()


def _is_all_of_heading(button: Element) -> bool:
    heading = button.closest("h1, h2, h3, h4, h5, h6, dt, th")
    return heading is not None and heading.text.strip() == button.text.strip()


def link_embedded_media(tree: Tree) -> None:
    """A titled frame or a recording becomes a link; the text for browsers that cannot show it goes."""
    for media in tree.tagged("iframe", "video", "audio"):
        source = media if media.attr("src") else media.select_one("source[src]")
        label = media.attr("title") or ("" if media.tag == "iframe" else media.tag)
        if source and label:
            media.replace_with(Element("a", {"href": source.attr("src")}, [Text(label)]))
        else:
            media.extract()
