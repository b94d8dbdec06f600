"""What erasing has still to clear, and an index of reviews for the dashboard."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"


def upgrade() -> None:
    op.create_table(
        "doomed_reports",
        sa.Column("job_id", sa.Integer(), nullable=False),
        sa.Column("cleared", sa.Boolean(), nullable=False),
        sa.ForeignKeyConstraint(["job_id"], ["jobs.id"], name="fk_doomed_reports_job_id", ondelete="CASCADE"),
        sa.PrimaryKeyConstraint("job_id", name="pk_doomed_reports"),
    )
    op.add_column("classes", sa.Column("erased_through", sa.Integer(), nullable=True))
    # Their objects may have stayed in old revisions. They remain out of reach, and are erased once more.
    op.execute("UPDATE classes SET erased = false WHERE erased AND merged_into IS NULL")
    reviews = sa.text("action IN ('accepted', 'fixed', 'sent_back')")
    op.create_index(
        "ix_history_reviews",
        "history",
        ["image_id", "user_id", "action"],
        sqlite_where=reviews,
        postgresql_where=reviews,
    )
