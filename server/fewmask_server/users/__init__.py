"""Accounts, the ways to prove who one is, and roles in projects."""
