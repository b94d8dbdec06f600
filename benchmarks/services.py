"""PostgreSQL, Redis, an S3 server and Celery workers of our own, on free loopback ports."""

import os
import secrets
import shutil
import subprocess
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from pathlib import Path

import httpx
import psycopg
import redis
from obstore.exceptions import BaseError as StoreError
from obstore.store import S3Store

from benchmarks.harness import FEWMASK, Server
from benchmarks.processes import Program, free_port


class MissingProgram(RuntimeError):
    pass


def find_program(name: str) -> str:
    # Debian keeps PostgreSQL's server programs off the PATH.
    debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
    if found := shutil.which(name) or shutil.which(name, path=os.pathsep.join(map(str, debian))):
        return found
    raise MissingProgram(f"{name} is not installed.")


class Postgres(Program):
    """As root it runs as `nobody`, who must be able to pass through the folders above `folder`."""

    def __init__(self, folder: Path, data: Path | None = None) -> None:
        port, self.data = free_port(), data or folder / "postgres"
        self.url = f"postgresql://fewmask@127.0.0.1:{port}/postgres"
        self.environment = {"FEWMASK_DATABASE_URL": self.url}
        command = [find_program("postgres"), "-D", self.data, "-h", "127.0.0.1", "-p", port, "-k", ""]
        super().__init__(command, folder / "postgres.log")
        self.data.mkdir(parents=True)
        if os.geteuid() == 0:
            self.user = "nobody"
            shutil.chown(self.data, self.user)
        initdb = [
            find_program("initdb"),
            "-U",
            "fewmask",
            "-A",
            "trust",
            "-E",
            "UTF8",
            "--no-sync",
            str(self.data),
        ]
        subprocess.run(initdb, user=self.user, cwd=self.data, check=True, stdout=subprocess.DEVNULL)

    def is_ready(self) -> bool:
        try:
            psycopg.connect(self.url, connect_timeout=5).close()
        except psycopg.OperationalError:
            return False
        return True


class Redis(Program):
    """It keeps nothing on disk, so a kill loses every message."""

    def __init__(self, folder: Path) -> None:
        port = free_port()
        self.url = f"redis://127.0.0.1:{port}/0"
        self.environment = {"FEWMASK_REDIS_URL": self.url}
        command = [find_program("redis-server"), "--bind", "127.0.0.1", "--port", port, "--save", ""]
        super().__init__(command, folder / "redis.log")

    def is_ready(self) -> bool:
        try:
            with redis.Redis.from_url(self.url) as connection:
                return bool(connection.ping())
        except redis.RedisError:
            return False


class S3(Program):
    """SeaweedFS, with one bucket and one account."""

    def __init__(self, folder: Path) -> None:
        parts = ("master", "volume", "filer", "s3")
        ports = {f"{part}.port{kind}": free_port() for part in parts for kind in ("", ".grpc")}
        self.url = f"http://127.0.0.1:{ports['s3.port']}"
        self._bucket_folder = f"http://127.0.0.1:{ports['filer.port']}/buckets/fewmask/"
        self._keys = {"AWS_ACCESS_KEY_ID": "fewmask", "AWS_SECRET_ACCESS_KEY": secrets.token_hex(16)}
        self.environment = {
            **self._keys,
            "FEWMASK_STORAGE_URL": "s3://fewmask/files",
            "AWS_ENDPOINT_URL": self.url,
            "AWS_ALLOW_HTTP": "true",
            "AWS_REGION": "us-east-1",
        }
        (folder / "s3").mkdir(parents=True)
        command = [
            *(find_program("weed"), "server", "-s3", f"-dir={folder / 's3'}", "-ip=127.0.0.1"),
            *(f"-{name}={port}" for name, port in ports.items()),
            *("-s3.port.iceberg=0", "-master.telemetry=false", "-master.peers=none"),
            *("-volume.max=100", "-master.volumeSizeLimitMB=1024", "-volume.preStopSeconds=0"),
        ]
        # It makes an admin account of the keys in its environment.
        super().__init__(command, folder / "s3.log", self._keys)

    def is_ready(self) -> bool:
        store = S3Store(
            "fewmask",
            endpoint=self.url,
            access_key_id=self._keys["AWS_ACCESS_KEY_ID"],
            secret_access_key=self._keys["AWS_SECRET_ACCESS_KEY"],
            client_options={"allow_http": True},
            retry_config={"max_retries": 0},
        )
        try:
            httpx.post(self._bucket_folder, trust_env=False, verify=False)
            store.put("ready", b"ready")
        except (httpx.TransportError, StoreError, OSError):
            return False
        return True

    def stop(self) -> None:
        self.kill()  # Asked politely, it takes more than ten seconds.


class Worker(Program):
    """`fewmask worker`, with a folder of its own."""

    def __init__(self, folder: Path, variables: Mapping[str, str]) -> None:
        super().__init__([FEWMASK, "worker", "--data", folder / "worker"], folder / "worker.log", variables)


@dataclass(frozen=True)
class ScaledOut:
    server: Server
    worker: Worker
    postgres: Postgres
    redis: Redis


@contextmanager
def scaled_out(
    folder: Path, variables: Mapping[str, str] | None = None, database_folder: Path | None = None
) -> Iterator[ScaledOut]:
    """An API process and a worker that share nothing but PostgreSQL, Redis and S3."""
    with ExitStack() as stack:
        s3 = stack.enter_context(S3(folder))
        broker = stack.enter_context(Redis(folder))
        postgres = stack.enter_context(Postgres(folder, database_folder))
        shared = {**s3.environment, **broker.environment, **postgres.environment, **(variables or {})}
        server = stack.enter_context(Server(folder, shared))
        yield ScaledOut(server, stack.enter_context(Worker(folder, shared)), postgres, broker)
