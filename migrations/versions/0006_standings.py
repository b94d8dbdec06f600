"""An image's credit and review, set aside so that undoing a change brings them back."""

import sqlalchemy as sa
from alembic import op

revision = "0006"
down_revision = "0005"


def upgrade() -> None:
    op.create_table(
        "standings",
        sa.Column("image_id", sa.Integer(), nullable=False),
        sa.Column("regained_by", sa.String(), nullable=False),
        sa.Column("state", sa.String(), nullable=False),
        sa.Column("complete", sa.Boolean(), nullable=False),
        sa.Column("labelled_by", sa.Integer()),
        sa.Column("labelled_at", sa.DateTime()),
        sa.Column("assignee_id", sa.Integer()),
        sa.Column("dispute", sa.Double()),
        sa.Column("review_comment", sa.String()),
        sa.ForeignKeyConstraint(
            ["image_id"], ["images.id"], name="fk_standings_image_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["labelled_by"], ["users.id"], name="fk_standings_labelled_by", ondelete="SET NULL"
        ),
        sa.ForeignKeyConstraint(
            ["assignee_id"], ["users.id"], name="fk_standings_assignee_id", ondelete="SET NULL"
        ),
        sa.PrimaryKeyConstraint("image_id", "regained_by", name="pk_standings"),
    )
