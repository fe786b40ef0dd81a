import os

import pytest

from tests.support.answers import page

PAGE = page("Tide 潮", "../tables").encode()


def test_a_file_and_standard_input_give_the_same_markdown(sitemill, tmp_path):
    (tmp_path / "page.html").write_bytes(PAGE)
    from_file = sitemill("convert", "page.html").stdout
    assert "# Tide 潮\n" in from_file.decode()
    assert sitemill("convert", "-", input=PAGE).stdout == from_file


def test_url_makes_links_absolute(sitemill):
    done = sitemill("convert", "-", "--url", "site.test/docs/a/b", input=PAGE)
    assert b"(https://site.test/docs/tables)" in done.stdout


def test_content_options_apply(sitemill):
    done = sitemill("convert", "-", "--url", "http://localhost/a/", "--origin", "site.test", input=PAGE)
    assert b"(https://site.test/tables)" in done.stdout


def test_the_markdown_is_utf8_whatever_the_terminal(sitemill):
    assert "潮".encode() in sitemill("convert", "-", input=PAGE, env={"PYTHONIOENCODING": "cp1252"}).stdout


@pytest.mark.parametrize(
    ("words", "says"),
    [
        (["absent.html"], "No such file"),
        (["."], "is a folder"),
        (["https://site.test/"], "--single-page"),
        (["-", "--url", "ftp://site.test"], "--url: "),
    ],
)
def test_bad_input_is_one_line_with_the_cause(sitemill, words, says):
    done = sitemill("convert", *words)
    (line,) = done.stderr.decode().splitlines()
    assert (done.returncode, says in line) == (1, True)


def test_a_reader_may_stop_early(sitemill, closed_pipe):
    done = sitemill("convert", "-", input=PAGE, stdout=closed_pipe)
    assert (done.returncode, done.stderr) == (0, b"")


@pytest.mark.skipif(not os.path.exists("/dev/full"), reason="needs /dev/full")
def test_a_full_disk_is_an_error(sitemill):
    with open("/dev/full", "wb") as full:
        done = sitemill("convert", "-", input=PAGE, stdout=full)
    assert (done.returncode, b"No space left" in done.stderr) == (1, True)
