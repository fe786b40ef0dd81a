"""The markdownify renderer, set right where its Markdown would not parse back to the tree."""

import functools
import re
import sys
import traceback
from typing import TYPE_CHECKING, Any

import markdownify
from bs4.element import NavigableString, Tag

from sitemill.converter import written
from sitemill_shared.errors import ConversionError

if TYPE_CHECKING:
    _Base = Any  # its stubs leave out most of what a subclass overrides
else:
    _Base = markdownify.MarkdownConverter

_DEFAULTS = {"heading_style": markdownify.ATX, "bullets": "-"}
_FRAMES = 5000
"""Enough for the deepest tree that the parser builds."""
_SPACES = re.compile(r"[ \t\r\n\xa0]+")
_MARKS = re.compile(r"[\\`\[\]~]|<(?![ =])|&(?=#?\w*(?:;|$))")
_UNDERSCORE = re.compile(r"(?<![^\W_])_|_(?![^\W_])")
_BLOCK_MARK = re.compile(r"^( ?)(?:(?=>|[-=|:][-=|: ]*$|(?:[-+]|#{1,6})(?: |$))|(\d{1,9})(?=[.)](?: |$)))")
_EMPHASES = ("b", "strong", "i", "em", "del", "s")
_INLINE = {*_EMPHASES, "span", "a", "u", "small", "font", "mark", "abbr", "cite", "ins", "label", "time"}


class _Faithful(_Base):  # type: ignore[misc]
    """A user's subclass is laid over this one, so `super()` in its methods leads here."""

    def __init__(self, **options: Any) -> None:
        stock = _Base.Options.__mro__
        chosen = {
            name
            for own in (*self.Options.__mro__, *self.DefaultOptions.__mro__)
            if own not in stock
            for name in vars(own)
        }
        super().__init__(**{name: value for name, value in _DEFAULTS.items() if name not in chosen} | options)

    def process_text(self, el: NavigableString, parent_tags: set[str]) -> str:
        text: str = super().process_text(el, parent_tags)
        if "pre" in parent_tags:
            return text
        text = _SPACES.sub(" ", text)
        if "_noformat" in parent_tags:
            return text
        if text[:1] == " " and _beside(el, before=True).isspace():
            text = text[1:]
        return text[:-1] + r"\!" if text[-1:] == "!" and _beside(el, before=False) == "[" else text

    def escape(self, text: str, parent_tags: set[str]) -> str:
        text = _MARKS.sub(r"\\\g<0>", _SPACES.sub(" ", text))
        if self.options["escape_asterisks"]:
            text = text.replace("*", r"\*")
        return _UNDERSCORE.sub(r"\\_", text) if self.options["escape_underscores"] else text

    def process_element(self, node: Tag | NavigableString, parent_tags: set[str]) -> str:
        text: str = super().process_element(node, parent_tags)
        opens_line = isinstance(node, NavigableString) and not parent_tags & {"_noformat", "_inline"}
        if opens_line and _BLOCK_MARK.match(text) and _beside(node, before=True, past_spaces=True) == "\n":
            return _BLOCK_MARK.sub(r"\1\2\\", text)
        return text

    def _emphasise(self, el: Tag, text: str, parent_tags: set[str], mark: str, tag: str) -> str:
        """Marks count only between a word and what is not one. Elsewhere the HTML tag is written."""
        core = text.strip()
        if "_noformat" in parent_tags or not core or "\n\n" in text:
            return text
        lead, trail = text[: len(text) - len(text.lstrip())], text[len(text.rstrip()) :]
        before, after = lead or _beside(el, before=True), trail or _beside(el, before=False)
        holds = "*" not in (before, after) and written.marks_hold(mark, before, core, after)
        return f"{lead}{mark}{core}{mark}{trail}" if holds else f"{lead}<{tag}>{core}</{tag}>{trail}"

    def convert_b(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return self._emphasise(el, text, parent_tags, 2 * self.options["strong_em_symbol"], "strong")

    def convert_em(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return self._emphasise(el, text, parent_tags, self.options["strong_em_symbol"], "em")

    def convert_del(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return self._emphasise(el, text, parent_tags, "~~", "s")

    def convert_sup(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "_noformat" in parent_tags or self.options[f"{el.name}_symbol"]:
            return str(getattr(super(), f"convert_{el.name}")(el, text, parent_tags))
        return text.replace(text.strip(), written.raised(el.name, text.strip()), 1)

    convert_strong, convert_i, convert_s, convert_sub = convert_b, convert_em, convert_del, convert_sup

    def convert_code(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """Backticks right after backticks would be one run."""
        if "_noformat" not in parent_tags and text.strip() and _beside(el, before=True) == "`":
            return f"<code>{self.escape(text, parent_tags)}</code>"
        return str(super().convert_code(el, text, parent_tags))

    convert_kbd = convert_samp = convert_code

    def convert_a(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if el.get("href") == text and not re.match(r"https?://", text):
            return f"[{text}]({_destination(text)})"
        if el.get("href") and el["href"] != text:
            el["href"] = _destination(str(el["href"]))
        if not el.get("href") or not text.strip():
            return text
        gap = "\n\n" if "\n\n" in text else ""
        return gap + str(super().convert_a(el, _SPACES.sub(" ", text), parent_tags)) + gap

    def convert_img(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "_noformat" in parent_tags:
            return ""
        return f"![{self.escape(str(el.get('alt', '')), parent_tags)}]({_destination(str(el.get('src', '')))})"

    def convert_br(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "_noformat" in parent_tags:
            return " "
        return "<br>" if parent_tags & {"td", "th"} else str(super().convert_br(el, text, parent_tags))

    def convert_pre(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        if "_inline" in parent_tags:
            return str(self.convert_code(el, _SPACES.sub(" ", text), parent_tags))
        callback = self.options["code_language_callback"]
        declared = " ".join(el.get_attribute_list("class")).removeprefix("language-")
        info = (callback and callback(el)) or declared or self.options["code_language"]
        fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", text))])
        code = text.removesuffix("\n")
        return f"\n\n{fence}{info}\n{code}\n{fence}\n\n"

    def convert_hN(self, n: int, el: Tag, text: str, parent_tags: set[str]) -> str:
        return str(super().convert_hN(n, el, re.sub(r"(?<!\S)#+\s*$", r"\\\g<0>", text), parent_tags))

    def convert_td(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return str(super().convert_td(el, text.replace("|", r"\|"), parent_tags))

    convert_th = convert_td

    def convert_tr(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """The first row of a cleaned table is its header."""
        first = el.find_previous(["tr", "table"])
        rule = "| --- " * len(el.find_all(["td", "th"])) + "|\n" if first and first.name == "table" else ""
        return f"|{text.strip(chr(10))}\n{rule}"

    def convert_blockquote(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return "\n" + str(super().convert_blockquote(el, text, parent_tags))

    def convert_list(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """A list stays tight under an item's text, and a comment parts it from a list just before it."""
        before = next((node for node in el.previous_elements if type(node) is NavigableString and node.strip()), None)
        around = {id(outer) for outer in el.parents}
        if before and any(outer.name == el.name and id(outer) not in around for outer in before.parents):
            return f"\n\n<!-- -->\n\n{text}\n\n"
        tight = el.parent and el.parent.name == "li" and re.match(r"(?:[-+*]|1\.) \S", text)
        ends = not any(node.get_text().strip() for node in el.next_siblings)
        return ("\n" if tight else "\n\n") + text.rstrip() + ("\n" if tight and ends else "\n\n")

    convert_ul = convert_ol = convert_list

    def convert_sitemill_verbatim(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return text if "_noformat" in parent_tags else str(el["markdown"])

    def convert_sitemill_footnote(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return written.footnote(str(el["label"]), text)

    def convert_div(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        """An empty block still parts the text on its two sides."""
        return str(super().convert_div(el, text, parent_tags)) or "\n\n"

    def convert_p(self, el: Tag, text: str, parent_tags: set[str]) -> str:
        return str(super().convert_p(el, text, parent_tags)) or "\n\n"

    convert_dt = convert_dd = convert_figure = convert_aside = convert_header = convert_footer = convert_div
    convert_main = convert_nav = convert_address = convert_details = convert_summary = convert_section = convert_div


def _destination(address: str) -> str:
    address = re.sub(r"&(?=#?\w+;)", r"\\&", address)
    return address if re.fullmatch(r"(?:[^()]|\([^()]*\))*", address) else re.sub(r"[()]", r"\\\g<0>", address)


def _beside(node: Any, *, before: bool, past_spaces: bool = False) -> str:
    """The character written next to a node: a newline at the edge of a block, and a mark for what writes one."""
    while True:
        neighbour = node.previous_sibling if before else node.next_sibling
        if neighbour is None:
            node = node.parent
            if node is None or node.name not in _INLINE:
                return "\n" if node is None or node.name not in ("sup", "sub", "q") else '"'
            if node.name == "a" and node.get("href"):
                return "("
            continue
        node = neighbour
        while isinstance(node, Tag) and node.name in _INLINE and node.contents:
            if node.name == "a" and node.get("href"):
                return ")" if before else "["
            if node.name in _EMPHASES and not past_spaces and node.get_text().strip():
                return "*"
            node = node.contents[-1 if before else 0]
        if isinstance(node, Tag):
            if node.name == "br" or markdownify.should_remove_whitespace_outside(node):  # type: ignore[attr-defined]
                return "\n"
            if node.name in ("code", "kbd", "samp") and node.get_text():
                return "`"
            if node.name in ("img", written.VERBATIM) or (node.name in ("sup", "sub") and node.get_text().strip()):
                return ">"
            if node.name not in _INLINE and node.get_text():
                return "\n" if past_spaces else "x"
        elif type(node) is NavigableString and (text := node.strip() if past_spaces else node):
            return str(text[-1 if before else 0])


@functools.lru_cache(maxsize=8)
def _over_faithful(custom: type | None) -> type:
    return _Faithful if custom in (None, _Base) else type(custom.__name__, (custom, _Faithful), {})


def render_html(html: str, custom: type | None) -> str:
    """Writes a cleaned tree, given as HTML. What a user's subclass raises is reported with its place."""
    sys.setrecursionlimit(max(sys.getrecursionlimit(), _FRAMES))
    try:
        return str(_over_faithful(custom)().convert(html)).strip()
    except Exception as error:
        if custom is None:
            raise
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename not in (__file__, markdownify.__file__)]
        place = f" in {own[0].name} ({custom.__module__}, line {own[0].lineno})" if own else ""
        raise ConversionError(f"the renderer {custom.__name__} raised {error!r}{place}") from error
