"""What every `Store` does, and then what only a folder has to get right."""

import os
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from sitemill_shared.errors import OutputError
from sitemill_shared.store import KeyAbsent, check_writable, clear
from sitemill_shared.store.folder import FolderStore
from sitemill_shared.store.s3 import S3Store


@pytest.fixture
def folder_store(tmp_path):
    return FolderStore(str(tmp_path / "root"), str(tmp_path / "staging"))


@pytest.fixture
def s3_store(bucket):
    return S3Store.from_url(bucket, patience=30)


@pytest.fixture(params=["folder_store", "s3_store"])
def store(request):
    """An empty store of each kind; a parameter names the fixture that makes it."""
    return request.getfixturevalue(request.param)


def fill(store, *keys):
    for key in keys:
        store.write(key, b"x")


def keys(store, prefix=""):
    return sorted(key for key, _ in store.sizes(prefix))


@pytest.mark.parametrize("key", ["a", "a/b/c.md", "café/語 1+1%20.md"])
@pytest.mark.parametrize("data", [b"", b"\0\xff\r\n"])
def test_a_value_comes_back_as_written(store, key, data):
    store.write(key, data)
    assert store.read(key) == data
    assert list(store.sizes()) == [(key, len(data))]


def test_a_write_replaces_the_whole_value(store):
    store.write("a", b"longer")
    store.write("a", b"new")
    assert store.read("a") == b"new"


@pytest.mark.parametrize("key", ["other", "a", "a/b/c"])
class TestAnAbsentKey:
    """A key is absent too if it only lies above or below one that exists."""

    @pytest.fixture(autouse=True)
    def _filled(self, store):
        fill(store, "a/b")

    def test_reads_as_none(self, store, key):
        assert store.read(key) is None

    def test_cannot_be_opened(self, store, key):
        with pytest.raises(KeyAbsent, match=key):
            store.open(key)

    def test_is_deleted_without_effect(self, store, key):
        store.delete([key])
        assert keys(store) == ["a/b"]


def test_an_opened_value_can_be_read_by_line_and_from_any_place(store):
    store.write("a", b"one\ntwo\n")
    with store.open("a") as file:
        assert list(file) == [b"one\n", b"two\n"]
        file.seek(4)
        assert file.read(3) == b"two"


def test_an_empty_value_can_be_streamed_and_opened(store):
    with store.writer("a"):
        pass
    with store.open("a") as file:
        assert file.read() == b""


def test_an_opened_value_reads_like_its_bytes(store):
    dice = random.Random(1)
    data = dice.randbytes(1_000_000)
    store.write("a", data)
    with store.open("a") as file:
        assert file.seek(0, os.SEEK_END) == len(data)
        for _ in range(30):
            start, size = dice.randrange(len(data) + 50_000), dice.choice([1, 5000, 300_000])
            file.seek(start)
            assert file.read(size) == data[start : start + size]
        file.seek(0)
        assert file.read() == data


def test_a_streamed_value_appears_when_the_block_ends(store):
    pieces = [bytes([n]) * 2**20 for n in range(11)]
    store.write("a", b"old")
    with store.writer("a") as file:
        for piece in pieces:
            file.write(piece)
        assert store.read("a") == b"old"
        assert keys(store) == ["a"]
    assert store.read("a") == b"".join(pieces)


@pytest.mark.parametrize("error", [ValueError, KeyboardInterrupt])
@pytest.mark.parametrize("key", ["a", "new/b"])
def test_an_abandoned_stream_changes_nothing(store, key, error):
    store.write("a", b"old")
    with pytest.raises(error), store.writer(key) as file:
        file.write(b"half")
        raise error
    assert keys(store) == ["a"]
    assert store.read("a") == b"old"


def test_writes_from_many_threads_never_mix(store):
    values = [bytes([n]) * 100_000 for n in range(32)]

    def write_and_read(value):
        store.write("new/a", value)
        return store.read("new/a")

    with ThreadPoolExecutor(8) as threads:
        assert set(threads.map(write_and_read, values)) <= set(values)


def test_a_listing_gives_whole_keys_below_its_prefix(store):
    fill(store, "a/1", "a/b/2", "ab/3", "a.md")
    assert keys(store, "a/") == ["a/1", "a/b/2"]
    assert keys(store, "other/") == keys(store, "a.md/") == []


def test_keys_come_in_pages(store):
    wanted = [f"jobs/{n:02}.json" for n in range(7)]
    fill(store, *reversed(wanted), "jobs.json", "jobs2/a")
    assert store.keys("jobs/") == wanted
    assert store.keys("jobs/", limit=3) == wanted[:3]
    assert store.keys("jobs/", after=wanted[2], limit=3) == wanted[3:6]
    assert store.keys("jobs/", after="jobs/045") == wanted[5:]
    assert store.keys("jobs/", after=wanted[-1]) == store.keys("other/") == []


def test_the_check_for_writing_leaves_nothing(store):
    check_writable(store)
    assert keys(store) == []


def test_delete_takes_any_iterable_and_only_its_keys(store):
    fill(store, "a/1", "a/2", "b/3")
    store.delete(iter(["a/1", "absent", "b/3"]))
    store.delete([])
    assert keys(store) == ["a/2"]


def test_clear_empties_one_prefix(store):
    fill(store, "a/1", "a/b/2", "ab/3")
    clear(store, "a/")
    assert keys(store) == ["ab/3"]


@pytest.mark.parametrize("prefix", ["a/b", "a/b/"])
def test_a_part_is_a_store_of_its_own(store, prefix):
    fill(store, "outside")
    part = store.at(prefix)
    part.write("c/d", b"inner")
    assert keys(part) == ["c/d"]
    assert store.read("a/b/c/d") == b"inner"
    clear(part)
    assert keys(store) == ["outside"]


class TestFolder:
    def test_a_delete_removes_the_folders_that_it_empties(self, folder_store, tmp_path):
        fill(folder_store, "a/b/c")
        folder_store.delete(["a/b/c"])
        assert list((tmp_path / "root").iterdir()) == []

    def test_a_failed_write_names_its_file_and_leaves_nothing_staged(self, folder_store, tmp_path):
        fill(folder_store, "a")
        with pytest.raises(OutputError, match=r"Cannot write .*root/a/b: \w"):
            folder_store.write("a/b", b"x")
        assert list((tmp_path / "staging").iterdir()) == []

    def test_a_link_is_listed_and_deleted_but_not_followed(self, folder_store, tmp_path):
        fill(folder_store, "a")
        (tmp_path / "elsewhere").mkdir()
        (tmp_path / "elsewhere/file").touch()
        (tmp_path / "root/link").symlink_to(tmp_path / "elsewhere")
        assert keys(folder_store) == ["a", "link"]
        clear(folder_store)
        assert keys(folder_store) == []
        assert (tmp_path / "elsewhere/file").exists()
