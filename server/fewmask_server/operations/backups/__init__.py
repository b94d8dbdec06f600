"""Backups. One is a folder: a SQLite copy of the database, the stored files, and their checksums."""
