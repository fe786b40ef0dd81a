"""sitemill as users get it: installed outside the checkout, with only its declared dependencies."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from uv import find_uv_bin

from tests.support.answers import linked
from tests.support.output import Output

pytestmark = pytest.mark.timeout(600)

ROOT = Path(__file__).parents[1]
PACKAGED = ["pyproject.toml", "README.md", "LICENSE", ".gitignore", "services", "shared"]
SCRIPT = """
import sys, pathlib, sitemill
assert pathlib.Path(sys.prefix) in pathlib.Path(sitemill.__file__).parents
assert pathlib.Path(sitemill.__file__).with_name("py.typed").exists()
print(sorted(page.title for page in sitemill.crawl(sys.argv[1], output="by-library").pages))
"""


def run(*words, cwd):
    env = {name: value for name, value in os.environ.items() if not name.startswith(("GIT_", "PYTHON"))}
    done = subprocess.run(list(map(str, words)), cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(source):
    run(find_uv_bin(), "build", cwd=source)  # by way of the source distribution
    return next(source.glob("dist/*.whl"))


def git_url(source):
    if not shutil.which("git"):
        pytest.skip("needs git")
    identity = ["-c", "user.name=test", "-c", "user.email=test@site.test", "-c", "commit.gpgsign=false"]
    for words in (["init"], ["add", "."], [*identity, "commit", "-m", "Copy"]):
        run("git", *words, cwd=source)
    return f"git+{source.as_uri()}"


@pytest.fixture(params=[wheel, git_url])
def installed(request, tmp_path):
    """The folder of programs in a new environment. The copy that it was installed from is gone."""
    source, venv = tmp_path / "source", tmp_path / "venv"
    source.mkdir()
    for name in PACKAGED:
        (shutil.copytree if (ROOT / name).is_dir() else shutil.copy)(ROOT / name, source / name)
    package = request.param(source)
    run(find_uv_bin(), "venv", "--python", sys.executable, venv, cwd=tmp_path)
    run(find_uv_bin(), "pip", "install", "--python", venv, "-c", ROOT / "constraints.txt", package, cwd=tmp_path)
    shutil.rmtree(source)
    return venv / ("Scripts" if os.name == "nt" else "bin")


def test_the_installed_command_and_library_crawl_a_site(installed, web, tmp_path):
    site = web.site(linked("/a", "/b"))
    (tmp_path / "script.py").write_text(SCRIPT)

    run(installed / "sitemill", "crawl", site.url(), "-o", "by-command", cwd=tmp_path)
    titles = run(installed / "python", "script.py", site.url(), cwd=tmp_path)

    assert titles == "['Home', 'Page 1', 'Page 2']\n"
    assert Output(tmp_path / "by-command").artifacts == Output(tmp_path / "by-library").artifacts
