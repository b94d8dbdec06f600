"""Apart from the tables, so that clients can import it without SQLAlchemy."""

from enum import StrEnum


class Role(StrEnum):
    """What a member may do in a project. Each role includes those before it."""

    ANNOTATOR = "annotator"
    REVIEWER = "reviewer"
    ADMIN = "admin"

    def covers(self, other: "Role") -> bool:
        ranks = list(Role)
        return ranks.index(self) >= ranks.index(other)
