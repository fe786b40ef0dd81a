"""Token estimates are within 15% of o200k_base, whose counts stand beside the texts."""

# ruff: noqa: E501
import pytest

from sitemill_shared.tokens import estimate_tokens

PROSE = (
    "The harbour master reads the gauge twice a day, and writes the height of the water in a book. When the wind "
    "blows from the west, the tide comes earlier than the tables say, so boats wait outside until the flag is raised.\n"
)
CODE = (
    "def next_turn(harbour, after):\n    heights = [harbour.height(after + step * MINUTE) for step in range(720)]\n"
    "    for index, height in enumerate(heights[1:-1], 1):\n"
    "        if heights[index - 1] < height > heights[index + 1]:\n"
    '            return {"minute": index, "height": round(height, 2)}\n    raise ValueError("no turn found")\n'
)
CHINESE = "港口管理员每天读两次水位，并把结果记录在本子里。刮西风的时候，涨潮会比表上写的时间更早，所以船只要在外面等待，直到旗子升起。\n"
JAPANESE = "港の管理者は一日に二回水位を読み、その結果をノートに記録します。西風が吹くと、潮は表の時刻より早く満ちるので、船は旗が上がるまで外で待ちます。\n"
LINKS = "".join(
    f"- [Quay {n}](https://docs.example.com/guide/quay-{n}/tides.md): Tides at quay {n}.\n" for n in range(9)
)
COUNTED = {"prose": (PROSE, 48), "code": (CODE, 90), "zh": (CHINESE, 50), "ja": (JAPANESE, 58), "links": (LINKS, 261)}


@pytest.mark.parametrize("copies", [1, 500])
@pytest.mark.parametrize(("text", "tokens"), COUNTED.values(), ids=COUNTED)
def test_estimates_are_close(text, tokens, copies):
    assert estimate_tokens(text * copies) == pytest.approx(tokens * copies, rel=0.15)


def test_nothing_has_no_tokens_and_broken_text_has_some():
    assert estimate_tokens("") == 0
    assert estimate_tokens("\ud800") == 1
