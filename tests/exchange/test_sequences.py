"""Imports that make sequences."""

import nibabel
import numpy as np
import tifffile

from fewmask_server.images import dicom_series
from tests.exchange.desk import binary, block, photo
from tests.support.api import ok
from tests.support.media import dicom_slice, enhanced_dicom, video


def sequences(desk):
    """The names of each one's frames, in order."""
    found, names = {}, {entry.image.id: name for name, entry in desk.stored().items()}
    for card in ok(desk.admin.get(f"{desk.path}/cards"))["items"]:
        if card["sequence"]:
            its = ok(desk.admin.get(f"/api/sequences/{card['sequence']['id']}"))
            found[its["name"]] = [names[id_].rpartition("/")[2] for id_ in its["frames"]["image_ids"]]
    return found


def test_folders_become_sequences_in_natural_order_as_planned(desk, tmp_path):
    files = {f"run/f{number}.jpg": photo(number) for number in (10, 2, 1)}
    desk.bring_all({"run/f2.jpg": files["run/f2.jpg"]})
    files |= {"run/cover.jpg": photo(size=(50, 50)), "a.mp4": video(tmp_path / "a.mp4", 3)}
    files |= {
        f"ct/{uid}-{z}.dcm": dicom_slice((0, 0, -z), SeriesInstanceUID=uid) for uid in "12" for z in (1, 2)
    }
    staged = desk.stage(files)
    job = desk.finish(desk.admin.post(f"{staged}/plans", json={"sequences": True}))
    plan = ok(desk.admin.get(f"{staged}/plans/{job['id']}"))
    report = desk.finish(desk.admin.post(f"{staged}/start", json={"sequences": True}))["result"]

    assert plan["sequences"] == report["sequences"] and "no other in their folder" in str(report["notes"])
    desk.bring_all({"run/f3.jpg": photo(3)}, sequences=True)
    assert sequences(desk) == {
        "run": ["f1.jpg", "f2.jpg", "f3.jpg", "f10.jpg"],
        "a.mp4": ["000000.jpg", "000001.jpg", "000002.jpg"],
        "ct": ["1-2.dcm", "1-1.dcm"],
        "ct (2)": ["2-2.dcm", "2-1.dcm"],
    }
    assert "--frame-step 1" in str(desk.another().bring_all({"a.mp4": files["a.mp4"]})["notes"])


def test_a_folder_is_on_one_side_and_undoing_keeps_it_whole(desk):
    files = {f"{clip}/{n}.jpg": photo(n + 20 * (clip == "b")) for clip in "ab" for n in range(20)}
    job = desk.attempt(files, {"a/0.png": binary(block(5, 5, 20, 20))}, sequences=True)
    assert len({(name[0], entry.image.held_out) for name, entry in desk.stored().items()}) == 2
    desk.label("a/7.jpg", [])

    undone = ok(desk.admin.post(f"{desk.path}/imports/{job['params']['id']}/undo"))
    assert (undone["images_kept"], undone["images_removed"]) == (20, 20)
    assert list(sequences(desk)) == ["a"] and desk.objects("a/0.jpg")


def test_masks_of_a_prone_scan_are_turned_with_it_and_survive_an_export(desk):
    stored = block(1, 1, 5, 3, (12, 8))
    for cosines, turn in (((-1, 0, 0, 0, -1, 0), np.flip), ((0, 1, 0, 1, 0, 0), np.transpose)):
        here, there = desk.another(), desk.another()
        scan = {
            f"ct/{z}.dcm": dicom_slice((0, 0, z), cosines, pixels=stored.astype(np.int16) * 900)
            for z in (0, 1)
        }
        here.bring_all(scan, {"ct/0.png": binary(stored)})
        assert np.array_equal(here.flat("ct/0.dcm") > 0, turn(stored))
        assert ",900" in here.export("measurements")["objects.csv"].decode()

        there.bring_all(scan, here.export("masks"))
        assert np.array_equal(there.flat("ct/0.dcm") > 0, turn(stored))

        for format, name in ("masks", "ct/0.png"), ("instances", "ct/0.tif"):
            (alone := desk.another()).bring_all(scan, {name: here.export(format)[name]})
            assert np.array_equal(alone.flat("ct/0.dcm") > 0, turn(stored))

        # A label volume that comes with the series is placed by its header.
        affine = np.diag([-0.5, -0.8, 1, 1]) if turn is np.transpose else np.diag([0.5, 0.8, 1, 1])
        affine[:2] = affine[1::-1].copy() if turn is np.transpose else affine[:2]
        volume = nibabel.Nifti1Image(np.dstack([stored.T, stored.T * 0]).astype(np.uint8), affine)
        (third := desk.another()).bring_all(scan, {"ct.nii": volume.to_bytes()})
        assert np.array_equal(third.flat("ct/0.dcm") > 0, turn(stored)) and not third.objects("ct/1.dcm")


def test_labels_that_come_again_with_a_scan_from_before_turning_lie_on_its_views(desk, monkeypatch):
    stored = block(1, 1, 5, 3, (12, 8))
    scan = {
        f"ct/{z}.dcm": dicom_slice((0, 0, z), (-1, 0, 0, 0, -1, 0), pixels=stored.astype(np.int16) * 900)
        for z in (0, 1)
    }
    voxels = np.dstack([stored.T, stored.T * 0]).astype(np.uint8)
    volume = nibabel.Nifti1Image(voxels, np.diag([0.5, 0.8, 1, 1])).to_bytes()
    for labels in {"ct/0.png": binary(stored)}, {"ct.nii": volume}:
        with monkeypatch.context() as earlier:
            earlier.setattr(dicom_series, "_SHOWN_AS_STORED", {"CT"})
            (old := desk.another()).bring_all(scan)
        assert old.stored()["ct/0.dcm"].image.orientation == 1
        old.bring_all(scan, labels)
        assert np.array_equal(old.flat("ct/0.dcm") > 0, stored)


def test_a_mask_stack_follows_the_frames_of_its_dicom_file(desk, tmp_path):
    pages = np.zeros((3, 8, 12), np.uint8)
    pages[0, 2:5, 2:5] = 255
    tifffile.imwrite(tmp_path / "scan.tif", pages, photometric="minisblack")
    desk.bring_all(
        {"scan.dcm": enhanced_dicom([0, 6, 3])}, {"scan.tif": (tmp_path / "scan.tif").read_bytes()}
    )
    assert sequences(desk) == {"scan.dcm": ["000001.png", "000002.png", "000000.png"]}
    assert [name for name, entry in desk.stored().items() if entry.objects] == ["scan.dcm/000000.png"]
