"""Runs the command on a pseudo-terminal, and shows what a person would see there."""

import os
import select
import subprocess

import pyte
import pytest

from tests.support.crawler import COMMAND

termios = pytest.importorskip("termios")

ENTER, DOWN, CTRL_C, CTRL_D, CLEAR = "\r", "\x1b[B", "\x03", "\x04", "\x15"


class Screen:
    def __init__(self, folder, *words, env=None, rows=40):
        self._ours, theirs = os.openpty()
        termios.tcsetwinsize(theirs, (rows, 80))
        self._screen = pyte.Screen(80, rows)
        self._screen.write_process_input = self.type
        self._stream = pyte.ByteStream(self._screen)
        self.written = b""
        inherited = {name: value for name, value in os.environ.items() if name not in ("COLUMNS", "LINES", "NO_COLOR")}
        self._process = subprocess.Popen(
            [COMMAND, *map(str, words)],
            cwd=folder,
            env=inherited | {"TERM": "xterm-256color"} | (env or {}),
            **dict.fromkeys(("stdin", "stdout", "stderr"), theirs),
        )
        os.close(theirs)

    @property
    def text(self):
        return "\n".join(line.rstrip() for line in self._screen.display).rstrip()

    @property
    def colours(self):
        cells = [cell for row in self._screen.buffer.values() for cell in row.values()]
        return {colour for cell in cells for colour in (cell.fg, cell.bg)} - {"default"}

    def type(self, keys):
        os.write(self._ours, keys.encode())

    def wait_for(self, text):
        while text not in self.text:
            assert self._read(), f"it ended without {text!r}:\n{self.text}"

    def answer(self, question, keys=""):
        self.wait_for(question)
        self.type(keys + ENTER)

    def finish(self):
        """The exit code."""
        while self._read():
            pass
        return self._process.wait()

    def restored(self):
        """Whether typing is echoed, and the cursor shown."""
        return bool(termios.tcgetattr(self._ours)[3] & termios.ECHO) and not self._screen.cursor.hidden

    def close(self):
        self._process.kill()
        self._process.wait()
        os.close(self._ours)

    def _read(self):
        assert select.select([self._ours], [], [], 60)[0], f"nothing more is shown:\n{self.text}"
        try:
            data = os.read(self._ours, 65536)
        except OSError:  # how Linux says that the other end has closed
            return False
        self.written += data
        self._stream.feed(data)
        return bool(data)
