"""Argon2id, at the costs that RFC 9106 recommends where memory is limited."""

import unicodedata

from argon2 import PasswordHasher
from argon2.exceptions import VerifyMismatchError


def _as_typed_anywhere(password: str) -> str:
    # Keyboards differ in whether "é" is one character or two.
    return unicodedata.normalize("NFKC", password)


def hash_password(password: str) -> str:
    return PasswordHasher().hash(_as_typed_anywhere(password))


def is_right_password(password: str, password_hash: str | None) -> bool:
    if password_hash is None:
        # Take as long as a real check, so that timing does not tell which accounts exist.
        hash_password(password)
        return False
    try:
        return PasswordHasher().verify(password_hash, _as_typed_anywhere(password))
    except VerifyMismatchError:
        return False
