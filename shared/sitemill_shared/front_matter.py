"""The YAML front matter that opens each page's file."""

import re

import msgspec

# JSON leaves these as they are, but YAML refuses them or reads them as line breaks.
_NOT_YAML = re.compile("[\x7f-\x9f\u2028\u2029\ufeff\ufffe\uffff]")


def front_matter(title: str, url: str, description: str) -> str:
    """The block and the blank line after it. Each value is quoted, so it loads back as the same string."""
    block = b"---\ntitle: %b\nurl: %b\ndescription: %b\n---\n\n" % tuple(
        map(msgspec.json.encode, (title, url, description))
    )
    return _NOT_YAML.sub(lambda match: f"\\u{ord(match[0]):04x}", block.decode())
