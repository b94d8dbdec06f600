"""Display windows of projects, sequences and model versions, and which images have values to window."""

import sqlalchemy as sa
from alembic import op

revision = "0009"
down_revision = "0008"


def upgrade() -> None:
    op.add_column("projects", sa.Column("window", sa.String()))
    op.add_column("sequences", sa.Column("window", sa.String()))
    op.add_column("sequences", sa.Column("automatic_window", sa.String()))
    op.add_column("model_versions", sa.Column("windows", sa.String(), nullable=False, server_default="{}"))
    op.add_column("images", sa.Column("deep", sa.Boolean(), nullable=False, server_default=sa.false()))
    # Only their originals can tell for sure, and those are read when the values are first asked for.
    op.execute(
        "UPDATE images SET deep = TRUE WHERE view_key LIKE '%/view-%'"
        " AND media_type IN ('image/png', 'image/tiff', 'application/dicom')"
    )
