"""The display windows that people choose for a project's or a sequence's deep images."""
