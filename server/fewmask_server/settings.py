"""Everything an operator can configure. Each field is also the environment variable FEWMASK_<NAME>."""

from pathlib import Path
from typing import Literal

from pydantic import Field, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

MEGABYTE = 1024 * 1024


class Settings(BaseSettings):
    # Addresses hold passwords, so a refused value must not be echoed.
    model_config = SettingsConfigDict(env_prefix="FEWMASK_", env_ignore_empty=True, hide_input_in_errors=True)

    data: Path = Field(default=Path("fewmask-data"), validate_default=True)
    """The database and files of an embedded installation; only caches when scaled out."""
    database_url: str | None = Field(default=None, repr=False)
    """`postgresql://user:password@host/name`. Unset: SQLite in the data folder."""
    storage_url: str | None = None
    """`s3://bucket/prefix`, reached with the usual AWS_* variables. Unset: the data folder."""
    redis_url: str | None = Field(default=None, repr=False)
    """Celery's broker. Unset: the embedded worker polls the jobs table."""
    weights_dir: Path | None = None
    """A folder of pretrained weights, for machines that cannot download them."""

    public_url: str | None = Field(default=None, pattern=r"^https?://[^/\s]+/?$")
    """The address that people type, such as `https://labels.example.org`. Printed links start with it."""
    allowed_hosts: str = ""
    """More names that this server answers to, with commas between."""
    log_format: Literal["text", "json"] = "text"
    """`json` writes one object a line, and a line for each request."""

    max_file_bytes: int = Field(default=512 * MEGABYTE, gt=0)
    max_image_pixels: int = Field(default=200_000_000, gt=0)
    max_archive_files: int = Field(default=500_000, gt=0)
    max_request_bytes: int = Field(default=32 * MEGABYTE, gt=0)
    """The largest body of a request that is not an upload."""
    max_upload_bytes: int = Field(default=64 * 1024 * MEGABYTE, gt=0)
    """The largest body of any request: an archive to import, say."""

    prediction_queue: int = Field(default=16, gt=0)
    """How many predictions may wait in one API process. More are refused at once, with 429."""
    model_cache_bytes: int = Field(default=768 * MEGABYTE, gt=0)
    """Roughly the memory that one API process may fill with models."""
    warm_up: bool = True
    """Load live models in the background, before the first request for them."""
    learning: bool = True
    """Let projects learn by themselves as people label, and offer masks. Each project has a switch too."""
    training_yields: bool = True
    """Train at the lowest CPU priority, so that labelling on the same machine stays quick."""

    trash_days: float = Field(default=30, ge=0)
    image_lease_seconds: float = Field(default=900, gt=0)
    """How long the queue keeps an image for a person who has gone quiet."""

    @field_validator("data")
    @classmethod
    def _absolute(cls, data: Path) -> Path:
        return data.expanduser().resolve()
