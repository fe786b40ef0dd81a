"""Globs, excludes and twins."""

import pytest

from sitemill.discovery.scope import Scope
from sitemill_shared.options import Options
from sitemill_shared.reasons import Reason


@pytest.mark.parametrize(
    ("pattern", "matches", "spares"),
    [
        ("*/admin/*", ["/admin", "/admin/", "/admin/a/b", "/x/y/admin/a?b=/c"], ["/administer", "/my-admin/a"]),
        ("/admin/*", ["/admin/a/b", "/admin/.hidden", "/admin?x=1"], ["/x/admin/a"]),
        ("*.pdf", ["/a.pdf", "/a/b/c.pdf", "/a.pdf?v=2"], ["/pdf", "/a.pdf/b"]),
        ("https://site.test/old*", ["/old", "/older/a"], ["/new/old"]),
        ("site.test/old/**", ["/old/a"], ["/older"]),
        ("https://other.test/*", [], ["/a"]),
        ("*?print=*", ["/a/b?print=1"], ["/a/bprint=1"]),
        ("/{de,fr}/*", ["/de/a", "/fr/"], ["/en/a"]),
        ("/café menu/*", ["/caf%C3%A9%20menu/a"], ["/cafe/a"]),
    ],
)
def test_an_exclude_covers_what_a_user_means(pattern, matches, spares):
    scope = Scope(Options("site.test", exclude=pattern))
    assert [path for path in matches + spares if scope.place(f"https://site.test{path}")[1]] == matches


def test_twins_and_the_other_scheme_are_spelled_as_the_site():
    scope = Scope(Options("www.site.test"))
    assert scope.place("http://site.test/a") == ("https://www.site.test/a", None)


def test_subdomains_stop_at_a_public_suffix():
    scope = Scope(Options("a.github.io", allow_subdomains=True))
    assert [scope.place(f"https://{host}/")[1] for host in ("x.a.github.io", "b.github.io")] == [
        None,
        Reason.OTHER_SITE,
    ]
