"""The two ways in which a mutation fails. `str()` is the server's text."""


class MutationError(Exception):
    """The policy's failurePolicy decides what becomes of the request."""


class RequestError(Exception):
    """The request ends here, whatever the failurePolicy."""

    def __init__(self, reason: str, message: str) -> None:
        super().__init__(message)
        self.reason = reason


def internal_error(text: str) -> RequestError:
    return RequestError("InternalError", f"Internal error occurred: {text}")
