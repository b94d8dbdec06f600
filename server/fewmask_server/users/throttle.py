"""Limits on guessing passwords, shared through the database by every API process."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import timedelta

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from fewmask_server.database import Database, now, upsert
from fewmask_server.errors import Throttled
from fewmask_server.users.accounts import fold
from fewmask_server.users.credentials import digest
from fewmask_server.users.tables import PasswordAttempts

WINDOW = timedelta(minutes=10)
# The tight limit is on the pair, so that one stranger cannot lock the account's owner out.
PER_ACCOUNT_AND_ADDRESS = 10
PER_ACCOUNT = 100
PER_ADDRESS = 100


@contextmanager
def password_attempt(
    database: Database, username: str, password_hash: str | None, address: str
) -> Iterator[None]:
    """Count a guess, and take it back if the block does not raise.

    Counting first means that guesses sent all at once cannot slip past the limit. Guesses are counted against
    one password, so a new password starts with none.
    """
    # Digests, because people do type their password into the name field.
    account = f"{password_hash} {fold(username)}"
    limits = {
        digest(f"account {account}"): PER_ACCOUNT,
        digest(f"address {address}"): PER_ADDRESS,
        digest(f"pair {address} {account}"): PER_ACCOUNT_AND_ADDRESS,
    }
    with database.write() as session:
        session.execute(delete(PasswordAttempts).where(PasswordAttempts.expires_at <= now()))
    with database.write() as session:
        for key, limit in limits.items():
            _count(session, key, limit)
    yield
    with database.write() as session:
        for key in limits:
            counted = update(PasswordAttempts).where(PasswordAttempts.key == key, PasswordAttempts.count > 0)
            session.execute(counted.values(count=PasswordAttempts.count - 1))


def _count(session: Session, key: str, limit: int) -> None:
    moment = now()
    count, expires_at = session.execute(
        upsert(session, PasswordAttempts)
        .values(key=key, count=1, expires_at=moment + WINDOW)
        .on_conflict_do_update(index_elements=["key"], set_={"count": PasswordAttempts.count + 1})
        .returning(PasswordAttempts.count, PasswordAttempts.expires_at)
    ).one()
    if count > limit:
        seconds = max(1, math.ceil((expires_at - moment).total_seconds()))
        raise Throttled(
            f"Too many wrong passwords; try again in {math.ceil(seconds / 60)} min, "
            "or ask an admin for a reset link.",
            retry_after=seconds,
        )
