"""A project's pixel size, for images whose files give none."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("projects", sa.Column("pixel_size", sa.String(), nullable=False, server_default=""))
