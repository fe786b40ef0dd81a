"""Rules that make every table either a regular grid of one-line cells, or plain blocks."""

import copy
from collections.abc import Iterable
from itertools import groupby

from turbohtml import Axis, Element, Node, Text

from sitemill.converter.cleanup.tree import BLOCKS, Tree, embolden, is_blank
from sitemill.converter.draft import one_line

_ARIA_CELLS = "[role=cell], [role=gridcell], [role=columnheader], [role=rowheader]"
_ROW_GROUPS = "thead, tbody, tfoot, table"
_ROWS_PER_SPLIT = 4
_MOST_COLUMNS = 100
_REPEATED_LENGTH = 200
"""A cell that spans rows is repeated in each, unless it is longer than this."""

Row = list[Element]


def build_aria_tables(tree: Tree) -> None:
    for grid in reversed(tree.marked):
        if grid.tag == "table" or grid.attr("role") not in ("table", "grid", "treegrid") or grid.select_one("table"):
            continue
        rows = [row for row in grid.select("[role=row]") if row.select_one(_ARIA_CELLS)]
        if not rows:
            continue
        table = Element("table")
        grid.append(table)
        for row in rows:
            cells = row.select(_ARIA_CELLS)
            table.append(line := Element("tr"))
            line.extend(cells)
            for cell in cells:
                cell.tag = "th" if cell.attr("role") == "columnheader" else "td"
                for span in ("colspan", "rowspan"):
                    if count := cell.attr(f"aria-{span}"):
                        cell.attrs[span] = count
        tree.rename(table, "table")


def build_grids(tree: Tree) -> None:
    """Javadoc's tables are one `<div>` a cell, the first of which are the header."""
    for grid in tree.classed({"summary-table", "details-table"}):
        cells = grid.find_all("div", axis=Axis.CHILDREN)
        width = next((index for index, cell in enumerate(cells) if not cell.has_class("table-header")), len(cells))
        if not width or grid.tag == "table":
            continue
        for cell in cells[:width]:
            cell.tag = "th"
        for cell in cells[width:]:
            cell.tag = "td"
        for start in range(0, len(cells), width):
            cells[start].wrap_siblings(Element("tr"), until=cells[start : start + width][-1])
        if len(cells) % width or grid.select_one("table, pre"):
            tree.rename(grid, "table")
        else:  # regular as it stands
            grid.tag = "table"
            _flatten_cells(tree, grid)


def regularise_tables(tree: Tree) -> None:
    for table in reversed(tree.tagged("table")):
        if table.tag == "table" and table.parent:
            _regularise(tree, table)


def _regularise(tree: Tree, table: Element) -> None:
    for caption in table.find_all("caption", axis=Axis.CHILDREN):
        caption.tag = "div"
        table.insert_before(caption)
    rows = [row.find_all(["td", "th"], axis=Axis.CHILDREN) for row in _rows_of(table)]
    rows = [row for row in rows if row]
    if len(rows) > 2 and len(rows[0]) == 1 < len(rows[1]) and _is_header(rows[1]):  # a title across the table
        title = rows.pop(0)[0]
        row, title.tag = title.parent, "div"
        table.insert_before(title)
        embolden(title)
        if row:
            row.extract()
    headed = bool(rows) and _is_header(rows[0])
    if _is_layout(table, rows, headed):
        if not (headed and _split_at_blocks(tree, table, rows)):
            _unwrap(table, rows, headed)
        return
    _flatten_cells(tree, table)
    if not headed or len(set(map(len, rows))) > 1 or table.select_one("[colspan], [rowspan], tfoot, tr:empty"):
        _rebuild(table, _spread(rows), headed)


def _split_at_blocks(tree: Tree, table: Element, rows: list[Row]) -> bool:
    """Where only a few rows hold blocks, the runs of other rows stay tables, each under the header."""
    blocked = [any(map(_holds_blocks, row)) for row in rows]
    if blocked[0] or not 0 < sum(blocked) * _ROWS_PER_SPLIT < len(rows) or table.select_one("[rowspan]"):
        return False
    for _, run in groupby(zip(blocked[1:], rows[1:], strict=True), key=lambda pair: pair[0]):
        table.insert_before(part := Element("table"))
        for cells in ([copy.deepcopy(cell) for cell in rows[0]], *(row for _, row in run)):
            part.append(line := Element("tr"))
            line.extend(cells)
        for cell in part.select(":scope > tr:first-child > td"):
            cell.tag = "th"
        tree.rename(part, "table")
        _regularise(tree, part)
    table.extract()
    return True


def _rows_of(table: Element) -> list[Element]:
    """In the order that a browser shows them, which has the foot last."""
    rows = table.select("tr")
    if table.select_one("tfoot"):
        rows.sort(key=lambda row: row.matches("tfoot > tr"))
    return [row for row in rows if row.closest("table") == table] if table.select_one("table") else rows


def _is_header(row: Row) -> bool:
    if row[0].closest("thead, table") != row[0].closest("table"):
        return True
    return row[-1].tag == "th" and all(cell.tag == "th" or is_blank(cell) for cell in row)


def _is_layout(table: Element, rows: list[Row], headed: bool) -> bool:
    """Whether a table arranges blocks, or holds what a one-line cell would ruin."""
    if sum(map(len, rows)) < 2 or table.attr("role") == "presentation" or is_blank(table):
        return True
    if not headed and (max(map(len, rows)) == 1 or table.select_one("h1, h2, h3, h4")):
        return True
    if not headed and len(rows) == 1 and table.select_one("p, div, ul, ol, dl"):
        return True
    return _holds_blocks(table)


def _holds_blocks(holder: Element) -> bool:
    inside = holder.iter_elements(("table", "pre"))
    return any(inner.tag == "table" or "\n" in inner.text.strip("\n") for inner in inside)


def _unwrap(table: Element, rows: list[Row], headed: bool) -> None:
    """Writes the cells one after another, each under the name of its column if there are several."""
    labels = [one_line(cell.text) for cell in rows[0]] if headed and len(rows) > 1 else []
    labelled = len(labels) > 1 and all(len(row) == len(labels) for row in rows)
    blocks = []
    for row in rows[1:] if labelled else rows:
        for column, cell in enumerate(row):
            if labelled and labels[column] and not is_blank(cell):
                cell.insert(0, Element("strong", children=[Text(f"{labels[column]}:")]))
                cell.insert(1, Text(" "))
            elif cell.tag == "th" and not cell.select_one("pre, table"):
                embolden(cell)
            cell.tag = "div"
            blocks.append(cell.extract())
    table.clear()
    table.extend(blocks)
    table.tag = "div"


def _flatten_cells(tree: Tree, table: Element) -> None:
    """Turns the blocks in each cell into lines."""
    for items in table.select("ol"):
        for number, item in enumerate(items.find_all("li", axis=Axis.CHILDREN), _span(items, "start", 0)):
            (item.select_one(":scope > p:first-child") or item).insert(0, Text(f"{number}. "))
    for block in list(table.iter_elements(BLOCKS)):
        if block.previous_sibling and _shows_inline(block.previous_siblings) and not is_blank(block):
            block.insert_before(line_break := Element("br"))
            tree.rename(line_break, "br")
        if block.next_sibling and _shows_inline(block.next_siblings, until_block=True):
            block.insert_after(line_break := Element("br"))
            tree.rename(line_break, "br")
        block.tag = "code" if block.tag == "pre" else "span"
        if block.tag == "code":
            block.text = block.text.strip("\n")


def _shows_inline(siblings: Iterable[Node], until_block: bool = False) -> bool:
    """Whether the nearest of these siblings that shows anything needs a break to set it apart."""
    for sibling in siblings:
        if isinstance(sibling, Element) and (sibling.tag == "br" or (until_block and sibling.tag in BLOCKS)):
            return False
        if not is_blank(sibling):
            return True
    return False


def _spread(rows: list[Row]) -> list[Row]:
    """Gives each place in the grid a cell of its own, so that every value stays in its column."""
    grid: list[dict[int, Element | None]] = [{} for _ in rows]
    for top, row in enumerate(rows):
        column = 0
        for cell in row:
            while column in grid[top]:
                column += 1
            grid[top][column] = cell
            column += _cover(grid, rows, top, column, cell) if cell.matches("[colspan], [rowspan]") else 1
            cell.attrs.clear()
    shown = [{column for column, cell in places.items() if cell and not is_blank(cell)} for places in grid]
    used = sorted(set().union(*shown))
    kept = [places for top, places in enumerate(grid) if shown[top] or not top]
    return [[places.get(column) or Element("td") for column in used] for places in kept]


def _cover(grid: list[dict[int, Element | None]], rows: list[Row], top: int, column: int, cell: Element) -> int:
    """Takes the other places that a cell spans, and gives its width."""
    height, width = _span(cell, "rowspan", len(rows)), min(_span(cell, "colspan", 1), _MOST_COLUMNS)
    cell.attrs.clear()
    for below in range(top, min(top + height, len(rows))):
        if below > top:
            if rows[below][0].closest(_ROW_GROUPS) != cell.closest(_ROW_GROUPS):
                break
            grid[below][column] = copy.deepcopy(cell) if len(cell.text) <= _REPEATED_LENGTH else None
        grid[below].update(dict.fromkeys(range(column + 1, column + width)))
    return width


def _span(cell: Element, name: str, if_zero: int) -> int:
    value = (cell.attr(name) or "").strip()
    return (int(value[:6]) or if_zero) if value.isdecimal() else 1


def _rebuild(table: Element, rows: list[Row], headed: bool) -> None:
    """A pipe table must have a header, so a table without one gets an empty one."""
    if not headed:
        rows.insert(0, [Element("th") for _ in rows[0]])
    table.clear()
    for index, cells in enumerate(rows):
        row = Element("tr")
        table.append(row)
        for cell in cells:
            cell.tag = "td" if index else "th"
        row.extend(cells)
