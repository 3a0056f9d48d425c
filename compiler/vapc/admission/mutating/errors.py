"""The two ways in which a mutation fails. `str()` is the server's text."""

NO_REPLY = "the server fails and sends no reply"


class MutationError(Exception):
    """The policy's failurePolicy decides what becomes of the request."""


class RequestError(Exception):
    """The request ends here, whatever the failurePolicy."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def no_reply(cause: str) -> RequestError:
    """The server's handler panics, and the client sees the connection close."""
    return RequestError("InternalError", f"{NO_REPLY}: {cause}")


def internal_error(text: str) -> RequestError:
    return RequestError("InternalError", f"Internal error occurred: {text}")
