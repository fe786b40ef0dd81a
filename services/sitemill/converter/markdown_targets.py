"""Takes the targets of links and images out of prose that is already Markdown, as `--links` and `--images` ask."""

import re

from sitemill_shared.markdown import CODE_SPAN
from sitemill_shared.messages import ContentSettings

_DEFINITION = re.compile(r"""^ {0,3}\[(?!\^)([^\]\n]+)\]:[ \t]*\S+(?:[ \t]+["'(].*)?[ \t]*(?:\n|\Z)""", re.MULTILINE)
_TARGETED = re.compile(
    CODE_SPAN
    + r"""
    | (?P<picture>!)?\[(?P<text>(?:\\.|[^\[\]\\]|\[(?:\\.|[^\[\]\\])*\]){0,1000})\]
      (?: (?P<inline>\(\s*(?:<[^<>\n]*>|(?:\\.|[^\s()\\]|\([^\s()]*\))*)(?:\s+(?:"[^"]*"|'[^']*'|\([^()]*\)))?\s*\))
        | \[(?P<label>[^\[\]]*)\] | (?!:) )
    | <(?P<auto>https?://[^\s<>]+)>
    | (?P<anchor></?a(?:\s[^<>]*)?>)
    | (?P<img><img\s[^<>]*>)
    """,
    re.VERBOSE,
)
_ALT = re.compile(r"""\salt=(["'])(.*?)\1""", re.DOTALL)


def drop_targets(parts: list[tuple[bool, str]], settings: ContentSettings) -> list[tuple[bool, str]]:
    """Takes and gives a document as runs of text, each marked as code or not."""
    unlinks, keeps_images = settings.links == "text", settings.images == "link"
    if keeps_images and not unlinks:
        return parts
    defined = {_key(label) for is_code, part in parts if not is_code for label in _DEFINITION.findall(part)}
    used = set()

    def rewrite(match: re.Match[str]) -> str:
        if match["auto"] or match["anchor"]:
            return (match["auto"] or "") if unlinks else match[0]
        if match["img"] and not keeps_images:
            described = _ALT.search(match[0])
            return described[2] if described and settings.images == "alt" else ""
        if match["text"] is None:
            return match[0]
        text = _TARGETED.sub(rewrite, match["text"])
        label = None if match["inline"] else _key(match["label"] or match["text"])
        if (label is None or label in defined) and (not keeps_images if match["picture"] else unlinks or not text):
            return "" if match["picture"] and settings.images == "none" else text
        used.add(label)
        return match[0].replace(match["text"], text, 1)

    parts = [(is_code, part if is_code else _TARGETED.sub(rewrite, part)) for is_code, part in parts]
    return [
        (is_code, part if is_code else _DEFINITION.sub(lambda match: match[0] if _key(match[1]) in used else "", part))
        for is_code, part in parts
    ]


def _key(label: str) -> str:
    return " ".join(label.casefold().split())
