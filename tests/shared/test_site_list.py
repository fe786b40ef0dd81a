"""The file of `--sites`."""

import pytest

from sitemill_shared.errors import OptionError
from sitemill_shared.options import Options
from sitemill_shared.site_list import read_site_list

HOSTS = {"a.test": "https://a.test/", "b.test-8080": "http://b.test:8080/x,y"}
NAMED = {"first": "https://a.test/", "b.test-8080": "http://b.test:8080/x,y"}


@pytest.fixture
def read(tmp_path):
    def read_file(content, **options):
        (tmp_path / "sites").write_bytes(content.encode() if isinstance(content, str) else content)
        return read_site_list(Options(sites=tmp_path / "sites", **options))

    return read_file


@pytest.mark.parametrize(
    ("content", "expected"),
    [
        ("a.test\nhttp://b.test:8080/x,y", HOSTS),
        ('# ours\r\n\r\n  a.test;;\r\n;;\r\n"http://b.test:8080/x,y"\r\n', HOSTS),
        ("URL\ra.test\rhttp://b.test:8080/x,y\r", HOSTS),
        ('url,name\na.test,first\n"http://b.test:8080/x,y",\n', NAMED),
        (
            "\ufeffOur URLs, 2030;;\r\n;;\r\nName;Note; URL \r\nfirst;é;a.test\r\n;;\r\n;;http://b.test:8080/x,y\r\n",
            NAMED,
        ),
        ('sep=;\nurl;name;note\na.test;first;"two\nlines é"\nhttp://b.test:8080/x,y\n'.encode("cp1252"), NAMED),
        ("url\tname\r\na.test\tfirst\r\nhttp://b.test:8080/x,y\t\r\n".encode("utf-16"), NAMED),
    ],
    ids=["plain", "padded", "one column", "csv", "spreadsheet", "windows", "unicode text"],
)
def test_a_list_is_read_however_it_was_saved(read, content, expected):
    assert {name: site.starts[0] for name, site in read(content).items()} == expected


@pytest.mark.parametrize(
    ("content", "problem"),
    [
        ("a.test\n\nnot a url\nftp://c.test", r"line 3: expected a URL.*line 4: .*not an http"),
        ("Sites\na.test", "line 1: expected a URL"),
        ("a.test,first", "line 1: .*header"),
        ("/var/www", "line 1: expected a URL"),
        ("url,name\n,first", "line 2: its URL is missing"),
        ("url,name\na.test,../up", "line 2: name: expected"),
        ("url,name\na.test/x,y,first", "line 2: it has more cells"),
        ("a.test/docs\na.test/blog", "line 2: the name 'a.test' is also that of line 1"),
        ("url\n", "lists no site"),
        (b"PK\x03\x04\x00\x00", "save a spreadsheet as CSV"),
    ],
)
def test_a_bad_row_is_named_by_its_line(read, content, problem):
    with pytest.raises(OptionError, match=problem):
        read(content)


def test_each_site_has_its_own_password_and_base_url(read):
    sites = read("https://ann:secret@a.test\nb.test", base_url="https://llms.test", depth=1)
    assert [(site.auth, site.base_url, site.depth) for site in sites.values()] == [
        ("ann:secret", "https://llms.test/a.test", 1),
        (None, "https://llms.test/b.test", 1),
    ]
