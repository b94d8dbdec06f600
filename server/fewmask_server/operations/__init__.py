"""Running a server: health, metrics, logs, backup and restore."""
