"""Reads label files, one format a module."""
