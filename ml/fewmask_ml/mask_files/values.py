"""A mask's value is a class number, a grey level, or `COLOUR` plus 0xRRGGBB."""

COLOUR = 1 << 24
"""Added to 0xRRGGBB, so that a mask's colours and numbers can be told apart."""
WHITE = frozenset({255, 65535})


def channels(value: int) -> tuple[int, ...]:
    """The red, green and blue of a mask's colour or grey level."""
    return tuple((value - COLOUR).to_bytes(3)) if value >= COLOUR else (value,) * 3


def distance(first: int, second: int) -> int:
    return max(abs(a - b) for a, b in zip(channels(first), channels(second), strict=True))
