"""Clean-up, once, on the tree: small rules that leave only what any renderer writes correctly."""

from collections.abc import Callable

from turbohtml import Element

from sitemill.converter.cleanup import blocks, code, inline, interface, tables
from sitemill.converter.cleanup.tree import Tree
from sitemill.converter.generators import Generator
from sitemill.converter.links import Links
from sitemill_shared.messages import ContentSettings

RULES: tuple[Callable[[Tree], None], ...] = (
    inline.write_math_as_tex,
    interface.label_tab_panels,
    interface.drop_interface,
    interface.link_embedded_media,
    blocks.rename_unknown_tags,
    blocks.unwrap_layout,
    blocks.list_contents,
    code.drop_line_number_tables,
    code.fence_generator_code,
    code.clean_code_blocks,
    code.write_signatures_as_code,
    inline.resolve_images,
    inline.resolve_links,
    inline.lift_links_out_of_code,
    inline.join_adjacent_code,
    blocks.quote_admonitions,
    blocks.embolden_terms,
    tables.build_grids,
    tables.regularise_tables,
    blocks.separate_blocks_in_items,
    blocks.tidy_headings,
)


def clean(root: Element, generator: Generator | None, links: Links, settings: ContentSettings) -> None:
    tree = Tree(root, generator, links)
    for rule in RULES:
        rule(tree)
