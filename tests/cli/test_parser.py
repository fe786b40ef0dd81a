import re
import shlex
from pathlib import Path

import pytest

from sitemill.cli.flags import read_options
from sitemill.cli.main import parser_for
from sitemill.cli.parser import UsageError
from sitemill.cli.reference import reference
from sitemill_shared.options import DECLARED, Options, flag_of

SWITCHES = [name for name, declared in DECLARED.items() if not declared.metavar] + ["json", "verbose", "silent"]


def parse(line, command="crawl"):
    return parser_for(command).read(shlex.split(line))


@pytest.mark.parametrize(
    ("line", "expected"),
    [
        ("", {}),
        ("--depth 2", {"depth": 2}),
        ("--depth=2", {"depth": 2}),
        ("-d 2", {"depth": 2}),
        ("-d2", {"depth": 2}),
        ("-d 1 -d unlimited", {"depth": "unlimited"}),
        ("--crawl-delay=0.5", {"crawl_delay": 0.5}),
        ("--exclude '*/admin/*' --exclude '*.pdf'", {"exclude": ["*/admin/*", "*.pdf"]}),
        ("--header 'Cookie: a=b'", {"header": ["Cookie: a=b"]}),
        ("--auth -me:pw", {"auth": "-me:pw"}),
        ("--auth token: a.test", {"auth": "token:", "urls": "a.test"}),
        ("--description=--dashes", {"description": "--dashes"}),
        ("-d 1 -- a.test", {"depth": 1, "urls": "a.test"}),
        ("c.test -d 1 -u a.test b.test", {"depth": 1, "urls": ["c.test", "a.test", "b.test"]}),
    ],
)
def test_a_command_line_gives_its_options(line, expected):
    assert read_options(parse(line)) == Options(**expected)


@pytest.mark.parametrize("name", SWITCHES)
def test_of_a_switch_and_its_opposite_the_later_stands(name):
    on = flag_of(name)
    off = f"--no-{on[2:]}"
    assert (getattr(parse(f"{off} {on}"), name), getattr(parse(f"{on} {off}"), name)) == (True, False)


@pytest.mark.parametrize(
    ("line", "nearest"),
    [
        ("-url a.test", "--url"),
        ("-output x", "--output"),
        ("--dep 2", "--depth"),
        ("--out x", "--output"),
        ("--dpeth=2", "--depth"),
        ("--max_pages 2", "--max-pages"),
        ("--maxPages 2", "--max-pages"),
        ("--skip-sitemaps", "--skip-sitemap"),
        ("-D 2", "-d"),
    ],
)
def test_an_unknown_flag_names_the_nearest_one(line, nearest):
    with pytest.raises(UsageError, match=re.escape(f"did you mean {nearest}?")):
        parse(line)


@pytest.mark.parametrize("line", ["--depth", "--depth=", "--site-name --json", "-o -q", "--site-name=--"])
def test_a_flag_without_its_value_is_refused(line):
    with pytest.raises(UsageError, match="needs a value"):
        parse(line)


def test_a_switch_with_a_value_names_its_opposite():
    with pytest.raises(UsageError, match="--no-replace"):
        parse("--replace=false")


@pytest.mark.parametrize(
    "line",
    [
        "--auht=me:hunter2",
        "--auht me:hunter2",
        "'--auth me:hunter2'",
        "-ume:hunter2@a.test",
        "--insecure=hunter2",
        "--header Authorization: Bearer hunter2",
    ],
)
def test_a_mistyped_secret_is_refused_without_being_echoed(line):
    with pytest.raises(UsageError) as raised:
        parse(line)
    assert "hunter2" not in str(raised.value)


@pytest.mark.parametrize(("line", "file"), [("--url a.test a.html", "a.html"), ("-", "-"), ("-- -a.html", "-a.html")])
def test_convert_finds_its_file(line, file):
    assert parse(line, "convert").file == file


@pytest.mark.parametrize("line", ["", "a.html b.html", "a.html --depth 2"])
def test_convert_takes_one_file_and_no_crawl_options(line):
    with pytest.raises(UsageError):
        parse(line, "convert")


def test_help_names_every_option():
    shown = parser_for("crawl").format_help().replace("[no-]", "")
    assert [name for name in DECLARED if flag_of(name) not in shown] == []


def test_the_reference_page_is_current():
    stored = (Path(__file__).parents[2] / "docs/options.md").read_text()
    assert stored == reference(), "run: python -m sitemill.cli.reference > docs/options.md"
