"""The text in a user's file."""


def decode(data: bytes) -> str:
    """Text as its byte-order mark says, or else UTF-8, or else Windows-1252.

    >>> {decode("Léger".encode(how)) for how in ("utf-8", "utf-8-sig", "utf-16", "cp1252")}
    {'Léger'}
    """
    from bs4 import UnicodeDammit

    if not data:
        return ""
    return UnicodeDammit(data, user_encodings=["utf-8", "windows-1252"]).unicode_markup or ""
