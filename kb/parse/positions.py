"""Byte offsets, which the Markdown parser gives, to lines and columns."""

Position = tuple[int, int, int, int]


class Locator:
    """A cursor over UTF-8 text. Locating spans in order takes time linear in the text."""

    __slots__ = ("_column", "_data", "_first_line", "_line", "_offset")

    def __init__(self, data: bytes, first_line: int) -> None:
        self._data = data
        self._first_line = self._line = first_line
        self._offset = 0
        self._column = 1

    def locate(self, start: int, end: int) -> Position:
        """The fields of the `Span` from `start` to `end`."""
        data, offset = self._data, self._offset
        if start < offset:
            offset, self._line, self._column = 0, self._first_line, 1
        if newline := data.rfind(b"\n", offset, start) + 1:
            self._line += data.count(b"\n", offset, newline)
            offset, self._column = newline, 1
        self._column = column = self._column + len(data[offset:start].decode())
        self._offset = start
        line, text = self._line, data[start:end].decode()
        if "\n" in text:
            return line, column, line + text.count("\n"), len(text) - text.rindex("\n")
        return line, column, line, column + len(text)
