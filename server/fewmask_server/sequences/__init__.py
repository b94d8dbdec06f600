"""Frames in an order: videos, stacks, volumes and folders of frames."""
