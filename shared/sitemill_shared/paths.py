"""Folders in slash-separated paths, of the output or of URLs."""


def folder_of(path: str) -> str:
    """The folder that holds a file or a folder, with its closing slash."""
    return path[: path.rfind("/", 0, -1) + 1]


def shared_folder(paths: list[str]) -> str:
    """The deepest folder that holds them all."""
    folder, last = folder_of(min(paths, default="")), max(paths, default="")
    while not last.startswith(folder):
        folder = folder_of(folder)
    return folder
