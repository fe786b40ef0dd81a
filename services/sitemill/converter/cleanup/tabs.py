"""The rule for tabs: every panel is shown, under its own label."""

from collections import defaultdict

from turbohtml import Element, Node

from sitemill.converter.cleanup.tree import ANY_HEADING, Tree, bold_line, is_blank
from sitemill.converter.draft import one_line

_WIDGETS = {
    "tabbed-set": (":scope > label, :scope > .tabbed-labels > label", ".tabbed-block, label + .tabbed-content"),
    "vp-code-group": (":scope > .tabs > label", ".blocks > div"),
    "sd-tab-set": (":scope > label", ".sd-tab-content"),
    "tab-set": (":scope > label", ".tab-content"),
    "console-block": (":scope > label", "section"),
    "tabs": (":scope > label", "label + div"),
}
"""Tabs without ARIA roles, by their class: how to find the labels, and the panels."""
_PANELS = "[role=tabpanel], .tab-pane"
_TOGGLES = ":is(a, button):is([data-toggle=tab], [data-toggle=pill], [data-bs-toggle=tab], [data-bs-toggle=pill])"
_POINTERS = ("aria-controls", "data-bs-target", "data-target", "href")


def label_tab_panels(tree: Tree) -> None:
    for widget in tree.classed(_WIDGETS.keys()):
        labels, panels = next(found for name, found in _WIDGETS.items() if widget.has_class(name))
        _pair_in_order(widget.select(labels), widget.select(panels))
    tabs = [element for element in tree.marked if element.attr("role") == "tab"]
    if "tab-pane" in tree.classes:
        tabs = list(dict.fromkeys(tabs + [tab for tab in tree.select(_TOGGLES) if not tab.closest("[role=tab]")]))
    tabs = [tab for tab in tabs if not (tab.closest(ANY_HEADING) or tab.select_one(f"{ANY_HEADING}, {_PANELS}"))]
    if not tabs:
        return
    by_id = tree.by_id()
    by_label = {panel.attr("aria-labelledby"): panel for panel in tree.select("[role=tabpanel][aria-labelledby]")}
    strips: defaultdict[Node | None, list[Element]] = defaultdict(list)
    for tab in tabs:
        strips[tab.closest("[role=tablist], ul") or tab.parent].append(tab)
    for strip in strips.values():
        named = [_named_panel(tab, by_id, by_label) for tab in strip]
        found = list(filter(None, named))
        if found and len(set(found)) == len(found):
            for tab, panel in zip(strip, named, strict=True):
                _label(panel, tab)
        else:
            around = (ancestor.select(_PANELS) for ancestor in strip[0].ancestors)
            unlabelled = ([panel for panel in panels if not panel.attr("data-labelled")] for panels in around)
            _pair_in_order(strip, next(filter(None, unlabelled), []))


def _named_panel(tab: Element, by_id: dict[str | None, Element], by_label: dict[str | None, Element]) -> Element | None:
    panels = (by_id.get(pointer.rpartition("#")[2]) for name in _POINTERS if (pointer := tab.attr(name)))
    panel = next(filter(None, panels), None) or by_label.get(tab.attr("id") or "")
    return None if panel is None or panel == tab or panel in tab.ancestors else panel


def _pair_in_order(tabs: list[Element], panels: list[Element]) -> None:
    """Panels within panels are those of other tabs. A lone panel is the selected tab's; the rest come on a click."""
    held = set(panels)
    panels = [panel for panel in panels if held.isdisjoint(panel.ancestors)]
    selected = [tab for tab in tabs if tab.attr("aria-selected") == "true"]
    for index, tab in enumerate(tabs):
        if len(panels) >= len(tabs):
            _label(panels[index], tab)
        else:
            _label(panels[0] if len(panels) == 1 and selected == [tab] else None, tab)


def _label(panel: Element | None, tab: Element) -> None:
    """A tab with no panel stays where it is."""
    if panel is None:
        if tab.tag not in ("a", "li"):
            tab.tag = "div"
        return
    text = one_line(tab.remove("svg, style").text)
    if not any(map(str.isalnum, text)):
        text = one_line(tab.attr("title") or tab.attr("aria-label") or text)
    opening = panel.select_one(ANY_HEADING)
    if text and not is_blank(panel) and not (opening and one_line(opening.text) == text):
        if panel.tag in ("pre", "table", "ul", "ol"):
            panel.insert_before(bold_line(text))
        else:
            panel.insert(0, bold_line(text))
    panel.attrs["data-labelled"] = "true"
    if panel.tag not in ("pre", "table", "ul", "ol", "li"):
        panel.tag = "div"
    tab.extract()
