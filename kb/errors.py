"""The error that stops a command."""


class KbError(Exception):
    """kb cannot do what was asked. The message gives the cause, and `help` the next step."""

    def __init__(self, message: str, help: str = "") -> None:
        super().__init__(message)
        self.help = help
