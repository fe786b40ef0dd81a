"""Page records in segments: finding them again, damage, and compaction."""

import pytest

from sitemill.aggregator.spool import Finder, Shelf
from sitemill_shared.errors import OutputError
from sitemill_shared.messages import Job
from sitemill_shared.pages import Page, encode_page, pack_text
from sitemill_shared.spool import spool_prefix, write_segment
from sitemill_shared.store.folder import FolderStore

EARLIER, LATER = Job("1", "site"), Job("2", "site")
PAGES = [Page(f"https://a.test/{n}", f"Page {n}", pack_text(f"Text {n}"), bytes([n]), 2) for n in range(20)]
DIGESTS = [encode_page(page)[0] for page in PAGES]


@pytest.fixture
def state(tmp_path):
    return FolderStore(str(tmp_path / "state"), str(tmp_path / "staging"))


def spool(state, job, pages):
    return write_segment(state, job, dict(map(encode_page, pages)))


def shelved(state, wanted=DIGESTS):
    with Shelf(state, wanted) as shelf:
        return [shelf.page(digest) for digest in DIGESTS if digest in shelf]


def compact(state, wanted):
    """The keys that are left."""
    with Shelf(state, wanted) as shelf:
        shelf.compact(LATER)
    return [key for key, _ in state.sizes()]


def test_a_shelf_holds_the_wanted_pages_of_every_segment(state):
    spool(state, EARLIER, PAGES[:12])
    spool(state, LATER, PAGES[8:])
    assert shelved(state, DIGESTS[1::3]) == PAGES[1::3]


def test_a_repeated_write_adds_nothing(state):
    key = spool(state, LATER, PAGES)
    spool(state, LATER, PAGES)
    assert [key for key, _ in state.sizes()] == [key]


def test_a_segment_cut_short_gives_only_its_whole_records(state):
    key = spool(state, LATER, PAGES[:3])
    whole = state.read(key)
    ends = [whole.index(record) + len(record) for _, record in map(encode_page, PAGES[:3])]
    for length in range(len(whole)):
        state.write(key, whole[:length])
        assert shelved(state) == PAGES[: sum(end <= length for end in ends)]


def test_a_segment_of_another_format_is_passed_over(state):
    key = spool(state, EARLIER, PAGES[:3])
    state.write(key, state.read(key).replace(b"spool 1", b"spool 2"))
    spool(state, LATER, PAGES[3:])
    assert shelved(state) == PAGES[3:]


def test_compaction_drops_a_segment_whose_pages_were_spooled_again(state):
    spool(state, EARLIER, PAGES)
    key = spool(state, LATER, PAGES)
    assert compact(state, DIGESTS) == [key]


def test_compaction_leaves_a_mostly_live_segment(state):
    key = spool(state, EARLIER, PAGES)
    assert compact(state, DIGESTS[2:]) == [key]


def test_compaction_rewrites_a_mostly_dead_segment(state):
    spool(state, EARLIER, PAGES)
    [key] = compact(state, DIGESTS[:2])
    assert key.startswith(spool_prefix(LATER))
    assert shelved(state) == PAGES[:2]


def test_compaction_joins_many_small_segments_of_earlier_runs(state):
    for page in PAGES:
        spool(state, EARLIER, [page])
    assert len(compact(state, DIGESTS)) == 1
    assert shelved(state) == PAGES


def test_a_finder_follows_a_page_that_compaction_moved(state):
    spool(state, EARLIER, PAGES)
    finder = Finder(state)
    assert finder.page(DIGESTS[5]) == PAGES[5]
    compact(state, [DIGESTS[5]])
    assert finder.page(DIGESTS[5]) == PAGES[5]


def test_a_finder_says_why_a_page_is_gone(state):
    spool(state, EARLIER, PAGES)
    compact(state, DIGESTS[:1])
    with pytest.raises(OutputError, match="a later crawl replaced it"):
        Finder(state).page(DIGESTS[1])
