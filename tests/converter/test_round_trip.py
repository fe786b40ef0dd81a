"""Random trees parse back from their Markdown to the same text and structure."""

import random
from html import escape

import pytest
import turbohtml

from tests.support.markdown import PARSER, RENDERERS, convert

TOKENS = r"a b_c __d__ * ** ` ``` | \ \_ 1. 2) 2.5 - + # > <b> &amp; &#160; [x] (y) [^1] ! ~~ === --- : 東京 é x\_y"
WORDS = TOKENS.split()
NOTHING = ["", "", "\n", "<a id=x></a>", "<span> </span>", "<div><i></i></div>", "<p></p>", "<!-- c -->"]
MARKS = {"b": "strong", "i": "em", "del": "s", "strong": "strong", "em": "em", "s": "s"}
MARKS |= {tag: tag for tag in ("code", "a", "sup")}
HOLDERS = ("ul", "ol", "li", "blockquote", "h2", "th", "td", "pre")


def random_text(rng, separators=" "):
    return rng.choice(WORDS) + "".join(rng.choice(separators) + rng.choice(WORDS) for _ in range(rng.randint(0, 3)))


def random_line(rng, tags=("span", "b", "i", "del", "sup", "code", "a href=/x")):
    line = ""
    for _ in range(rng.randint(1, 3)):
        if rng.random() < 0.5:
            line += escape(random_text(rng))
        else:
            tag = rng.choice(tags)
            others = [other for other in tags if other != tag]
            inner = escape(random_text(rng)) if tag == "code" or rng.random() < 0.8 else random_line(rng, others)
            line += f"<{tag}>{inner}</{tag.split()[0]}>"
        line += " " if line.endswith("</a>") else rng.choice([" ", " ", "\n", "&nbsp;", "", "<br>"])
    return line


def random_block(rng, depth=0):
    kind = rng.choice(["p", "p", "h2", "pre", "table"] + ["ul", "ol", "blockquote", "div"] * (depth < 2))
    if kind == "pre":
        code = random_text(rng, [" ", "\n", "\n\n\n", "\n  ", "\xa0", "\t"])
        return f"<pre>{escape(code)}</pre>"
    if kind == "table":
        rows = ("<tr>" + "".join(f"<{tag}>{random_line(rng)}" for _ in range(2)) for tag in ("th", "td"))
        return f"<table>{''.join(rows)}</table>"
    if kind in ("p", "h2"):
        return f"<{kind}>{random_line(rng)}</{kind}>"

    def inner():
        blocks = rng.choice(NOTHING) + rng.choice(NOTHING).join(
            random_block(rng, depth + 1) for _ in range(rng.randint(1, 2))
        )
        return rng.choice([blocks, blocks, random_line(rng), random_line(rng) + blocks, blocks + random_line(rng)])

    items = "".join(f"<li>{inner()}</li>" for _ in range(rng.randint(1, 2))) if kind in ("ul", "ol") else inner()
    return f"<{kind}>{items}</{kind}>"


def structure(html):
    """Each character with the blocks and marks around it, how many of each block there are, the words and the code."""
    body = turbohtml.parse(html).select_one("body")
    characters = []
    for node in body.descendants:
        if isinstance(node, turbohtml.Text):
            around = [ancestor.tag for ancestor in node.ancestors if isinstance(ancestor, turbohtml.Element)]
            blocks = [tag for tag in around if tag in HOLDERS]
            marks = {MARKS[tag] for tag in around if tag in MARKS and "pre" not in around}
            characters += [(character, blocks, marks) for character in "".join(node.data.split())]
    counts = {tag: len(body.select(tag)) for tag in HOLDERS}
    code = [block.text.removesuffix("\n") for block in body.select("pre")]
    for block in body.select(", ".join((*HOLDERS, "p", "div", "br"))):
        block.insert_before(turbohtml.Text(" "))
        block.insert_after(turbohtml.Text(" "))
    return characters, counts, body.text.split(), code


def survives(html, renderer):
    return structure(PARSER.render(convert(html, renderer))) == structure(html)


@pytest.mark.parametrize("renderer", RENDERERS)
def test_text_and_structure_survive_parsing_back(renderer):
    rng = random.Random(1)
    for _ in range(500):
        html = "".join(random_block(rng) for _ in range(2))
        assert survives(html, renderer), html
