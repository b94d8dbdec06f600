"""Writes label formats, one a module."""
