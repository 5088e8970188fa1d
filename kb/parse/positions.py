"""Conversion of byte offsets, which the Markdown parser gives, to lines and columns."""

Position = tuple[int, int, int, int]  # the fields of a `Span`


class Locator:
    """A cursor over UTF-8 text. Locating spans in order takes time linear in the text."""

    __slots__ = ("_column", "_counted", "_data", "_first_column", "_first_line", "_line", "_offset")

    def __init__(self, data: bytes, first_line: int, first_column: int = 1) -> None:
        self._data = data
        self._first_line = self._line = first_line
        self._offset = 0
        self._first_column = self._column = first_column
        self._counted = 0, first_line

    def locate(self, start: int, end: int) -> Position:
        """Return the line, column, end line and end column of the bytes from `start` to `end`."""
        data, offset = self._data, self._offset
        if start < offset:
            offset, self._line, self._column = 0, self._first_line, self._first_column
        if newline := data.rfind(b"\n", offset, start) + 1:
            self._line += data.count(b"\n", offset, newline)
            offset, self._column = newline, 1
        self._offset, line = start, self._line
        if (stretch := data[offset:end]).isascii() and 10 not in stretch:  # 10 is a newline
            self._column = column = self._column + start - offset
            return line, column, line, column + end - start
        self._column = column = self._column + len(data[offset:start].decode())
        if "\n" in (text := data[start:end].decode()):
            return line, column, line + text.count("\n"), len(text) - text.rindex("\n")
        return line, column, line, column + len(text)

    def line_of(self, offset: int) -> int:
        """Return the line of `offset`. This has its own cursor, so it does not disturb `locate`."""
        last, line = self._counted if offset >= self._counted[0] else (0, self._first_line)
        line += self._data.count(b"\n", last, offset)
        self._counted = offset, line
        return line
