def counted(count: int, singular: str, plural: str | None = None) -> str:
    """Return `1 document` or `2 documents`."""
    return f"{count:,} {singular if count == 1 else plural or singular + 's'}"
