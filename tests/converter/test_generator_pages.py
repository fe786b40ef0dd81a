"""One page, in the markup of four generators, converts to what its source means."""

import pytest

from sitemill.converter.document import convert_document
from sitemill_shared.messages import ContentSettings
from tests.support.markdown import RENDERERS, meaning

SOURCE = """\
# Ovens

**gas**

```sh
light --low

wait
```

**wood**

```sh
stack
```

> **Danger: Burns**
>
> Wear gloves.

Heat is $k^2$ at most.[^1]

- [x] Preheat

[^1]: In theory.
"""
MATHML = "<msup><mi>k</mi><mn>2</mn></msup>"
KATEX = (
    f"<span class=katex><span class=katex-mathml><math><semantics>{MATHML}<annotation encoding=application/x-tex>k^2"
    "</annotation></semantics></math></span><span class=katex-html aria-hidden=true>k2</span></span>"
)
TASK = "<ul class=contains-task-list><li><input type=checkbox checked disabled> Preheat</ul>"
REMARK_END = (
    f"<p>Heat is {KATEX} at most.<sup><a href=#fn-1 id=fnref-1 data-footnote-ref>1</a></sup></p>{TASK}"
    "<section data-footnotes class=footnotes><h2 class=sr-only>Footnotes</h2><ol><li id=fn-1>"
    "<p>In theory. <a href=#fnref-1 data-footnote-backref>↩</a></ol></section>"
)


def samples(block, line, joint=""):
    return [block.format(joint.join(map(line.format, lines))) for lines in (["light --low", "", "wait"], ["stack"])]


def material():
    gas, wood = samples(
        "<div class=tabbed-block><div class='language-sh highlight'><pre><code>{}</code></pre></div></div>",
        "<span><a href=#line></a>{}\n</span>",
    )
    return (
        "<meta name=generator content='mkdocs-1, mkdocs-material-9'><article class=md-content__inner>"
        "<h1>Ovens<a class=headerlink href=#ovens>¶</a></h1><div class=tabbed-set><input type=radio checked>"
        "<div class=tabbed-labels><label>gas</label><label>wood</label></div>"
        f"<div class=tabbed-content>{gas}{wood}</div></div>"
        "<div class='admonition danger'><p class=admonition-title>Burns<p>Wear gloves.</div>"
        "<p>Heat is <span class=arithmatex>\\(k^2\\)</span> at most."
        f"<sup id=fnref:1><a class=footnote-ref href=#fn:1>1</a></sup></p>{TASK}<div class=footnote><hr><ol>"
        "<li id=fn:1><p>In theory.&nbsp;<a class=footnote-backref href=#fnref:1>↩</a></ol></div></article>"
    )


def vitepress():
    gas, wood = samples(
        "<div class=language-sh><button class=copy></button><span class=lang>sh</span>"
        "<pre class=shiki><code>{}</code></pre></div>",
        "<span class=line>{}</span>",
        "\n",
    )
    return (
        '<meta name=generator content="VitePress v1"><main><div class=vp-doc><div>'
        "<h1>Ovens <a class=header-anchor href=#ovens>\u200b</a></h1><div class=vp-code-group><div class=tabs>"
        f"<input type=radio><label>gas</label><label>wood</label></div><div class=blocks>{gas}{wood}</div></div>"
        "<div class='danger custom-block'><p class=custom-block-title>Burns<p>Wear gloves.</div>"
        f"<p>Heat is <mjx-container><svg></svg><mjx-assistive-mml><math>{MATHML}</math></mjx-assistive-mml>"
        f"</mjx-container> at most.<sup class=footnote-ref><a href=#fn1 id=fnref1>[1]</a></sup></p>{TASK}"
        "<hr class=footnotes-sep><section class=footnotes><ol><li id=fn1>"
        "<p>In theory. <a href=#fnref1 class=footnote-backref>↩︎</a></ol></section></div></div></main>"
    )


def docusaurus():
    gas, wood = samples(
        "<div role=tabpanel hidden><div class='language-sh theme-code-block'><div>"
        "<pre class='prism-code language-sh'><code>{}</code></pre></div></div></div>",
        "<div class=token-line><span>{}</span><br></div>",
    )
    return (
        '<meta name=generator content="Docusaurus v3"><div class=theme-doc-markdown><header><h1>Ovens</h1></header>'
        f"<div><ul role=tablist class=tabs><li role=tab>gas<li role=tab>wood</ul><div>{gas}{wood}</div></div>"
        "<div class='theme-admonition theme-admonition-danger alert alert--danger'><div class=admonitionHeading_a>"
        f"<span><svg></svg></span>Burns</div><div><p>Wear gloves.</div></div>{REMARK_END}</div>"
    )


def starlight():
    gas, wood = samples(
        "<div class=expressive-code><figure><figcaption><span class=title></span>"
        "<span class=sr-only>Terminal window</span></figcaption><pre data-language=sh><code>{}</code></pre>"
        "<div class=copy><button><div></div></button></div></figure></div>",
        "<div class=ec-line><div class=code>{}</div></div>",
    )
    return (
        '<meta name=generator content="Starlight v0"><main><h1 id=_top>Ovens</h1><div class=sl-markdown-content>'
        "<starlight-tabs><ul role=tablist><li><a role=tab href=#p0>gas</a><li><a role=tab href=#p1>wood</a></ul>"
        f"<div id=p0 role=tabpanel>{gas}</div><div id=p1 role=tabpanel hidden>{wood}</div></starlight-tabs>"
        "<aside class='starlight-aside starlight-aside--danger'><p class=starlight-aside__title aria-hidden=true>"
        f"Burns</p><div><p>Wear gloves.</div></aside>{REMARK_END}</div></main>"
    )


@pytest.mark.parametrize("renderer", RENDERERS)
@pytest.mark.parametrize("page", [material, vitepress, docusaurus, starlight])
def test_a_built_page_means_what_its_source_does(page, renderer):
    markdown = convert_document(page(), "https://site.test/", ContentSettings(renderer=renderer))
    assert meaning(markdown) == meaning(SOURCE)
