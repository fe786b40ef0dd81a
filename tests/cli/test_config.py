"""sitemill.toml and --config."""

import json

import pytest

from sitemill.cli.config import ConfigError, read_config
from sitemill.cli.flags import read_options
from sitemill.cli.main import parser_for
from sitemill_shared.options import DECLARED, Options
from tests.support.answers import linked
from tests.support.output import Output


@pytest.fixture
def write(tmp_path):
    def write(text, name="sitemill.toml"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())

    return write


@pytest.fixture
def options(write, tmp_path, monkeypatch):
    """The options that a file and flags give together."""
    monkeypatch.chdir(tmp_path)

    def read(text, *words, name="sitemill.toml"):
        write(text, name)
        given = parser_for("crawl").read(words)
        with read_config(given).applied(given) as merged:
            return read_options(merged)

    return read


def test_a_flag_beats_the_file_which_beats_the_default(options):
    got = options("depth = 5\nretries = 1\nreplace = true", "--depth", "3", "--no-replace")
    assert got == Options(depth=3, retries=1)


def test_exclude_adds_up_and_other_lists_are_replaced(options):
    got = options('exclude = "/a"\nsitemap = ["/one.xml"]\nurls = "a.test"', "b.test", "--exclude=/b", "--sitemap=/2")
    assert got == Options("b.test", exclude=["/a", "/b"], sitemap="/2")


@pytest.mark.parametrize(
    ("text", "flag", "expected"),
    [
        ("single_page = true", "--depth=2", {"depth": 2}),
        ("skip_sitemap = true", "--sitemap=/a.xml", {"sitemap": "/a.xml"}),
        ('sites = "sites.csv"', "a.test", {"urls": "a.test"}),
        ('urls = "a.test"', "--sites=sites.csv", {"sites": "sites.csv"}),
    ],
)
def test_a_flag_also_beats_the_key_that_would_cancel_it(options, text, flag, expected):
    assert options(text, flag) == Options(**expected)


def test_every_option_with_a_default_is_a_key(options):
    defaults = {name: value for name in DECLARED if (value := getattr(Options(), name)) is not None}
    assert options("\n".join(f"{name} = {json.dumps(value)}" for name, value in defaults.items())) == Options()


def test_no_config_reads_no_file(options):
    assert options("not even TOML", "--no-config") == Options()


def test_paths_start_at_the_file(options, tmp_path):
    (tmp_path / "site/public").mkdir(parents=True)
    got = options('urls = "./public"\noutput = "out"', "--config=site/my.toml", name="site/my.toml")
    assert (got.folder, tmp_path / got.output) == (str(tmp_path / "site/public"), tmp_path / "site/out")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "windows-1252"])
def test_the_file_is_read_as_editors_save_it(options, encoding):
    assert options('site_name = "Café"\r\ndepth = 1\r\n'.encode(encoding)) == Options(site_name="Café", depth=1)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("detph = 1", ": unknown key 'detph'; did you mean 'depth'?"),
        ("maxDepth = 1", ": unknown key 'maxDepth'; did you mean 'depth'?"),
        ("site-name = 'A'", ": unknown key 'site-name'; did you mean 'site_name'?"),
        ("url = 'a.test'", ": unknown key 'url'; did you mean 'urls'?"),
        ("[crawl]\ndepth = 1", ": unknown key 'crawl'; keys stand at the top"),
        ("depth = -1", ": depth: expected a whole number"),
        ("replace = 'yes'", ": replace: expected true or false"),
        ("urls = ['./absent']", ": urls: there is no folder"),
        ("depth = 1\nauth = ann:hunter2", ", line 2: not valid TOML"),
        ('output = "C:\\new"', ": output: the path has a control character"),
        ("site_name = { auth = 'hunter2' }", ": site_name: expected some text"),
        ("[header]\nX-Key = 'hunter2'\ndepth = 1", ": header: 'depth' would be sent as a header"),
        ("sites = 'a.csv'\norigin = 'https://a.test'", ": sites: a list of sites takes no"),
    ],
)
def test_an_error_names_the_file_and_the_key(options, text, says):
    with pytest.raises(ConfigError) as error:
        options(text)
    assert str(error.value).startswith(f"sitemill.toml{says}")
    assert "hunter2" not in str(error.value)


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("depth =\xa01", "no-break space"),
        ("site_name = \u201cDocs\u201d", "left double quotation mark"),
        ('output = "C:\\docs\xa0old"', "backslashes"),
    ],
)
def test_a_syntax_error_that_is_hard_to_see_is_named(options, text, says):
    with pytest.raises(ConfigError, match=f"line 1: .*{says}"):
        options(text.encode())


def test_a_named_file_must_exist(options):
    with pytest.raises(ConfigError, match=r"cannot read 'absent\.toml'"):
        options("", "--config=absent.toml")


@pytest.mark.parametrize("text", ['urls = "a.test"\nauth = "ann:secret"', 'urls = "ann:secret@a.test"'])
@pytest.mark.parametrize(
    ("words", "sent"),
    [
        ([], True),
        (["www.a.test/docs"], True),
        (["b.test"], False),
        (["a.test", "b.test"], False),
        (["http://a.test"], False),
        (["--sites=sites.csv"], False),
    ],
)
def test_the_files_credentials_go_only_to_its_own_site(options, capsys, text, words, sent):
    got = options(f'{text}\nheader = {{ X-Key = "k" }}', *words)
    assert (got.auth, got.header) == (("ann:secret", ("X-Key: k",)) if sent else (None, ()))
    assert ("not sending auth and header" in capsys.readouterr().err) != sent


def test_with_urls_plain_crawl_runs(sitemill, web, write, tmp_path):
    site = web.site(linked("/a", "/b"))
    write(f'urls = ["{site.url()}"]\nexclude = ["/b"]\noutput = "docs"\njson = true')
    done = sitemill("crawl")
    assert (done.returncode, json.loads(done.stdout)["format"]) == (0, 1)
    assert Output(tmp_path / "docs", site.origin).saved == {"/", "/a"}


def test_convert_takes_the_content_options(sitemill, write):
    write('links = "text"\nurls = "./absent"')
    assert sitemill("convert", "-", input=b'<p>A <a href="/b">link</a></p>').stdout == b"A link\n"


def test_submit_leaves_out_what_is_local(sitemill, gateway, write):
    write('urls = "a.test"\ndepth = 1\noutput = "docs"\nhooks = "mine"')
    done = sitemill("submit", "--json")
    assert (done.returncode, json.loads(done.stdout)["name"]) == (0, "a.test")
    assert b"hooks are not sent" in done.stderr


REWORD = "def on_content(page):\n    page.content = page.content.replace('All about', 'Reworded')\n"


def test_hooks_come_from_a_module_beside_the_file(sitemill, web, write, tmp_path):
    write(f'urls = "{web.site(linked()).url()}"\nhooks = "mine"', "site/my.toml")
    write(REWORD, "site/mine.py")
    assert sitemill("crawl", "--config", "site/my.toml").returncode == 0
    assert "Reworded Home" in Output(tmp_path / "output").bundle


def test_an_installed_modules_hooks_reach_each_of_many_sites(sitemill, web, write, tmp_path):
    write(f"url,name\n{web.site(linked()).url()},one", "sites.csv")
    write('sites = "sites.csv"\nhooks = "mine"')
    write(REWORD, "installed/mine.py")
    assert sitemill("crawl", env={"PYTHONPATH": str(tmp_path / "installed")}).returncode == 0
    assert "Reworded Home" in Output(tmp_path / "output/one").bundle


def test_a_missing_module_is_refused_before_any_request(sitemill, web, write):
    site = web.site(linked())
    write('hooks = "absent"')
    done = sitemill("crawl", site.url())
    assert (done.returncode, site.requests) == (1, [])
    assert b"sitemill.toml: hooks: there is no module 'absent'" in done.stderr


@pytest.mark.parametrize("code", ["def on_page(page):\n    raise KeyError('mine')", "\nraise KeyError('mine')"])
def test_a_hook_that_raises_shows_its_own_traceback(crawl, web, write, code):
    write('hooks = "mine"')
    write(code, "mine.py")
    with crawl.start(web.site(linked()), "-q") as process:
        lines = process.communicate()[1].decode().splitlines()
    assert (process.returncode, lines[0], lines[-2]) == (1, "Traceback (most recent call last):", "KeyError: 'mine'")
    assert 'mine.py", line 2' in lines[1]
    assert lines[-1].startswith("sitemill: ")
