"""A cache of bounded size."""

from collections import OrderedDict


class Recent:
    """Holds the values that were used last, up to a number of bytes in all."""

    def __init__(self, most_bytes: int) -> None:
        self._room = most_bytes
        self._values: OrderedDict[str, bytes] = OrderedDict()

    def get(self, key: str) -> bytes | None:
        if key in self._values:
            self._values.move_to_end(key)
        return self._values.get(key)

    def put(self, key: str, value: bytes) -> None:
        self._room += len(self._values.pop(key, b"")) - len(value)
        self._values[key] = value
        while self._room < 0:
            self._room += len(self._values.popitem(last=False)[1])
