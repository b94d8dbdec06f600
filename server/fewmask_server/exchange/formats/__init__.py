"""Label formats, one a module. Each has a `READER`, and most have a `Writer`."""
