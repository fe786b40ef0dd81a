"""`--links` and `--images` on a page that was served as Markdown."""

import pytest

from sitemill.converter.markdown_source import read_markdown
from sitemill_shared.messages import ContentSettings

SOURCE = """\
# T

[a](/a "A") [![M](/m.png)](/b) [c][] ![N][n] <a href="/d">d</a> <img alt="O" src="/o"> `[e](/e)` [x] [^1]

```
[f](/f)
```

[c]: /c
[n]: /n.png
"""
REST = " `[e](/e)` [x] [^1]\n\n```\n[f](/f)\n```"


@pytest.mark.parametrize(
    ("settings", "line", "definitions"),
    [
        ({"links": "text"}, 'a ![M](/m.png) c ![N][n] d <img alt="O" src="/o">', "\n\n[n]: /n.png"),
        ({"images": "alt"}, '[a](/a "A") [M](/b) [c][] N <a href="/d">d</a> O', "\n\n[c]: /c"),
        ({"images": "none"}, '[a](/a "A")  [c][]  <a href="/d">d</a> ', "\n\n[c]: /c"),
        ({"links": "text", "images": "alt"}, "a M c N d O", ""),
    ],
)
def test_targets_go_but_are_still_followed(settings, line, definitions):
    draft = read_markdown(SOURCE, "https://site.test/", ContentSettings(**settings), None)
    assert draft.markdown.replace("https://site.test", "") == f"# T\n\n{line}{REST}{definitions}\n"
    assert {"/a", "/b", "/c", "/d"} <= set(draft.references)
