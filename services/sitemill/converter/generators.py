"""Known site generators, one entry each: how to tell one, and where its content is."""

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
    contents: str = ""
    """Tables of contents made of `<dl>`."""
    layout: str = ""
    """Lists and tables that only arrange blocks."""
    dotted: str = ""
    """Lines that end in controls, with a `·` before each."""


GENERATORS = (
    Generator(
        "javadoc",
        sign="javadoc",
        container="main[role=main]",
        remove="div.table-tabs, ul.sub-nav-list",
        lead="div.block",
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
        container="body > div:not(.navheader, .navfooter, .footer)",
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
    ),
    Generator(
        "cppreference",
        sign="cppreference",
        container="div#mw-content-text",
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
        dotted="span:is(.out-of-band, .rightside, .sub-heading), div.rightside",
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
    Generator("GitBook (legacy) and HonKit", sign="gitbook/style.css", container="section.markdown-section"),
    Generator(
        "Mintlify",
        sign='content="mintlify',
        container="#content-area",
        remove="#pagination, #page-context-menu, #footer, .feedback-toolbar, .eyebrow, .chat-assistant-floating-input",
    ),
    Generator("VuePress", sign='content="vuepress', container=".theme-default-content, main [vp-content]"),
    Generator(
        "Docsy",
        sign='content="hugo',
        container="main div.td-content",
        remove="#pre-footer, .feedback--title, .feedback--question, .feedback--response, .td-page-meta__lastmod",
    ),
    Generator(
        "Just the Docs",
        sign="just-the-docs",
        container="#main-content > main, #main-content[role=main]",
        remove="a.anchor-heading, #main-content > footer",
    ),
    Generator("Antora", sign='content="antora', container="article.doc", remove="nav.pagination, aside.toc"),
    Generator(
        "MediaWiki",
        sign='content="mediawiki',
        container="div#mw-content-text",
        remove=".mw-editsection, #toc, .navbox, .printfooter, .mw-cite-backlink",
        title="h1#firstHeading",
    ),
    Generator(
        "Discourse",
        sign='content="discourse',
        container="div.crawler-post",
        remove="[itemprop=interactionStatistic], [itemprop=position], .crawler-linkback-list, [role=navigation]",
        title="#topic-title h1",
        lead="div.post p",
    ),
    Generator(
        "XenForo",
        sign="css.php?css=public",
        container="article.message",
        remove=".message-userExtras, .userTitle, .userBanner, .message-avatar, .message-attribution-opposite, "
        ".message-signature, .message-footer, .bbCodeBlock-expandLink",
        title="h1.p-title-value",
        lead="div.bbWrapper",
    ),
)
