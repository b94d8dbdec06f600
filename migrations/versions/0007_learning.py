"""Learning with no button: its switch, its versions, and the record of its offers."""

import sqlalchemy as sa
from alembic import op

revision = "0007"
down_revision = "0006"


def upgrade() -> None:
    learning = op.create_table(
        "learning",
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("enabled", sa.Boolean(), nullable=False),
        sa.Column("due", sa.Boolean(), nullable=False),
        sa.Column("changed", sa.Boolean(), nullable=False),
        sa.Column("threshold", sa.Double()),
        sa.Column("chosen_slots", sa.JSON(), nullable=False),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_learning_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("project_id", name="pk_learning"),
    )
    # A project that is there already keeps the models that it has, until somebody switches learning on.
    off = {"enabled": False, "due": False, "changed": False, "chosen_slots": []}
    projects = op.get_bind().scalars(sa.text("SELECT id FROM projects"))
    op.bulk_insert(learning, [{"project_id": project_id, **off} for project_id in projects])

    op.create_table(
        "offer_records",
        sa.Column("image_id", sa.Integer(), nullable=False),
        sa.Column("project_id", sa.Integer(), nullable=False),
        sa.Column("finds", sa.JSON()),
        sa.Column("finished_at", sa.DateTime()),
        sa.Column("outcomes", sa.JSON()),
        *(
            sa.Column(name, sa.Integer())
            for name in ("objects", "actions", "kept_offers", "dismissed_offers")
        ),
        sa.ForeignKeyConstraint(
            ["image_id"], ["images.id"], name="fk_offer_records_image_id", ondelete="CASCADE"
        ),
        sa.ForeignKeyConstraint(
            ["project_id"], ["projects.id"], name="fk_offer_records_project_id", ondelete="CASCADE"
        ),
        sa.PrimaryKeyConstraint("image_id", name="pk_offer_records"),
    )
    op.create_index("ix_offer_records_project_id_finished_at", "offer_records", ["project_id", "finished_at"])

    with op.batch_alter_table("model_versions") as versions:
        for name in ("learnt", "pinned"):
            versions.add_column(sa.Column(name, sa.Boolean(), nullable=False, server_default=sa.false()))
        versions.drop_constraint("uq_model_versions_project_id_number", type_="unique")
        versions.create_unique_constraint(
            "uq_model_versions_project_id_learnt_number", ["project_id", "learnt", "number"]
        )
