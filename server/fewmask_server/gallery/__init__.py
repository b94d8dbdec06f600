"""Finding images, and acting on many at once."""
