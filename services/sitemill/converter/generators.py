"""Known documentation generators, one entry each: how to tell one, and where its content is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Generator:
    """All but `name`, `sign` and `language` are CSS selectors."""

    name: str
    sign: str
    """Text that its `<head>` holds, in lower case."""
    container: str
    remove: str = ""
    """Chrome inside the container."""
    title: str = ""
    """The page's title, where that is outside the container."""
    lead: str = "p"
    """Paragraphs that may describe the page."""
    code: str = ""
    """Code blocks that are not `<pre>`."""
    language: str = ""
    """Of those blocks."""
    signatures: str = ""
    """Terms that are one line of code."""
    admonitions: str = (
        "div:is(.admonition, .note, .tip, .warning, .caution, .important, .callout, .theme-admonition), "
        "div.custom-block, aside.starlight-aside"
    )
    contents: str = ""
    """Tables of contents made of `<dl>`."""
    tabs: str = "[role=tablist], div.tabbed-labels, .vp-code-group > .tabs"
    """Strips of tab labels."""
    layout: str = ""
    """Lists and tables that only arrange blocks."""
    grids: str = ""
    """Tables made of one `<div>` a cell, the first of which are `.table-header`."""


GENERATORS = (
    Generator(
        "javadoc",
        sign="javadoc",
        container="main[role=main]",
        remove="div.table-tabs, ul.sub-nav-list",
        lead="div.block",
        code="div.member-signature, div.type-signature",
        language="java",
        admonitions="",
        tabs="",
        layout="ul.summary-list, ul.details-list, ul.member-list, ul.block-list",
        grids="div.summary-table, div.details-table",
    ),
    Generator(
        "Publican",
        sign='content="publican',
        container="body > div:not(#banner)",
        lead="div.para",
        contents="div.toc",
    ),
    Generator(
        "DocBook",
        sign='content="docbook',
        container="body > div:not(.navheader, .navfooter)",
        remove="a.id_link",
        contents="div.toc",
    ),
    Generator(
        "Material for MkDocs",
        sign="mkdocs-material",
        container="article.md-content__inner",
        remove=".md-content__button, .md-source-file, .md-feedback",
    ),
    Generator(
        "Sphinx",
        sign="_static/",
        container="div.body[role=main], div[itemprop=articleBody], article[role=main], article.bd-article, #yui-main",
        remove="span.viewcode-link",
        signatures="dt.sig, dl.function > dt, dl.method > dt, dl.class > dt",
    ),
    Generator(
        "Apache manual",
        sign="style/css/manual.css",
        container="#page-content",
        remove="#quickview, .toplang, div.top, a.permalink",
    ),
    Generator(
        "Doxygen",
        sign='content="doxygen',
        container="div.contents",
        remove="span.permalink, .dynheader, .dynsummary, .ttc, span.lineno, div.toc, .ingroups",
        title=".headertitle .title",
        code="div.fragment",
        language="cpp",
    ),
    Generator(
        "cppreference",
        sign="cppreference",
        container="#mw-content-text",
        remove=".t-navbar, .editsection, .t-example-live-link, #toc, .t-page-template",
        title="h1#firstHeading",
    ),
    Generator(
        "Node.js",
        sign="node.js",
        container="#apicontent",
        remove="a.mark, a.legacy, a.srclink, .js-flavor-selector",
    ),
    Generator(
        "rustdoc",
        sign='content="rustdoc',
        container="#main-content",
        remove="a.srclink, a.src, a.anchor, a.doc-anchor, #copy-path, summary.hideme, .notable-traits, a.test-arrow, "
        ".tooltip, #toggle-all-docs, rustdoc-toolbar",
    ),
    Generator("mdBook", sign="mdbook", container="#content > main, #mdbook-content > main", remove=".boring"),
    Generator(
        "VitePress",
        sign='content="vitepress',
        container="main .vp-doc",
        remove="span.lang, .line-numbers-wrapper",
    ),
    Generator("Docusaurus", sign='content="docusaurus', container=".theme-doc-markdown"),
    Generator(
        "Starlight",
        sign='content="starlight',
        container=".sl-markdown-content",
        remove="a.sl-anchor-link, .sr-only, .copy, .gutter",
        title="h1#_top",
    ),
    Generator("MkDocs", sign="mkdocs", container="div[role=main]"),
)
