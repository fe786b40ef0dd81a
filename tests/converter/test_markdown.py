"""The Markdown that HTML becomes, by example and by parsing it back."""

import random
from html import escape

import pytest
import turbohtml
from markdown_it import MarkdownIt

from sitemill.converter.document import convert_document
from sitemill_shared.messages import ContentSettings

PARSER = MarkdownIt("commonmark").enable(["table", "strikethrough"])


def convert(html):
    return convert_document(html, "https://site.test/", ContentSettings()).rstrip("\n")


@pytest.mark.parametrize(
    ("html", "markdown"),
    [
        ('<pre><span>make</span><span class="w"> </span><span>all</span></pre>', "```\nmake all\n```"),
        ("<pre>a<br>b\n\n\n\nc&nbsp;d</pre><a id=x></a><p>e&nbsp;f</p>", "```\na\nb\n\n\n\nc\xa0d\n```\n\ne f"),
        ("<pre><div>a<br></div><div><br></div><div>b</div></pre>", "```\na\n\nb\n```"),
        ('<pre><span class="lineno">7</span>x = 1<button>Copy</button></pre>', "```\nx = 1\n```"),
        ("<table><tr><td class=linenos><pre>7</pre><td><pre>x = 1</pre></table>", "```\nx = 1\n```"),
        ('<div class="language-toml highlight"><pre>a = 1</pre></div>', "```toml\na = 1\n```"),
        (r"<p>MAX_SIZE <code>a\_b</code></p><p>1.8</p>", "MAX_SIZE `a\\_b`\n\n1.8"),
        ("2<sup>31</sup>", "2<sup>31</sup>"),
        ("<code><a href=/a title=t>A</a></code>", "[`A`](https://site.test/a)"),
        ("<h1>T</h1><a href=/p><h3>Plans</h3><p>All.</p></a>", "# T\n\n### [Plans](https://site.test/p)\n\nAll."),
        ('<img alt=M src="data:image/gif;base64,AA" data-src=/m.png>', "![M](https://site.test/m.png)"),
        ('<img alt=M src="data:image/gif;base64,AA"> <a href="javascript:go()">x</a>', "(image: M) x"),
        ("<noscript>Turn scripts on</noscript><p>a\x1bb</p>", "ab"),
        ("<div class=warning><p class=title>Warning</p><p>Hot.</p></div>", "> **Warning**\n>\n> Hot."),
        ("<ul role=tablist><li role=tab>pip</ul><div role=tabpanel hidden>one</div>", "**pip**\n\none"),
        ('<p><script type="math/tex">n_1^3</script>', "$n_1^3$"),
        (
            "<table><tr><th>OS<th>CPU<tr><td rowspan=2>BSD<td>arm<tr><td>x86</table>",
            "| OS | CPU |\n| --- | --- |\n| BSD | arm |\n| BSD | x86 |",
        ),
        (
            "<table><tr><th>M<tr><td><p>a</p><ul><li>b<li>c</ul>d<br>e</table>",
            "| M |\n| --- |\n| a<br>b<br>c<br>d<br>e |",
        ),
        ("<table><tr><td>a<td>b<tr><td>c</table>", "|  |  |\n| --- | --- |\n| a | b |\n| c |  |"),
        ("<table><tr><td>S<table><tr><th>P<tr><td>B</table></table>", "S\n\n| P |\n| --- |\n| B |"),
        ("<table><tr><th>N<th>C<tr><td>f<td><pre>a\n b</pre></table>", "**N:** f\n\n**C:**\n\n```\na\n b\n```"),
        pytest.param("<div>" * 2000 + "deep", "deep", id="deep nesting"),
    ],
)
def test_html_becomes(html, markdown):
    assert convert(html) == markdown


def test_javadoc_grids_and_signatures_keep_their_shape():
    html = (
        "<meta name=generator content=javadoc/ClassWriter><main role=main><h1>C</h1><div class=summary-table>"
        "<div class=table-header>M</div><div class=table-header>D</div><div>get</div><div><div>Gets.</div></div></div>"
        "<ul class=member-list><li><h3>get</h3><div class=member-signature>T&nbsp;get()</div></ul></main>"
    )
    assert convert(html) == "# C\n\n| M | D |\n| --- | --- |\n| get | Gets. |\n\n### get\n\n```java\nT get()\n```"


WORDS = r"a b_c __d__ * ** ` ``` | \ \_ 1. 2.5 - + # > <b> &amp; &#160; [x] (y) ! ~~ === --- 東京 é x\_y"


def random_text(rng, separators=" "):
    return "w" + "".join(rng.choice(separators) + rng.choice(WORDS.split()) for _ in range(rng.randint(0, 5)))


def random_line(rng):
    tags = rng.choices(["span", "b", "i", "code", "a href=/x"], k=rng.randint(0, 3))
    parts = [
        escape(rng.choice(WORDS.split())),
        *(f"<{tag}>{escape(random_text(rng))}</{tag.split()[0]}>" for tag in tags),
    ]
    return rng.choice([" ", " ", "&nbsp;"]).join(parts)


def random_block(rng, depth=0):
    kind = rng.choice(["p", "h2", "pre", "table"] + ["ul", "blockquote"] * (depth < 2))
    if kind == "pre":
        code = random_text(rng, [" ", "\n", "\n\n\n", "\n  ", "\xa0"])
        return f"<pre>{escape(code)}</pre>"
    if kind == "table":
        rows = ("<tr>" + "".join(f"<{tag}>{random_line(rng)}" for _ in range(2)) for tag in ("th", "td"))
        return f"<table>{''.join(rows)}</table>"
    if kind in ("p", "h2"):
        return f"<{kind}>{random_line(rng)}</{kind}>"
    inner = "".join(random_block(rng, depth + 1) for _ in range(2))
    return f"<ul><li>{inner}</li></ul>" if kind == "ul" else f"<blockquote>{inner}</blockquote>"


def meaning(html):
    tree = turbohtml.parse(html)
    return (
        "".join(tree.text.split()),
        [block.text.removesuffix("\n") for block in tree.select("pre")],
        [cell.text.split() for cell in tree.select("th, td")],
    )


def test_text_code_and_cells_survive_parsing_back():
    rng = random.Random(1)
    for _ in range(400):
        html = "<h1>T</h1>" + "".join(random_block(rng) for _ in range(3))
        assert meaning(PARSER.render(convert(html))) == meaning(html), html
