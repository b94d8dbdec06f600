"""Sequences: frames know their order."""

import sqlalchemy as sa
from alembic import op

revision = "0008"
down_revision = "0007"


def upgrade() -> None:
    op.create_table(
        "sequences",
        sa.Column("id", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("name", sa.String(), nullable=False),
        sa.Column("kind", sa.String(), nullable=False),
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("affine", sa.JSON()),
        sa.Column("notice", sa.String()),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_sequences_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_sequences"),
        sqlite_autoincrement=True,
    )
    op.create_index("ix_sequences_project_id_key", "sequences", ["project_id", "key"])
    # Alembic would copy SQLite's whole table to add the foreign key, and lose its counter of ids.
    op.execute(
        "ALTER TABLE images ADD COLUMN sequence_id INTEGER"
        " CONSTRAINT fk_images_sequence_id REFERENCES sequences (id)"
    )
    op.add_column("images", sa.Column("position", sa.Integer()))
    is_frame = sa.text("sequence_id IS NOT NULL")
    op.create_index(
        "ix_images_frames",
        "images",
        ["sequence_id", "position"],
        sqlite_where=is_frame,
        postgresql_where=is_frame,
    )
