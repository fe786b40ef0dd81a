"""docs/limits.md lists every reason. Run as a module, this writes its table anew."""

import re
from pathlib import Path

from sitemill_shared.reasons import Reason

PAGE = Path(__file__).parents[1] / "docs" / "limits.md"


def current_page():
    head, mark, _ = PAGE.read_text().partition("-->\n")
    rows = "".join(f"| `{reason}` | {reason.meaning} | {reason.remedy} |\n" for reason in Reason)
    rows = re.sub(r"--[a-z-]+(?: unlimited)?|SITEMILL_\w+", r"`\g<0>`", rows)
    return f"{head}{mark}\n| `reason` | URLs | What to do |\n| --- | --- | --- |\n{rows}"


def test_the_table_of_reasons_is_current():
    assert PAGE.read_text() == current_page(), "run `python -m tests.test_limits_page`"


if __name__ == "__main__":
    PAGE.write_text(current_page())
