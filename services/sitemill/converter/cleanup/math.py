"""Rules that write math as TeX between dollar signs."""

import re

from turbohtml import Element, Node, Text

from sitemill.converter.cleanup.tree import HEADINGS, Tree, verbatim, verbatim_block
from sitemill.converter.draft import one_line
from sitemill.converter.written import VERBATIM

_TYPESET = ".katex-display, .katex, mjx-container, .mwe-math-element, .MathJax_Display, .MathJax, .MathJax_SVG"
_OLD_MATHJAX = "[class^=MathJax], .mjx-chtml"
_MARKED = ":is(.arithmatex, .math, .math-container, .math-inline, .math-display)"
_NOT_PROSE = f"pre, code, kbd, samp, {VERBATIM}, .tex2jax_ignore, .mathjax_ignore"
_ONE_LINE = ", ".join((*HEADINGS, "td", "th", "a", "dt", "summary"))
_DELIMITED = (
    r"(?<!\\)(?:\$\$(?P<display>.+?)\$\$|\\\[(?P<bracketed>.+?)\\\]|\\\((?P<inline>.+?)\\\)"
    r"|(?P<environment>\\begin\{(?P<name>[a-zA-Z]+\*?)\}.+?\\end\{(?P=name)\})"
)
_OPENING = re.compile(r"\\(?:[(\[]|begin\{)")
_TEX = re.compile(_DELIMITED + ")", re.DOTALL)
_TEX_OR_DOLLARS = re.compile(_DELIMITED + r"|\$(?P<dollars>[^\s$](?:[^$]*[^\s$\\])?)\$(?!\d))", re.DOTALL)
_TYPESETTER = rb"<(?i:script|link)[^<>]*(?i:mathjax|katex)|MathJax(?:\.Hub|\s*=)|renderMathInElement"
_DOLLARS_SETTING = rb"""inlineMath["']?\s*:[^}]{0,80}["']\$["']|left["']?\s*:\s*["']\$["']"""
# Where a reader that knows no math would see a tag or a link. TeX takes no notice of a space there.
_LIVE = re.compile(r"<(?=[!?]|[A-Za-z/][^<]*[>=])|\](?=\(\s*(?:\w+:|/))")


def restore_typeset_math(tree: Tree) -> None:
    """Typeset math holds its source or its MathML, and its text several times over."""
    for script in tree.tagged("script"):
        if (kind := script.attr("type") or "").startswith("math/tex"):
            while isinstance(shown := script.previous_sibling, Element) and shown.matches(_OLD_MATHJAX):
                shown.extract()
            script.insert_before(_formula(script.text, "display" in kind, script))
    for math in tree.tagged("math"):
        from sitemill.converter.cleanup.mathml import tex_of

        annotation = math.select_one("annotation[encoding*=tex i]")
        source = annotation.text if annotation else math.attr("alttext") or tex_of(math)
        typeset = math.closest(".katex-display, .MathJax_Display") or math.closest(_TYPESET) or math
        if typeset.parent and typeset != tree.root and not math.closest("pre"):
            display = math.attr("display") == "block" or typeset.matches("[display=true], .katex-display")
            typeset.replace_with(_formula(source, display, typeset))
    for container in tree.tagged("mjx-container"):
        if container.parent and (holder := container.select_one("[data-latex]")):
            display = container.attr("display") == "true"
            container.replace_with(_formula(holder.attr("data-latex") or "", display, container))
    for image in tree.tagged("img"):
        if image.matches(".math, .math > *, .math > p > *, .latex, .formulaInl, .formulaDsp") and image.parent:
            source = image.attr("alt") or ""
            if match := _TEX_OR_DOLLARS.fullmatch(re.sub(r"\A\$\s+|\s+\$\Z", "$", source.strip())):
                source = match[match.lastgroup or 0]
            if source:
                image.replace_with(_formula(source, image.matches(".formulaDsp, div.math *"), image))


def keep_raw_tex(tree: Tree) -> None:
    """TeX that a script would typeset in the browser must not be escaped as prose."""
    text = tree.root.text
    has_marks = "\\" in text and _OPENING.search(text) is not None
    if not has_marks and ("$" not in text or text.count("$") < 2):
        return
    in_code = "".join(
        [code.text for code in tree.tagged("pre", "code") if code.tag == "pre" or not code.closest("pre")]
    )
    if text.count("$") - in_code.count("$") < 2 and (not has_marks or text.count("\\") - in_code.count("\\") < 2):
        return
    marked = tree.select(_MARKED)
    source = tree.source
    for element in marked:
        for holder in list(element.iter_elements(include_self=True)):
            _mark_formulas(holder, _TEX_OR_DOLLARS)
    if any(name in source for name in (b"athJax", b"athjax", b"katex")) and re.search(_TYPESETTER, source):
        pattern = _TEX_OR_DOLLARS if re.search(_DOLLARS_SETTING, source) else _TEX
        for node in list(tree.root.xpath_iter(".//text()[contains(., '$') or contains(., '\\')]/..")):
            assert isinstance(node, Element)
            _mark_formulas(node, pattern)


def _mark_formulas(holder: Element, pattern: re.Pattern[str]) -> None:
    if holder.closest(_NOT_PROSE):
        return
    if holder.text.count("$$") > 1 and holder.select_one("br") and pattern.fullmatch(holder.text.strip()):
        holder.text = " ".join(holder.strings)
    for node in list(holder.children):
        if not isinstance(node, Text):
            continue
        text, parts, done = node.data, list[Node](), 0
        for match in pattern.finditer(text):
            kind = match.lastgroup or ""
            parts += (
                Text(text[done : match.start()]),
                _formula(match[kind], kind not in ("inline", "dollars"), holder),
            )
            done = match.end()
        if parts:
            node.replace_with(*parts, Text(text[done:]))


def _formula(source: str, display: bool, place: Element) -> Node:
    """Display math keeps its lines, except those that would open a block of Markdown."""
    source = re.sub(r"\A\{\\(?:display|text)style (.*)\}\Z", r"\1", source.strip(), flags=re.DOTALL)
    lines = (one_line(re.sub(r"(?<!\\)%.*", "", line) if "\n" in source else line) for line in source.splitlines())
    tex = _LIVE.sub(r"\g<0> ", re.sub(r"\n(?=[-+*=>#`~<]|\d+[.)])", " ", "\n".join(filter(None, lines))))
    if not tex:
        return Text("")
    if display and not place.closest(_ONE_LINE):
        return verbatim_block(f"$$\n{'{}' * tex.startswith(('<', '`', '~', '#'))}{tex}\n$$", tex)
    inline = f"${one_line(tex)}$"
    return verbatim(inline, inline)
