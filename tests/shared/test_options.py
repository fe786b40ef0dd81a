import dataclasses
import pickle

import pytest

from sitemill_shared.errors import OptionError
from sitemill_shared.messages import ContentSettings
from sitemill_shared.options import DECLARED, Options, flag_of


@pytest.mark.parametrize(
    ("given", "start"),
    [
        ("site.test", "https://site.test/"),
        ("http://site.test/docs", "http://site.test/docs"),
        (" HTTPS://Site.Test:443/docs/** ", "https://site.test/docs/**"),
        ("localhost:8000/a", "https://localhost:8000/a"),
        ("site.test/?next=http://other.test", "https://site.test/?next=http://other.test"),
    ],
)
def test_a_start_url_is_read_as_a_person_types_it(given, start):
    assert Options(given).starts == (start,)


def test_a_repeated_start_url_counts_once():
    assert Options(["b.test", "a.test", "https://b.test/"]).starts == ("https://b.test/", "https://a.test/")


def test_a_path_that_starts_with_a_dot_is_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert Options(".").folder == str(tmp_path)


def test_a_folder_is_not_mixed_with_urls(tmp_path):
    with pytest.raises(OptionError, match="by itself"):
        Options([tmp_path, "site.test"])


@pytest.mark.parametrize(
    ("name", "value"),
    [
        ("urls", "ftp://site.test"),
        ("urls", "https:/site.test"),
        ("urls", "*.site.test"),
        ("urls", "./no-such-folder"),
        ("urls", ""),
        ("depth", -1),
        ("depth", 1.5),
        ("depth", True),
        ("max_pages", 0),
        ("concurrency", "many"),
        ("timeout", 0),
        ("timeout", "nan"),
        ("crawl_delay", 601),
        ("boilerplate_threshold", 0),
        ("boilerplate_threshold", 1.1),
        ("insecure", "no"),
        ("artifacts", "llms.txt,pdf"),
        ("user_agent", "one\r\nCookie: two"),
        ("ca_bundle", "no-such-file.pem"),
        ("origin", "https://site.test/?a=1"),
        ("output", None),
    ],
)
def test_a_bad_value_is_refused_under_its_options_name(name, value):
    with pytest.raises(OptionError) as raised:
        Options(**{name: value})
    assert raised.value.option == name


def test_text_from_a_command_line_equals_the_typed_value():
    typed = Options(depth=2, timeout=1.5, artifacts=["llms.txt", "markdown"], header={"A": "b"}, auth=("u", "p"))
    assert Options(depth="2", timeout="1.5", artifacts="markdown, llms.txt", header="A:b", auth="u:p") == typed


@pytest.mark.parametrize(
    ("options", "depth"), [({}, 3), ({"depth": "unlimited"}, None), ({"depth": 9, "single_page": True}, 0)]
)
def test_the_depth_that_applies(options, depth):
    assert Options(**options).max_depth == depth


def test_an_unknown_key_names_the_nearest_one():
    with pytest.raises(OptionError, match="did you mean 'max_pages'"):
        Options.from_mapping({"maxPages": 3})


def test_a_password_in_a_start_url_becomes_auth():
    options = Options("https://me:p%40ss@site.test/docs")
    assert (options.starts, options.auth) == (("https://site.test/docs",), "me:p@ss")


def test_two_different_passwords_are_refused():
    with pytest.raises(OptionError, match="one user and password"):
        Options("https://me:one@site.test", auth="me:two")


def test_secrets_are_neither_shown_nor_stored():
    options = Options("me:hunter2@site.test", header="Cookie: hunter2", proxy="me:hunter2@proxy.test:3128")
    assert "hunter2" not in repr(options) + repr(options.public())


@pytest.mark.parametrize(
    "options",
    [
        {"auth": "hunter2"},
        {"header": "hunter2"},
        {"header": "Cookie: hunter2\nMore: x"},
        {"proxy": "socks5://me:hunter2@proxy.test"},
        {"urls": "ftp://me:hunter2@site.test"},
        {"urls": "https://me:hunter2@site.test:port"},
        {"origin": "https://me:hunter2@site.test"},
    ],
)
def test_a_refused_secret_is_not_quoted(options):
    with pytest.raises(OptionError) as raised:
        Options(**options)
    assert "hunter2" not in str(raised.value)


def test_public_options_rebuild_the_same_options():
    options = Options("site.test/docs/*", depth="unlimited", exclude=["*.pdf"], artifacts=[], crawl_delay=0.5)
    assert Options.from_mapping(options.public()) == options


def test_checking_checked_options_changes_nothing():
    options = Options("me:pw@site.test", header={"A": "b"}, proxy="proxy.test:3128", origin="site.test/base/")
    assert dataclasses.replace(options) == options


def test_the_converters_settings_are_the_options_that_convert():
    converting = {name for name, option in DECLARED.items() if option.converts}
    assert set(ContentSettings.__struct_fields__) - {"routes"} == converting


def test_no_two_options_share_a_flag():
    flags = [*map(flag_of, DECLARED), *(option.short for option in DECLARED.values() if option.short)]
    assert len(flags) == len(set(flags))


def test_an_option_error_crosses_processes():
    assert str(pickle.loads(pickle.dumps(OptionError("depth", "too deep")))) == "depth: too deep"
