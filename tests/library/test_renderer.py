"""A `MarkdownConverter` subclass as the renderer, in `convert` and in a crawl's workers."""

import subprocess
import sys
import threading

import pytest
from markdownify import MarkdownConverter

import sitemill
from sitemill_shared.jobs import job_options
from sitemill_shared.messages import ContentSettings
from sitemill_shared.options import Options

PAGE = "<title>Guide</title><main><h1>Guide</h1><p>Read <em>this</em> first.</p><ul><li>a_b</ul><pre>```</pre></main>"
SCRIPT = """\
import sitemill
from markdownify import MarkdownConverter
from beside import MARK

class Marked(MarkdownConverter):
    def convert_em(self, el, text, parent_tags):
        return MARK + text + MARK

print(sitemill.crawl("./site", renderer=Marked).pages[0].content)
"""


class Broken(MarkdownConverter):
    def convert_em(self, el, text, parent_tags):
        return el["nothing"]


@pytest.fixture
def site(tmp_path):
    (tmp_path / "site").mkdir()
    (tmp_path / "site" / "index.html").write_text(PAGE)
    return tmp_path / "site"


def test_a_subclass_changes_only_what_it_overrides(site, tmp_path):
    class Loud(MarkdownConverter):
        class Options(MarkdownConverter.DefaultOptions):
            bullets = "+"

        def convert_em(self, el, text, parent_tags):
            return super().convert_em(el, text.upper(), parent_tags)

    expected = "# Guide\n\nRead *THIS* first.\n\n+ a_b\n\n````\n```\n````\n"
    assert sitemill.convert(PAGE, renderer=Loud) == expected
    assert sitemill.crawl(site, output=tmp_path / "out", renderer=Loud).pages[0].content == expected
    assert "*this*" in sitemill.convert(PAGE, renderer="markdownify")


def test_a_script_needs_no_main_guard(site, tmp_path):
    (tmp_path / "beside.py").write_text("MARK = '=='")
    (tmp_path / "script.py").write_text(SCRIPT)
    done = subprocess.run([sys.executable, "script.py"], cwd=tmp_path, capture_output=True, text=True)
    assert done.stdout.count("Read ==this== first.") == 1, done.stderr


def test_what_a_subclass_raises_is_shown_with_its_place(site, tmp_path):
    said = r"Broken raised KeyError\('nothing'\) in convert_em \(.*test_renderer, line \d+\)"
    with pytest.raises(sitemill.ConversionError, match=said) as raised:
        sitemill.convert(PAGE, renderer=Broken)
    assert isinstance(raised.value.__cause__, KeyError)
    with pytest.raises(sitemill.SitemillError, match=said):
        sitemill.crawl(site, output=tmp_path / "out", renderer=Broken)


def test_a_class_that_cannot_reach_a_worker_is_refused(site, tmp_path):
    class Locked(MarkdownConverter):
        lock = threading.Lock()

    with pytest.raises(sitemill.OptionError, match="Locked cannot be sent"):
        sitemill.crawl(site, output=tmp_path / "out", renderer=Locked)


@pytest.mark.parametrize("renderer", [dict, MarkdownConverter(), "my.module.Converter"])
def test_anything_else_is_refused(renderer):
    with pytest.raises(sitemill.OptionError, match="markdownify"):
        sitemill.convert(PAGE, renderer=renderer)


def test_the_class_is_in_nothing_that_is_sent_or_stored():
    options = Options("a.test", renderer=Broken)
    assert options.renderer_class is Broken
    assert job_options(options)["renderer"] == ContentSettings.of(options).renderer == "markdownify"
