"""Rules for the markup of API references: signatures, declarations, parameters and lists of members."""

import re

from turbohtml import Element, Text

from sitemill.converter.cleanup.code import fence, shown_text
from sitemill.converter.cleanup.tree import HEADINGS, Tree, child_elements, is_blank
from sitemill.converter.draft import one_line

_MEMBER_LISTS = {"summary-list", "details-list", "member-list", "block-list"}
_BESIDE_SIGNATURE = "a.headerlink, a > .viewcode-link"
_HIGHEST_SIGNATURE = 3
_DEEPEST_HEADING = 6


def unwrap_layout(tree: Tree) -> None:
    """Javadoc holds whole sections in list items."""
    lists = [
        each for each in tree.tagged("ul") if each.attr("class") in _MEMBER_LISTS and each.select_one("section, div")
    ]
    for holder in lists + tree.select(tree.generator.layout):
        for row in holder.select(":scope > tbody, :scope > tbody > tr") if holder.tag == "table" else ():
            row.unwrap()
        holder.tag = "div"
        for item in child_elements(holder):
            item.tag = "div"


def list_contents(tree: Tree) -> None:
    """A table of contents made of terms is a nested list."""
    for contents in tree.select(tree.generator.contents) if tree.tagged("dl") else ():
        for part in contents.select("dl, dt"):
            tree.rename(part, "ul" if part.tag == "dl" else "li")
        contents.strip_tags("dd")


def list_parameters(tree: Tree) -> None:
    """cppreference lays a list of parameters out as rows of a name, a dash and a description."""
    for table in tree.classed({"t-par-begin"}):
        items = None
        for row in table.select(":scope > tbody > tr"):
            cells = child_elements(row)
            if len(cells) != 3:
                items = None
                for cell in cells:
                    cell.remove("div.spacer").tag = "div"
                    if len(cell) and isinstance(dash := cell[0], Text):
                        dash.data = dash.data.lstrip().removeprefix("-")
                    table.insert_before(cell)
                continue
            if items is None:
                table.insert_before(items := Element("ul"))
            name, _, description = cells
            description.tag = "li"
            description.insert(0, Text(": "))
            description.insert(0, Element("code", children=[Text(one_line(name.text))]))
            items.append(description)
        table.extract()


def fence_declarations(tree: Tree) -> None:
    """Declarations that are laid out as text or as tables are code."""
    for signature in tree.classed({"member-signature", "type-signature"}):
        if signature.tag == "div":
            fence(signature, signature.text.replace("\xa0", " ").replace("\u200b", ""), "java")
    for prototype in tree.classed({"memproto"}):
        fence(prototype, _doxygen_prototype(prototype), "cpp")
    for table in tree.classed({"t-dcl-begin"}):
        for row in table.select(":scope > tbody > tr"):
            cells = [cell for cell in child_elements(row) if not is_blank(cell)]
            if cells and row.has_class("t-dcl"):
                remarks = " ".join(one_line(" ".join(cell.strings)) for cell in cells[1:])
                table.insert_before(Element("div", children=[Text(remarks)]))
                fence(cells[0], re.sub(r"\n\s*\n", "\n", shown_text(cells[0]).replace("\xa0", " ")).strip(), "cpp")
                table.insert_before(cells[0])
                continue
            for cell in cells:
                cell.tag = "div"
                table.insert_before(cell)
        table.extract()


def _doxygen_prototype(prototype: Element) -> str:
    """Labels such as `inline` stand in a cell of their own, after the rest."""
    templates = [one_line(line.extract().text) for line in prototype.select(".memtemplate")]
    names = [table.extract() for table in prototype.select("table.memname")]
    declaration = " ".join(one_line(cell.text) for table in names for cell in table.select("td"))
    line = one_line(" ".join([*prototype.stripped_strings, declaration]))
    return "\n".join([*templates, re.sub(r" (?=[(),])|(?<=\() ", "", line)])


def head_signatures(tree: Tree) -> None:
    """A signature is a heading in code, one level below the section or the class that holds it."""
    selector = ", ".join(filter(None, ("dt.sig", tree.generator.signatures)))
    signatures = {term for term in tree.tagged("dt") if term.matches(selector)}
    level = 0
    for element in list(tree.root.iter_elements((*HEADINGS, "dt"))) if signatures else ():
        if element.tag != "dt":
            level = int(element.tag[1])
        elif element in signatures:
            depth, holder = 0, element.closest("dd")
            while holder and isinstance(holder.parent, Element):
                depth, holder = depth + 1, holder.parent.closest("dd")
            _write_as_code(element.remove(_BESIDE_SIGNATURE))
            element.tag = f"h{min(max(level + 1, _HIGHEST_SIGNATURE) + depth, _DEEPEST_HEADING)}"
    for heading in tree.tagged("h3", "h4"):
        if heading.has_class("code-header"):
            for clause in heading.select(".where"):
                clause.insert_before(Text(" "))
            _write_as_code(heading)


def _write_as_code(element: Element) -> None:
    for line_break in element.select("br, dd"):
        line_break.insert_before(Text(" "))
    element.text = one_line(element.text)
    element.wrap_children(Element("code"))
