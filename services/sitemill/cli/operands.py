"""Checks the operands that name something in a cluster, before they become part of a URL."""

from sitemill.cli.parser import UsageError
from sitemill_shared.jobs import JOB_ID, NAME


def job_path(word: str) -> str:
    if not JOB_ID.fullmatch(word.strip()):
        hint = f"status --name {word}" if NAME.fullmatch(word) else "status"
        raise UsageError(f"JOB: expected an id such as 20300131-120000000-0a1b2c3d; 'sitemill {hint}' lists them")
    return f"/jobs/{word.strip()}"


def site_name(word: str) -> str:
    if not NAME.fullmatch(word):
        raise UsageError("NAME: expected a site's name, such as docs.example.com; 'sitemill status' lists them")
    return word
