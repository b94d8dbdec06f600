"""Mask files as people save them, read alike by an import and by a notebook."""
