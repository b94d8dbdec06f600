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
        *(sa.Column(name, sa.String(), nullable=False) for name in ("name", "kind", "key")),
        sa.Column("first_image_id", sa.Integer(), nullable=False),
        sa.Column("affine", sa.JSON()),
        sa.Column("notice", sa.String()),
        sa.Column("leased_by", sa.Integer()),
        sa.Column("leased_until", sa.DateTime()),
        sa.Column("leased_image_id", sa.Integer()),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_sequences_project_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["leased_by"], ["users.id"], name="fk_sequences_leased_by", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("id", name="pk_sequences"),
        sqlite_autoincrement=True,
    )
    for columns in (["key"], ["first_image_id"], ["name", "first_image_id"]):
        op.create_index(f"ix_sequences_project_id_{'_'.join(columns)}", "sequences", ["project_id", *columns])
    _partial_index("sequences", "lease", "project_id leased_by", "leased_by IS NOT NULL")

    # Alembic would copy SQLite's whole table to add the foreign key, and lose its counter of ids.
    op.execute(
        "ALTER TABLE images ADD COLUMN sequence_id INTEGER"
        " CONSTRAINT fk_images_sequence_id REFERENCES sequences (id)"
    )
    op.add_column("images", sa.Column("position", sa.Integer()))
    _partial_index("images", "frames", "sequence_id position", "sequence_id IS NOT NULL")
    _partial_index(
        "images",
        "frame_states",
        "sequence_id state position overlay_version mask_count weak_count suggested_count deleted_at",
        "deleted_at IS NULL AND sequence_id IS NOT NULL",
    )
    is_loose = "deleted_at IS NULL AND sequence_id IS NULL"
    _partial_index("images", "loose", "project_id id sequence_id deleted_at", is_loose)
    _partial_index("images", "loose_names", "project_id name id sequence_id deleted_at", is_loose)

    _table_of_images(
        "slices",
        sa.Column("key", sa.String(), nullable=False),
        sa.Column("place", sa.JSON(), nullable=False),
        sa.Column("needs", sa.String()),
    )
    op.create_index("ix_slices_key", "slices", ["key"])
    # The order of a series is only in its files, so the server puts these in their sequences as it starts.
    _table_of_images("unplaced")
    op.execute(
        "INSERT INTO unplaced (image_id)"
        " SELECT id FROM images WHERE frame IS NOT NULL OR media_type = 'application/dicom'"
    )


def _partial_index(table: str, name: str, columns: str, where: str) -> None:
    condition = sa.text(where)
    op.create_index(
        f"ix_{table}_{name}", table, columns.split(), sqlite_where=condition, postgresql_where=condition
    )


def _table_of_images(name: str, *columns: sa.schema.SchemaItem) -> None:
    op.create_table(
        name,
        sa.Column("image_id", sa.Integer(), nullable=False),
        *columns,
        sa.ForeignKeyConstraint(["image_id"], ["images.id"], name=f"fk_{name}_image_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("image_id", name=f"pk_{name}"),
    )
