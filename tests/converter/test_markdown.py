"""The Markdown that each construct becomes, on both renderers, judged by parsing it back."""

import json
from pathlib import Path

import pytest

from tests.support.markdown import RENDERERS, convert, meaning

CASES = json.loads(Path(__file__).with_name("markdown_cases.json").read_text(encoding="utf-8"))
MATHJAX = '<script src="/js/mathjax/tex-chtml.js"></script>'

CODE = [
    ("<pre><div class=buttons><button>Run</button></div><code>a</code></pre>", "```\na\n```"),
    ("<pre>a\n<div>b\n<div>c</div></div>\n\nd</pre>", "```\na\nb\nc\n\nd\n```"),
    ('<pre><span>make</span><span class="w"> </span><span>all</span></pre>', "```\nmake all\n```"),
    ("<pre>a<br>b</pre>", "```\na\nb\n```"),
    ("<pre><span data-line>a</span>\n<span data-line>b</span></pre>", "```\na\nb\n```"),
    ("<pre><span class=line>a</span><span class=line></span><span class=line>b</span></pre>", "```\na\n\nb\n```"),
    ("<pre>a\n\n\nb</pre>", "```\na\n\n\nb\n```"),
    ("<pre>\n\n  a \n\n</pre>", "```\n\n  a \n\n```"),
    ("<pre>a<br>b\n\n\n\nc&nbsp;d</pre><a id=x></a><p>e&nbsp;f</p>", "```\na\nb\n\n\n\nc\xa0d\n```\n\ne f"),
    ("<pre><div>a<br></div><div><br></div><div>b</div></pre>", "```\na\n\nb\n```"),
    ('<pre><span class="lineno">7</span>x = 1</pre>', "```\nx = 1\n```"),
    ('<pre><span style="user-select:none">1</span>a\n<span style="user-select:none">2</span>b</pre>', "```\na\nb\n```"),
    ('<pre>1 <span class="ln">ln</span> <span class="token header">Age</span></pre>', "```\n1 ln Age\n```"),
    (
        '<table class="highlighttable"><tr><td class="linenos"><pre>7</pre><td class="code"><pre>x = 1</pre></table>',
        "```\nx = 1\n```",
    ),
    ("<table><tr><td><pre>1\n2\n</pre><td><pre><code data-lang=go>a\nb</code></pre></table>", "```go\na\nb\n```"),
    (
        "<figure class=highlight><pre><code class=language-ruby><table class=rouge-table><tr><td class='gutter gl'>"
        "<pre class=lineno>1\n2\n</pre><td class=code><pre>a\nb\n</pre></table></code></pre></figure>",
        "```ruby\na\nb\n```",
    ),
    (
        "<pre><code class='hljs js'><table class=hljs-ln><tr><td class=hljs-ln-numbers><div></div>"
        "<td class=hljs-ln-code>a<tr><td class=hljs-ln-numbers><div></div>"
        "<td class=hljs-ln-code> b</table></code></pre>",
        "```js\na\n b\n```",
    ),
    (
        "<table class=js-file-line-container><tr><td class=blob-num><td class=blob-code>a"
        "<tr><td class=blob-num><td class=blob-code>\n<tr><td class=blob-num><td class=blob-code>  b</table>",
        "```\na\n\n  b\n```",
    ),
    (
        "<div class=CodeMirror><div class=CodeMirror-linenumber>1</div><pre class=CodeMirror-line>a</pre>"
        "<div class=CodeMirror-linenumber>2</div><pre class=CodeMirror-line> b</pre></div>",
        "```\na\n b\n```",
    ),
    (
        "<div class=cm-content data-language=python><div class=cm-line>a</div><div class=cm-line><br></div>"
        "<div class=cm-line> b</div></div>",
        "```python\na\n\n b\n```",
    ),
    (
        '<pre><code>let n<div class="twoslash-popup-container">n: number</div> = 2</code><button>Copy</button></pre>',
        "```\nlet n = 2\n```",
    ),
    ('<div class="language-toml highlight"><pre>a = 1</pre></div>', "```toml\na = 1\n```"),
    ('<div class="highlight highlight-source-shell"><pre>ls</pre></div>', "```shell\nls\n```"),
    ('<div class="language-en"><div class="highlight-box"><pre>a</pre></div></div>', "```\na\n```"),
    ('<div><div><span>css</span></div><pre class="brush: css">a{}</pre></div>', "```css\na{}\n```"),
    (
        "<pre class='mjs'><code class=language-js>a</code><code class=language-cjs>b</code></pre>",
        "```js\na\n```\n```cjs\nb\n```",
    ),
    ("<div class=mermaid>\ngraph LR\n  A\n</div>", "```mermaid\ngraph LR\n  A\n```"),
    ("<div><code class=language-c>a;\n  b;</code></div>", "```c\na;\n  b;\n```"),
    ("<p><code>\n  a<br>\n  &nbsp;b\n</code></p>", "```\na\n b\n```"),
    ('<pre><code><span class="hljs-title">max_len</span></code></pre><kbd>a_b</kbd>', "```\nmax_len\n```\n`a_b`"),
    ("Try:<pre>&#96;&#96;&#96;\nhi\n&#96;&#96;&#96;</pre><p>End</p>", "Try:\n\n````\n```\nhi\n```\n````\n\nEnd"),
    ("<p>a<code>FOR\n     <b> UPDATE</b> </code>b <code>2<sup>31</sup></code>", "a`FOR UPDATE` b `2^31`"),
    ("<p><code>a</code><kbd>b</kbd> <samp>c*</samp>", "`ab` `c*`"),
]

BOXES = [
    *(
        (
            f"<{box}><p class=admonition-title>Warning</p><p>Erases it.</p></{box.split()[0]}>",
            "> **Warning**\n>\n> Erases it.",
        )
        for box in ("div class='admonition warning'", "div class=alert", "aside", "aside class=warning")
    ),
    ("<div class='alert alert-danger'>Hot.</div>", "> **Danger**\n>\n> Hot."),
    ("<div class='alert alert-info'><b>Note:</b> hot.</div>", "> **Note:** hot."),
    ("<div class='hint hint-warning'><p>Hot.</div>", "> **Warning**\n>\n> Hot."),
    ("<div lang=de><div class=note><h3>Hinweis</h3><p>Heiß.</div></div>", "> **Hinweis**\n>\n> Heiß."),
    ("<div class='admonition seealso'><p class=admonition-title>See also<p>B</div>", "> **See also**\n>\n> B"),
    (
        "<div class='admonitionblock tip'><table><tr><td class=icon><div class=title>Tip</div><td>Rest.</table></div>",
        "> **Tip**\n>\n> Rest.",
    ),
    (
        '<button role="tab" id="a">pip</button><button role="tab" id="b">uv</button>'
        '<div role="tabpanel" aria-labelledby="b" hidden>two</div><div role="tabpanel" aria-labelledby="a">one</div>',
        "**uv**\n\ntwo\n\n**pip**\n\none",
    ),
    (
        "<ul class=nav-tabs><li><a data-toggle=tab href=#a>A</a><li><a data-toggle=tab href=#b>B</a></ul>"
        "<div class=tab-pane id=a>one</div><div class=tab-pane id=b>two</div>",
        "**A**\n\none\n\n**B**\n\ntwo",
    ),
    (
        "<div class=sd-tab-set><input type=radio><label>A</label><div class=sd-tab-content>one</div>"
        "<input type=radio><label>B</label><div class=sd-tab-content>two</div></div>",
        "**A**\n\none\n\n**B**\n\ntwo",
    ),
    (
        "<ul role=tablist><li role=tab>A<li role=tab>B</ul><div role=tabpanel>"
        "<ul role=tablist><li role=tab>x<li role=tab>y</ul><p role=tabpanel>1<p role=tabpanel>2</div>"
        "<div role=tabpanel>3</div>",
        "**A**\n\n**x**\n\n1\n\n**y**\n\n2\n\n**B**\n\n3",
    ),
    ("<button aria-expanded=false>Is it free?</button><div hidden>Yes.</div>", "Is it free?\n\nYes."),
    (
        "<ul><li><details><summary>a &lt;b&gt;</summary><pre>x\n\n y</pre></details></ul>",
        "- <details>\n  <summary>a &lt;b&gt;</summary>\n\n  ```\n  x\n\n   y\n  ```\n\n  </details>",
    ),
    ("<details open><summary><h3>f</h3></summary><p>Does.</details>", "### f\n\nDoes."),
    (
        "<h2>API</h2><dl><dt class=sig>class C<dd>"
        "<dl><dt class=sig>m()<a class=headerlink href=#m>¶</a><dd>Does.</dl></dl>",
        "## API\n\n### `class C`\n\n#### `m()`\n\nDoes.",
    ),
    (
        "<figure><img src=a.png alt=A><figcaption>Plan</figcaption></figure>x",
        "![A](https://site.test/a.png)\n\nPlan\n\nx",
    ),
]

FOOTNOTES = [
    (
        "<p>A<a class=footnote-reference href=#f id=r>[1]</a>(b)</p><aside class=footnote-list>"
        "<aside class=footnote id=f>"
        "<span class=label>[<a href=#r>1</a>]</span><p>One.&nbsp;</p><pre>x\n\n\ny</pre></aside></aside>",
        "A[^1]\\(b)\n\n[^1]: One.\n\n    ```\n    x\n\n\n    y\n    ```",
    ),
    (
        "<p>A<a class=footnote-reference href=#f id=r>1</a><dl class=footnote><dt id=f><a href=#r>1</a><dd>One.</dl>",
        "A[^1]\n\n[^1]: One.",
    ),
    (
        "<p>A<a href=#ftn.a><sup id=a>[7]</sup></a><div class=footnotes><div class=footnote id=ftn.a>"
        "<p><a href=#a><sup>[7] </sup></a>Seven.</div></div>",
        "A[^7]\n\n[^7]: Seven.",
    ),
    (
        "<p>A<sup id=r><a href=#n>[2]</a></sup> B<sup><a href=#n>[2]</a></sup>"
        "<ol><li>Uncited.<li id=n><span class=mw-cite-backlink><a href=#r>^</a></span> Cited.</ol>",
        "A[^2] B[^2]\n\n\\[1\\] Uncited.\n\n[^2]: Cited.",
    ),
    ("<p>A<sup><a href=/b#n>1</a></sup><ol><li id=n>Step</ol>", "A<sup>[1](https://site.test/b#n)</sup>\n\n1. Step"),
]

TABLES = [
    (
        "<table><tr><th>N<th>C<tr><td>a<td>1<tr><td>b<td><pre>x\ny</pre><tr><td>c<td>3<tr><td>d<td>4</table>",
        "| N | C |\n|-|-|\n| a | 1 |\n\n**N:** b\n\n**C:**\n\n```\nx\ny\n```\n\n| N | C |\n|-|-|\n| c | 3 |\n| d | 4 |",
    ),
    (
        "<table><tr><th>OS<th>CPU<tr><td rowspan=2>BSD<td>arm<tr><td>x86</table>",
        "| OS | CPU |\n|-|-|\n| BSD | arm |\n| BSD | x86 |",
    ),
    (
        "<table><tr><th>Mode<tr><td><p>read</p><ul><li>fast<li>safe</ul>on<br>off</table>",
        "| Mode |\n|-|\n| read<br>fast<br>safe<br>on<br>off |",
    ),
    ("<table><tr><th>M<tr><td><ol><li>a<li>b</ol></table>", "| M |\n|-|\n| 1. a<br>2. b |"),
    (
        "<table><tr><th>Type<th>N<tr><td><code>int&#124;str&#124;None</code><td>3</table>",
        "| Type | N |\n|-|-|\n| `int\\|str\\|None` | 3 |",
    ),
    (
        "<table><tr><td><h2>Stock</h2><table><tr><th>Part<tr><td>Bolt</table></table>",
        "## Stock\n\n| Part |\n|-|\n| Bolt |",
    ),
    ("<table><tr><td>a<td>b<tr><td>c</table>", "| | |\n|-|-|\n| a | b |\n| c | |"),
    ("<table><tr><th>N<th>C<tr><td>f<td><pre>a\n b</pre></table>", "**N:** f\n\n**C:**\n\n```\na\n b\n```"),
    ("<table><thead><tr><th>A<tfoot><tr><td>sum<tbody><tr><td>1</table>", "| A |\n|-|\n| 1 |\n| sum |"),
    ("<table><tr><th colspan=2>Sizes<tr><th>A<th>B<tr><td>1<td>2</table>", "**Sizes**\n\n| A | B |\n|-|-|\n| 1 | 2 |"),
    (
        "<div role=table><div role=row><b role=columnheader>A</b><b role=columnheader>B</b></div>"
        "<div role=row><div role=cell>1</div><div role=cell><img alt=x src=/x></div></div></div>",
        "| A | B |\n|-|-|\n| 1 | ![x](https://site.test/x) |",
    ),
    (
        "<table class=t-dcl-begin><tr class=t-dcl><td><div>template&lt;class T&gt;<br>void f();</div><td>(1)</table>",
        "(1)\n\n```cpp\ntemplate<class T>\nvoid f();\n```",
    ),
]

LINES = [
    ("<span class=a>Acme</span><span class=b>Tent</span> <span class=a>D</span><span class=b>rop", "Acme Tent Drop"),
    ("<ul><li><div><a id=x></a></div><p>a<p>b</ul>", "- a\n\n  b"),
    ("<p style='white-space: pre-wrap'>Dear all,\nhello.</p>", "Dear all,\\\nhello."),
    ("<div style='white-space:pre'>a\n  b</div>", "```\na\n  b\n```"),
    ("<ul><li>fruit</li><ul><li>fig</li></ul></ul>", "- fruit\n  - fig"),
    ("<ol start=10><li><p>Run</p><pre>go</pre></ol>", "10. Run\n\n    ```\n    go\n    ```"),
    ("<ul><li>a<ol start=3><li>b</ol>c<li><svg></svg><li>d<hr></ul>", "- a\n\n  3. b\n\n  c\n- d"),
    ("<ul><div><li>a</li></div><div><li>b</li></div></ul><ul><li>c</ul>", "- a\n- b\n* c"),
    ("red<b> </b>car <b>stop </b>now", "red car **stop** now"),
    ("<b>a</b><b>b <b>c</b></b> x<i>(y)</i>z", "**ab c** x<em>(y)</em>z"),
    ("<p>1. Not a list</p><p>Use &lt;slot&gt; and MAX_SIZE</p>", "1\\. Not a list\n\nUse \\<slot> and MAX_SIZE"),
    ("<p><br>a<br> - b<br><br>c<br></p>", "a\\\n\\- b\n\nc"),
    ("<p><ruby>東<rp>(</rp><rt>ひがし</rt><rp>)</rp></ruby>", "東(ひがし)"),
    ("<noscript>Turn scripts on</noscript><p>a\x1bb</p>", "ab"),
    ("<sitemill-verbatim markdown='<script>'>&lt;b&gt;</sitemill-verbatim>", "\\<b>"),
    (
        '<a href="/my file).html"><h3>Plans</h3><p>Compare them.</p></a>',
        "### [Plans](<https://site.test/my%20file).html>)\n\nCompare them.",
    ),
    ("<a href=/p><div>a</div><div>b</div></a>", "[a b](https://site.test/p)"),
    ("<p>Go!<a href=/a title=t>A</a>", "Go\\![A](https://site.test/a)"),
    ("<h2><a class=header href=#a>Setup</a><a class=anchor href=#a>Link here</a></h2>", "## Setup"),
    ('<img alt="Map" src="data:image/gif;base64,AAAA" data-src="/map.png">', "![Map](https://site.test/map.png)"),
    ('<img alt="Map" src="data:image/gif;base64,AAAA"> <a href="javascript:go()">x</a>', "(image: Map) x"),
    (
        '<img alt=M src=/blank.gif data-srcset="/w_1,h_1/s.png 10w, /w_9,h_9/l.png 90w">',
        "![M](https://site.test/w_9,h_9/l.png)",
    ),
    ("<picture><source srcset='/a.webp, /b.webp 2x'><img alt=M></picture>", "![M](https://site.test/b.webp)"),
    ("a<img src=/pixel width=1 height=1> <img class=emoji alt=🎉 src=/e.png>", "a 🎉"),
    pytest.param("<div>" * 2000 + "deep", "deep", id="deep nesting"),
]

MATH = [
    (
        '<span class="katex"><math><semantics><mi>k</mi><annotation encoding="application/x-tex">k</annotation>'
        '</semantics></math><span class="katex-html">k</span></span> <script type="math/tex">n^3</script>',
        "$k$ $n^3$",
    ),
    ('<span class=MathJax_Preview>x</span><script type="math/tex; mode=display">x_1</script>', "$$\nx_1\n$$"),
    (MATHJAX + r"<p>$$\beta_1 * z_2$$</p>", "$$\n\\beta_1 * z_2\n$$"),
    (
        MATHJAX + r"<p>If \(a_1\) or \(a &lt; b\), pay $5 or $6: <code>\(x\)</code>",
        r"If $a_1$ or $a < b$, pay $5 or $6: `\(x\)`",
    ),
    ("<script>MathJax = {tex: {inlineMath: [['$', '$']]}}</script><p>Let $a_1 * b_2$ be", "Let $a_1 * b_2$ be"),
    (r"<p>Match \(a\) here", r"Match \\(a\\) here"),
    (
        r'<span class=mwe-math-element><math alttext="{\displaystyle a^{2}}"></math><img src=/a.svg alt=a></span>',
        "$a^{2}$",
    ),
    (r'<img class=formulaInl alt="$ a_1 $" src=form_0.png>', "$a_1$"),
    (
        "<math><munderover><mo>∑</mo><mi>i</mi><mn>10</mn></munderover><msqrt><mi>λ</mi><mi>x</mi></msqrt>"
        "<mtext>if so</mtext><mover><mi>v</mi><mo>→</mo></mover></math>",
        r"$\sum_i^{10}\sqrt{\lambda x}\text{if so}\vec{v}$",
    ),
    ("<table><tr><th>F<tr><td><div class=math>\\[|x|\\]</div></table>", "| F |\n|-|\n| $\\|x\\|$ |"),
]

each_renderer = pytest.mark.parametrize("renderer", RENDERERS)


@each_renderer
@pytest.mark.parametrize("case", CASES, ids=[case["name"] for case in CASES])
def test_generators_markup_keeps_its_meaning(case, renderer):
    assert meaning(convert(case["html"], renderer)) == meaning(case["markdown"])


@each_renderer
@pytest.mark.parametrize(("html", "markdown"), CODE + BOXES + FOOTNOTES + TABLES + LINES + MATH)
def test_html_becomes(html, markdown, renderer):
    assert meaning(convert(html, renderer)) == meaning(markdown)


@each_renderer
def test_nothing_is_escaped_without_need(renderer):
    assert convert(r"<p>MAX_SIZE <code>a\_b</code></p><p>1.8</p>", renderer) == "MAX_SIZE `a\\_b`\n\n1.8"


@each_renderer
def test_emphasis_takes_tags_only_where_marks_would_not_hold(renderer):
    assert convert("<p><b>Größe</b> <i>it’s</i> x<b>(a)</b>y", renderer) == "**Größe** *it’s* x<strong>(a)</strong>y"


@each_renderer
def test_a_break_in_a_cell_has_no_spaces_beside_it(renderer):
    assert convert("<table><tr><th>A<tr><td>a <br>\n <span> b</span><br></table>", renderer).endswith("| a<br>b |")


@each_renderer
def test_tex_holds_no_tag_for_a_reader_that_knows_no_math(renderer):
    assert "<img" not in convert('<script type="math/tex">a<img src=x onerror=go()></script>', renderer)


@each_renderer
@pytest.mark.parametrize(
    ("settings", "markdown"),
    [
        ({"links": "local"}, "[a](https://site.test/a) [![M](https://site.test/m)](https://site.test/b)"),
        ({"links": "text"}, "a ![M](https://site.test/m)"),
        ({"images": "alt"}, "[a](https://site.test/a) [M](https://site.test/b)"),
        ({"images": "none"}, "[a](https://site.test/a)"),
    ],
)
def test_links_and_images_are_written_as_asked(settings, markdown, renderer):
    assert convert("<p><a href=/a>a</a> <a href=/b><img alt=M src=/m></a>", renderer, **settings) == markdown
