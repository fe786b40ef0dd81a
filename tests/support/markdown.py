"""Judges Markdown by what it parses back to."""

import re

import turbohtml
from markdown_it import MarkdownIt
from mdit_py_plugins.dollarmath import dollarmath_plugin
from mdit_py_plugins.footnote import footnote_plugin

from sitemill.converter.document import convert_document
from sitemill_shared.messages import ContentSettings

RENDERERS = ["turbohtml", "markdownify"]
PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"]).use(footnote_plugin).use(dollarmath_plugin)


def convert(html, renderer="turbohtml", **settings):
    """A fragment's Markdown. The whole body is kept, so that only the clean-up and the renderer are on trial."""
    chosen = ContentSettings(renderer=renderer, keep_boilerplate=True, **settings)
    markdown = convert_document(f"<h1>T</h1>{html}", "https://site.test/", chosen)
    assert markdown.startswith("# T\n")
    return markdown.removeprefix("# T").strip("\n")


def meaning(markdown):
    """The HTML that Markdown stands for, less what its spelling alone decides, and each fence as it is."""
    tree = turbohtml.parse(PARSER.render(markdown)).select_one("body").strip_tags("li > p:first-child")
    html = re.sub(r"\s+", " ", tree.inner_html.replace("<!-- -->", ""))
    fences = [(token.info, token.content) for token in PARSER.parse(markdown) if token.type == "fence"]
    return re.sub(r" ?(</?(?:p|li|ul|ol|br|pre|table|blockquote|h\d)\b[^>]*>) ?", r"\1", html).strip(), fences
