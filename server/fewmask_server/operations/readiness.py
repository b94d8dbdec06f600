"""Whether the services that this process depends on answer."""

from typing import Literal

from pydantic import BaseModel, Field
from sqlalchemy import select

from fewmask_server.context import Context
from fewmask_server.errors import Busy
from fewmask_server.users.tables import User

PartState = Literal["ok", "down"]


class Readiness(BaseModel):
    ready: bool = Field(
        description="People can label. That needs the database and the files, not the broker."
    )
    database: PartState
    storage: PartState
    broker: PartState | Literal["unused"] = Field(description="While it is down, jobs wait.")


def can_serve(context: Context) -> bool:
    return _database_state(context) == _storage_state(context) == "ok"


def readiness(context: Context) -> Readiness:
    database, storage, url = _database_state(context), _storage_state(context), context.settings.redis_url
    return Readiness(
        ready=database == storage == "ok",
        database=database,
        storage=storage,
        broker="unused" if url is None else _broker_state(url),
    )


def _database_state(context: Context) -> PartState:
    try:
        with context.database.read() as session:
            session.execute(select(User.id).limit(1))
    except Busy:
        return "down"
    return "ok"


def _storage_state(context: Context) -> PartState:
    try:
        # A listing fails where the bucket is missing; asking for one key would only say "no such file".
        list(context.storage.keys("readiness"))
    except (Busy, FileNotFoundError):
        return "down"
    return "ok"


def _broker_state(url: str) -> PartState:
    import redis  # An embedded server never pays for this import.

    try:
        with redis.Redis.from_url(url, socket_connect_timeout=2, socket_timeout=2) as broker:
            broker.ping()
    except redis.RedisError:
        return "down"
    return "ok"
