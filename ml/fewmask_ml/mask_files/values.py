"""A mask's value is a class number, a grey level, or `COLOUR` plus 0xRRGGBB."""

COLOUR = 1 << 24
"""Added to 0xRRGGBB, so that a mask's colours and numbers can be told apart."""
WHITE = frozenset({255, 65535})
NEAR = 32
"""Values closer than this look alike. They are class numbers or noise, but not two shades."""


def channels(value: int) -> tuple[int, ...]:
    """The red, green and blue of a mask's colour or grey level."""
    return tuple((value - COLOUR).to_bytes(3)) if value >= COLOUR else (value,) * 3


def colour(red: int, green: int, blue: int) -> int:
    return red if red == green == blue else COLOUR + (red << 16 | green << 8 | blue)


def distance(first: int, second: int) -> int:
    return max(abs(a - b) for a, b in zip(channels(first), channels(second), strict=True))
