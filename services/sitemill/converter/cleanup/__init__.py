"""Clean-up, once, on the tree: small rules that leave only what any renderer writes correctly."""

from collections.abc import Callable

from turbohtml import Element

from sitemill.converter.cleanup import (
    admonitions,
    blocks,
    code,
    footnotes,
    inline,
    interface,
    math,
    reference,
    tables,
    tabs,
    targets,
)
from sitemill.converter.cleanup.tree import Tree
from sitemill.converter.generators import Generator
from sitemill.converter.links import Links
from sitemill_shared.messages import ContentSettings

RULES: tuple[Callable[[Tree], None], ...] = (
    blocks.rename_unknown_tags,
    math.restore_typeset_math,
    tabs.label_tab_panels,
    interface.drop_interface,
    interface.link_embedded_media,
    interface.mark_tasks,
    inline.drop_stray_dots,
    math.keep_raw_tex,
    reference.unwrap_layout,
    reference.list_contents,
    reference.list_parameters,
    reference.fence_declarations,
    reference.head_signatures,
    code.drop_line_number_cells,
    code.fence_code_without_pre,
    code.clean_code_blocks,
    footnotes.write_footnotes,
    inline.tidy_code_spans,
    inline.keep_styled_lines,
    inline.lift_links_out_of_code,
    targets.resolve_images,
    targets.resolve_links,
    targets.move_links_into_cards,
    inline.join_adjacent_code,
    inline.bracket_readings,
    inline.part_labels,
    admonitions.quote_admonitions,
    blocks.embolden_terms,
    inline.join_emphasis,
    tables.build_aria_tables,
    tables.build_grids,
    tables.regularise_tables,
    blocks.fold_details,
    blocks.mend_lists,
    blocks.tidy_breaks,
    blocks.close_gaps,
    blocks.separate_blocks_in_items,
    blocks.tidy_headings,
)


def clean(root: Element, generator: Generator | None, links: Links, settings: ContentSettings, source: bytes) -> None:
    """Cleans the content under `root`. `source` is the whole page, whose scripts say whether it typesets TeX."""
    tree = Tree(root, generator, links, settings, source)
    for rule in RULES:
        rule(tree)
