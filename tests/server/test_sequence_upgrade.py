"""Frames that were stored before there were sequences join theirs, also from a backup of that time."""

import hashlib
import zlib
from contextlib import closing

import pytest
from sqlalchemy import select

from fewmask_server.annotations.tables import Labels
from fewmask_server.context import Context
from fewmask_server.database.migrate import migrate
from fewmask_server.images import files
from fewmask_server.operations.backups.backup import back_up
from fewmask_server.operations.backups.restore import restore
from fewmask_server.sequences.tables import Sequence, Unplaced
from fewmask_server.sequences.upgrading import place_stored_frames
from tests.support.api import ok, running_api
from tests.support.first_revision import FIRST_PROJECT, add_first_image
from tests.support.media import dicom_slice

LABELS = zlib.compress(b'{"format":1,"objects":[{"id":"a","class_id":1,"box":[1.0,2.0,3.0,4.0]}]}')
PRONE = (-1, 0, 0, 0, -1, 0)


def fill(context):
    def add(name, data, media_type, **columns):
        sha256 = hashlib.sha256(data).hexdigest()
        context.storage.put(key := files.original_key(sha256), data)
        kinds = {"media_type": media_type, "view_type": "image/jpeg", "view_key": key}
        add_first_image(session, name=name, sha256=sha256, **kinds, **columns)

    migrate(context.database, "0003")
    with context.database.write() as session:
        session.execute(FIRST_PROJECT)
        for frame in (0, 60, 30):
            add(f"a.mp4/{frame:06}.jpg", b"video", "video/mp4", frame=frame)
        add("a.mp4/000090.jpg", b"video", "video/mp4", frame=90, deleted_at="2999-01-01 00:00:00.000000")
        for number in (1, 10, 2):
            add(
                f"ct/IM{number}", dicom_slice((0, 0, {1: 0, 2: 3, 10: 6}[number]), PRONE), "application/dicom"
            )
        add("damaged.dcm", b"?", "application/dicom")
        add("photo.jpg", b"photo", "image/jpeg")
        session.add(Labels(image_id=6, document=LABELS))


@pytest.mark.parametrize("through_backup", [False, True])
def test_stored_frames_join_their_sequences(settings, new_settings, database_kind, tmp_path, through_backup):
    with closing(Context.open(settings)) as context:
        fill(context)
        if through_backup:
            back_up(context, tmp_path / "backup", lambda *_: None)
            with closing(Context.open(settings := new_settings(database_kind))) as target:
                restore(target, tmp_path / "backup", lambda *_: None)

    with running_api(settings) as api:
        cards = ok(api.admin.get("/api/projects/1/cards"))["items"]
        assert [(card["sequence"] or card["image"])["name"] for card in cards] == [
            "a.mp4",
            "ct",
            "damaged.dcm",
            "photo.jpg",
        ]
        ok(api.admin.post("/api/projects/1/trash/restore", json={"everything": True}))
        place_stored_frames(api.context)
        clip, scan = (ok(api.admin.get(f"/api/sequences/{card['sequence']['id']}")) for card in cards[:2])
        assert (clip["kind"], clip["frames"]["image_ids"]) == ("video", [1, 3, 2, 4])
        assert (scan["spacing"], scan["frames"]["image_ids"]) == ([0.5, 0.8, 3], [5, 7, 6])
        with api.context.database.read() as session:
            assert session.get(Labels, 6).document == LABELS and not session.scalars(select(Unplaced)).all()
            assert session.get(Sequence, scan["id"]).affine[0][0] == 0.5, "The stored views are not turned."
