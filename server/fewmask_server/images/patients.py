"""Which DICOM files show one patient, and so stay on one side of the held-out split."""

import hashlib
import re
from collections.abc import Collection

# What anonymisers write for everybody: a word, zeros, or both.
_PLACEHOLDER = re.compile(
    r"(anon[a-z]*|de\W?id[a-z]*|unknown|none|null|n\W?a|no\W?id|removed|redacted|patient|test|id|[x0\W_])*+",
    re.IGNORECASE,
)
_MOST_STUDIES = 9


def patient_group(patient_id: str, study_id: str) -> str | None:
    """Where the id names nobody, the study stands in for it, since a study is of one patient.

    Record numbers are few enough to be found from a whole hash by trying them all. Sixteen bits are shared
    by many, and two patients in one group do the split no harm.
    """
    key = study_id if _PLACEHOLDER.fullmatch(patient_id) else patient_id
    return f"patients-{hashlib.sha256(key.encode()).hexdigest()[:4]}" if key else None


def share_one_id(groups: Collection[tuple[str | None, str]]) -> bool:
    """Whether a set's (patient, study) groups show one id that was given to everybody."""
    return len({patient for patient, _ in groups}) == 1 and len(set(groups)) > _MOST_STUDIES
