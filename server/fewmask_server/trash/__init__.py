"""Deleted things: restoring them, and erasing them for good."""
