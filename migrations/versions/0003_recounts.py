"""Recounts that are under way, after a class was deleted or restored."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.create_table(
        "recounts",
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("class_id", sa.Integer(), nullable=False),
        sa.Column("done_through", sa.Integer(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_recounts_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project_id", "class_id", name="pk_recounts"),
    )
