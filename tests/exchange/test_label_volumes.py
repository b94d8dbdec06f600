"""Label volumes and stacks, in and out."""

import gzip
import io

import nibabel as nib
import numpy as np
import pytest
import SimpleITK as sitk
import tifffile
from pydicom.uid import MRImageStorage
from sqlalchemy import update

from fewmask_server.database import now
from fewmask_server.errors import BadInput, TooLarge
from fewmask_server.exchange.formats.stack_files import Planes, write_nifti
from fewmask_server.exchange.importing.stack_pairing import Target
from fewmask_server.exchange.readers.stacks import volume_pages
from fewmask_server.exchange.stacks import Stack
from fewmask_server.images.tables import Image
from fewmask_server.images.volumes import restacking
from fewmask_server.images.volumes.reading import open_volume
from tests.exchange.desk import block, photo, unpack
from tests.exchange.test_measurements import rows
from tests.support.api import ok
from tests.support.media import PATIENT_ID, dicom
from tests.support.volumes import ORIENTATIONS, TO_LPS, axial, loaded, nifti, nrrd_file, reordered, scan

SCAN, PLACE = scan(), axial(degrees=(9, -14, 20))
LABELS = np.zeros(SCAN.shape, np.uint8)
LABELS[2:6, 1:5, 1:4] = LABELS[9:12, 2:4, 2:5] = 1
LABELS[2:12, 1:3, 1] = 1  # Joins the two above into a U.
LABELS[15:19, 9:14, 0:2] = 1
LABELS[3:8, 8:15, 3:6] = 2
RAS = np.array([[0, -1], [1, -1], [2, 1]])
SIDEWAYS = np.array([[2, 1], [0, -1], [1, -1]])


def frames(desk, sequence):
    found = [entry.image for name, entry in desk.stored().items() if name.startswith(f"{sequence}/")]
    return [image.name for image in sorted(found, key=lambda image: image.position)]


def flat(desk, sequence):
    return np.stack([desk.flat(name).T for name in frames(desk, sequence)], 2)


def tracks(desk, sequence):
    return {(item.class_id, item.track) for name in frames(desk, sequence) for item in desk.objects(name)}


def tiff(voxels):
    tifffile.imwrite(file := io.BytesIO(), voxels.T, photometric="minisblack")
    return file.getvalue()


def by_itk(data, path):
    path.write_bytes(data)
    return sitk.ReadImage(path)


def assert_in_one_place(first, second, tolerance=1e-4):
    assert first.GetSize() == second.GetSize()
    for getter in ("GetSpacing", "GetOrigin", "GetDirection"):
        assert getattr(first, getter)() == pytest.approx(getattr(second, getter)(), abs=tolerance)


@pytest.mark.parametrize(("write", "name"), [(nifti, "a.nii.gz"), (nrrd_file, "a.nrrd")])
def test_labels_in_any_axis_order_come_out_on_a_source_in_any_other(write, name, tmp_path, monkeypatch):
    monkeypatch.setattr(restacking, "SLAB_BYTES", 500)
    random = np.random.default_rng(2)
    for ours, theirs in zip(ORIENTATIONS, random.permutation(ORIENTATIONS), strict=True):
        affine = axial(origin=random.uniform(-300, 300, 3), degrees=random.uniform(-180, 180, 3))
        source = write(*reordered(SCAN, affine, ours))
        stack = Stack.of_file(name, open_volume(io.BytesIO(source)))
        labels = open_volume(io.BytesIO(nifti(*reordered(LABELS, affine, theirs))))
        planes = Planes(stack, io.BytesIO())
        for position, [runs] in volume_pages(labels, Target(stack, {}), exact=False):
            planes.add(position, runs.pixels())
        write_nifti(file := io.BytesIO(), planes, as_labels=True)
        written, (expected, its_affine) = loaded(file.getvalue()), reordered(LABELS, affine, ours)
        assert np.array_equal(written.dataobj, expected)
        assert np.allclose(written.affine, its_affine, atol=1e-4)
        assert_in_one_place(by_itk(file.getvalue(), tmp_path / "b.nii.gz"), by_itk(source, tmp_path / name))


@pytest.mark.parametrize(
    ("voxels", "affine", "cause"),
    [
        (LABELS[..., :5], PLACE, "20 x 16 x 5 voxels, not 20 x 16 x 6"),
        (LABELS, axial((0.5, 0.8, 2.5), degrees=(9, -14, 20)), "0.5 x 0.8 x 2.5 mm, not 0.5 x 0.8 x 3"),
        (LABELS, axial(degrees=(9, -14, 25)), "tilted by [45]"),
        (LABELS, PLACE @ nib.affines.from_matvec(np.eye(3), (0, 0, 1)), "origin is 3 mm away"),
        (LABELS, PLACE @ nib.affines.from_matvec(np.eye(3), (0.5, 0, 0)), "origin is 0.25 mm away"),
        (LABELS, np.eye(4), "1 x 1 x 1 mm"),
    ],
)
def test_labels_that_do_not_fit_are_told_why(voxels, affine, cause):
    target = Target(Stack.of_file("a.nii", open_volume(io.BytesIO(nifti(SCAN, PLACE)))), {})
    with pytest.raises(BadInput, match=cause):
        target.placed(open_volume(io.BytesIO(nifti(voxels, affine))))


@pytest.mark.parametrize(
    ("image", "labels"),
    [
        ("images/{}.nii.gz", "masks/{}.nii.gz"),
        ("imagesTr/{}_0000.nii.gz", "labelsTr/{}.nii.gz"),
        ("{}.nii.gz", "{}_gt.nii.gz"),
        ("{}/imaging.nii.gz", "{}/segmentation.nii.gz"),
        ("{}/ct.nii.gz", "{}/reader/organs.nii.gz"),
        ("volume-{}.nii", "segmentation-{}.nii"),
    ],
)
def test_usual_layouts_pair_and_no_label_volume_becomes_an_image(desk, image, labels):
    cases = {"case_01": LABELS, "case_02": LABELS[::-1].copy()}
    cases["case_02"][0] = 3
    files = {"dataset.json": {"labels": {"background": 0, "liver": 1, "spleen": 2.0, "ignore": 3}}}
    for seed, (case, voxels) in enumerate(cases.items()):
        files[image.format(case)] = nifti(*reordered(scan(seed=seed), PLACE, RAS))
        files[labels.format(case)] = nifti(*reordered(voxels.astype(np.float32), PLACE, SIDEWAYS))
    assert desk.bring_all(files)["images_added"] == 12
    assert desk.classes() == {1: "liver", 2: "spleen"}
    for case, voxels in cases.items():
        assert np.array_equal(flat(desk, image.format(case)), voxels % 3)
    assert desk.stored()[frames(desk, image.format("case_02"))[0]].ignore


def test_labels_come_later_with_a_track_for_each_structure_and_bad_ones_leave_nothing(desk):
    good = nifti(LABELS, PLACE, zipped=False)
    desk.bring_all(
        {"a.nrrd": nrrd_file(SCAN, PLACE), "b.nii.gz": nifti(*reordered(scan(seed=1), PLACE, RAS))}
    )
    bad = {"a_seg.nii": good[:-9], "b_seg.nii": nifti(LABELS, axial()), "c.nii": good}
    report = desk.bring(bad | {"photo.jpg": photo()})
    assert "cut short" in report["left_out"]["a_seg.nii"] and "tilted" in report["left_out"]["b_seg.nii"]
    assert "No image has this file's name" in report["left_out"]["c.nii"]
    assert (report["images_added"], report["images_labelled"]) == (1, 0)

    staged = desk.stage({}, {"a.nii": good, "b.tif": tiff(reordered(LABELS, PLACE, RAS)[0])})
    job = desk.finish(desk.admin.post(f"{staged}/plans", json={}))
    plan = ok(desk.admin.get(f"{staged}/plans/{job['id']}"))
    assert plan["images_labelled"] == 12 and plan["previews"] and not plan["left_out"]
    desk.finish(desk.admin.post(f"{staged}/start", json={}))
    for name in "a.nrrd", "b.nii.gz":
        assert np.array_equal(flat(desk, name), LABELS)
        assert sorted(class_id for class_id, _ in tracks(desk, name)) == [1, 1, 2]
    assert desk.bring_all({}, {"a.nii": good})["labels_present"] == 6


def test_a_slicer_segmentation_gives_its_names_layers_and_cropped_extent(desk):
    layers = np.stack([LABELS, LABELS == 2])[:, 2:19, 1:15, 1:]
    layers[1, 1:3, 7:9] = 0
    shifted = PLACE @ nib.affines.from_matvec(np.eye(3), (2, 1, 1))
    header = {"kinds": ["list", "domain", "domain", "domain"]}
    for number, (name, layer, value) in enumerate([("liver", 0, 1), ("spleen", 0, 2), ("LESION", 1, 1)]):
        header |= {f"Segment{number}_Name": name, f"Segment{number}_Layer": layer}
        header[f"Segment{number}_LabelValue"] = value
    segmentation = nrrd_file(layers, shifted, **header).replace(b"LESION", "lésion".encode())
    desk.bring_all({"CT 3.nrrd": nrrd_file(SCAN, PLACE), "Segmentation.seg.nrrd": segmentation})
    assert desk.classes() == {1: "liver", 2: "spleen", 3: "lésion"}
    expected = np.pad(np.where(layers[1], 3, layers[0]), [(2, 1), (1, 1), (1, 0)])
    assert np.array_equal(flat(desk, "CT 3.nrrd"), expected)
    assert all(entry.image.complete for entry in desk.stored().values())


def test_a_tiny_segmentation_with_countless_layers_is_refused():
    header = {"kinds": ["list", "domain", "domain", "domain"], "Segment0_Name": "liver"}
    labels = open_volume(io.BytesIO(nrrd_file(np.ones((257, 1, 1, 1), np.uint8), PLACE, **header)))
    target = Target(Stack.of_file("a.nii", open_volume(io.BytesIO(nifti(SCAN, PLACE)))), {})
    with pytest.raises(TooLarge, match="256 layers"):
        next(volume_pages(labels, target, exact=True))


def test_organs_are_classes_however_many_and_a_stacks_numbers_are_tracks(desk):
    organs, cells = np.zeros(SCAN.shape, np.uint8), np.zeros(SCAN.shape, np.uint16)
    for number in range(9):
        organs[2 * number : 2 * number + 2, 2:6, number // 2 :] = number + 1
        cells[2 * number : 2 * number + 2, 2:6, number % 4 : number % 4 + 3] = number + 1
    files = {f"images/{n}.nii.gz": nifti(scan(seed=n), PLACE) for n in (1, 2)}
    desk.bring_all(files, {"1.nii.gz": nifti(organs, PLACE), "2.nii.gz": nifti(organs * (organs < 9), PLACE)})
    assert len(desk.classes()) == 9
    desk = desk.another()
    desk.bring_all({"s.tif": tiff(SCAN), "s_masks.tif": tiff(cells)})
    assert len(desk.classes()) == 1 and len(tracks(desk, "s.tif")) == 9
    assert np.array_equal(
        tifffile.imread(io.BytesIO(desk.export("instance-stacks")["s.tif"])).T > 0, cells > 0
    )
    [row] = rows(desk.export("measurements")["volumes.csv"])
    assert (row["tracks"], row["voxels"], row["volume_ml"]) == ("9", str(np.count_nonzero(cells)), "")


def test_exports_lie_on_their_source_whatever_is_unfinished_and_come_back_as_they_were(desk):
    desk, (voxels, affine) = desk.another(["liver", "spleen"]), reordered(SCAN, PLACE, SIDEWAYS)
    text = {"descrip": b"Private", "aux_file": b"Private", "db_name": b"Private", "intent_name": b"Private"}
    source = nifti(voxels[..., None], affine, qform_code=1, qoffset_x=5, scl_slope=2, **text)
    desk.bring_all({"site/a.nii.gz": source, "b.jpg": photo()})
    desk.label("b.jpg", [{"mask": block(0, 0, 9, 9)}])
    assert (
        "part of a volume"
        in desk.finish(desk.admin.post(f"{desk.path}/exports", json={"format": "nifti"}))["error"]
    )
    names, shown = frames(desk, "site/a.nii.gz"), np.zeros_like(LABELS)
    for position, state in enumerate(["confirmed", "confirmed", "suggested", None, None, "confirmed"]):
        if state:
            objects = [
                {"mask": block(2, position, 6, 9, (20, 16)), "state": state, "track": "t", "class_id": 2},
                {"mask": block(9, 1, 12, 3, (20, 16)), "state": state},
            ]
            desk.label(names[position], objects[:: (-1) ** position], complete=position == 0)
            shown[..., position] = desk.flat(names[position]).T
    with desk.api.context.database.write() as session:
        session.execute(
            update(Image).filter_by(project_id=desk.project.id, position=5).values(deleted_at=now())
        )
    shown[..., 5] = 0
    confirmed = shown * (np.arange(6) < 2)

    def as_filed(labels):
        return reordered(labels[..., ::-1], PLACE, SIDEWAYS)[0]

    files = desk.export("nifti", split=True)
    written, original = loaded(files["site/a.nii.gz"]), loaded(source)
    assert (
        np.array_equal(written.dataobj, as_filed(confirmed)[..., None])
        and written.get_data_dtype() == np.uint8
    )
    assert np.array_equal(written.get_sform(), original.get_sform())
    assert np.array_equal(written.get_qform(), original.get_qform())
    assert b"Private" not in gzip.decompress(files["site/a.nii.gz"])
    assert files["train.txt"] + files["val.txt"] == b"site/a.nii.gz\n"
    told = " ".join(desk.exported["changes"])
    assert "5 of the files' 6 frames are unfinished" in told and "1 image: It is no part of a volume" in told
    chosen = loaded(desk.export("nifti", filter={"state": "complete"})["site/a.nii.gz"])
    assert np.array_equal(chosen.dataobj[..., 0], as_filed(shown * (np.arange(6) < 1)))

    with tifffile.TiffFile(io.BytesIO(desk.export("class-stacks")["site/a.tif"])) as file:
        assert np.array_equal(file.asarray().T, as_filed(confirmed))
        assert file.imagej_metadata["spacing"] == pytest.approx(original.header.get_zooms()[2])
    files = desk.export("instance-stacks", suggestions=True)
    numbered = tifffile.imread(io.BytesIO(files["site/a.tif"])).T
    assert np.array_equal(numbered == 1, as_filed(shown) == 2) and numbered.max() == 4
    assert [(row["track"], row["class"]) for row in rows(files["classes.csv"])][:2] == [
        ("t", "spleen"),
        ("", "liver"),
    ]

    for format in "nifti", "instance-stacks":
        files, other = desk.export(format, suggestions=True, images=True), desk.another()
        if format == "nifti":
            assert np.array_equal(
                np.squeeze(loaded(files["images/site/a.nii.gz"]).dataobj),
                2 * voxels * as_filed(np.ones_like(shown) * (np.arange(6) < 5)),
            )
        else:
            files = desk.export(format, suggestions=True) | {"site/a.nii.gz": source}
        other.bring_all(files)
        assert np.array_equal(flat(other, "site/a.nii.gz"), shown)
        entries = [other.stored()[name] for name in frames(other, "site/a.nii.gz")]
        assert [entry.image.complete for entry in entries] == [True] + [False] * 5
        assert [{item.state for item in entry.objects} for entry in entries[1:4]] == [
            {"confirmed"},
            {"suggested"},
            set(),
        ]
    assert (2, "t") in tracks(other, "site/a.nii.gz")


def test_volumes_are_in_millilitres_and_areas_count_oblong_pixels(desk):
    desk.bring_all(
        {"a.nii.gz": nifti(*reordered(SCAN, PLACE, SIDEWAYS)), "a_gt.nii.gz": nifti(LABELS, PLACE)}
    )
    files, voxel = desk.export("measurements"), 0.5 * 0.8 * 3 / 1000
    found = [
        (float(row["volume_ml"]), row["tracks"], row["complete_slices"]) for row in rows(files["volumes.csv"])
    ]
    assert found == [(pytest.approx((n == LABELS).sum() * voxel, 1e-5), f"{3 - n}", "6") for n in (1, 2)]
    sizes = sorted((int(row["voxels"]), int(row["slices"])) for row in rows(files["tracks.csv"]))
    assert sizes == [(40, 2), (78, 4), (105, 3)]
    spleen = next(row for row in rows(files["objects.csv"]) if row["class"] == "class 2")
    assert (float(spleen["real_area"]), spleen["unit"]) == (pytest.approx(35 * 0.5 * 0.8, 1e-5), "mm")


def test_a_stack_that_states_its_z_spacing_has_millilitres_and_keeps_it_unless_it_has_time_points(desk):
    imagej = {"imagej": True, "resolution": (2, 2), "metadata": {"spacing": 3, "unit": "um"}}
    ome = {"ome": True, "metadata": {"PhysicalSizeX": 0.5, "PhysicalSizeY": 0.5, "PhysicalSizeZ": 3}}
    files = {}
    for name, described in ("imagej", imagej), ("ome", ome):
        for axes, voxels in ("ZYX", SCAN.T), ("TZYX", SCAN.T.reshape(3, 2, 16, 20)):
            options = described | {"metadata": described["metadata"] | {"axes": axes}}
            tifffile.imwrite(file := io.BytesIO(), voxels, photometric="minisblack", **options)
            files |= {f"{name}{axes}.tif": file.getvalue(), f"{name}{axes}_masks.tif": tiff(LABELS // 2)}
    desk.bring_all(files)
    found = {row["sequence"]: row["volume_ml"] for row in rows(desk.export("measurements")["volumes.csv"])}
    stacks = desk.export("class-stacks")
    for name in "imagej", "ome":
        assert float(found[f"{name}ZYX.tif"]) * 1e12 == pytest.approx(105 * 0.5 * 0.5 * 3)
        assert found[f"{name}TZYX.tif"] == ""
        with tifffile.TiffFile(io.BytesIO(stacks[f"{name}ZYX.tif"])) as file:
            assert (file.imagej_metadata["spacing"], file.pages[0].resolution) == (0.003, (2000, 2000))


def series(folder, voxels, affine, uid):
    """A file for each k, under names that say nothing of their order."""
    lps, sides = TO_LPS @ affine, nib.affines.voxel_sizes(affine)
    return {
        f"{folder}/IM{uid}{7 * k % 11}": dicom(
            np.ascontiguousarray(voxels[..., k].T),
            SOPClassUID=MRImageStorage,
            SeriesInstanceUID=f"1.2.{uid}",
            ImagePositionPatient=np.round(lps[:3, 3] + k * lps[:3, 2], 3).tolist(),
            ImageOrientationPatient=np.round((lps[:3, :2] / sides[:2]).T.ravel(), 6).tolist(),
            PixelSpacing=np.round(sides[1::-1], 6).tolist(),
        )
        for k in range(voxels.shape[2])
    }


def test_labels_lie_on_an_oblique_dicom_series_however_its_pixels_are_stored(desk, tmp_path):
    turns = [each for each in ORIENTATIONS if each[2].tolist() == [2, 1]]
    files = {}
    for number, turn in enumerate(turns, 1):
        files |= series(f"dicom/p{number}", *reordered(SCAN, PLACE, turn), number)
        files[f"labels/p{number}.nii.gz"] = nifti(*reordered(LABELS, PLACE, ORIENTATIONS[5 * number]))
    later = files.pop("labels/p8.nii.gz")
    unpack(files, tmp_path)
    desk.bring_all(files | series("dicom/p1", scan((9, 9, 7)), axial(), 9))
    desk.bring_all({}, {"checked (8).nii.gz": later})
    written = desk.export("nifti")
    assert not any(PATIENT_ID.encode() in gzip.decompress(written[name]) for name in written if "nii" in name)
    for number in range(1, 9):
        source = sitk.ReadImage(
            sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(tmp_path / f"dicom/p{number}"))
        )
        [name] = [name for name in written if name.startswith(f"dicom/p{number}")]
        ours = by_itk(written[name], tmp_path / "ours.nii.gz")
        assert_in_one_place(ours, source, 2e-3)
        marked = sitk.GetArrayFromImage(source)[sitk.GetArrayFromImage(ours) == 1]
        assert sorted(marked) == sorted(SCAN[LABELS == 1])


def test_a_mask_of_any_name_goes_to_the_scan_under_it_and_a_shifting_wall_is_one_track(desk):
    wall = np.zeros(SCAN.shape, np.uint8)
    for k in range(3):
        wall[k : 12 - k, k : 12 - k, k], wall[k + 1 : 11 - k, k + 1 : 11 - k, k] = 255, 0
    files = {
        "ct.nii.gz": nifti(SCAN, PLACE),
        "mr.nii.gz": nifti(SCAN, axial()),
        "wall.nii": nifti(wall, PLACE),
    }
    assert "the one that they lie on: 1" in " ".join(desk.bring_all(files)["notes"])
    assert np.array_equal(flat(desk, "ct.nii.gz"), wall > 0) and len(tracks(desk, "ct.nii.gz")) == 1
    assert desk.another().bring_all({"phantom.nii": files["wall.nii"]})["images_added"] == 6


def test_a_stack_follows_a_series_stored_pixels_and_a_tilted_gantry_is_kept(desk, tmp_path):
    sheared, turn = axial(), np.array([[1, 1], [0, -1], [2, 1]])
    sheared[1, 2] = 0.6
    voxels, affine = reordered(SCAN, sheared, turn)
    unpack(files := series("p", voxels, affine, 1), tmp_path)
    desk.bring_all(files | {"p_seg.tif": tiff(reordered(LABELS, sheared, turn)[0])})
    assert np.array_equal(flat(desk, "p"), LABELS)
    written = desk.export("nifti")["p.nii.gz"]
    assert np.allclose(loaded(written).affine, affine, atol=1e-3)
    source = sitk.ReadImage(sitk.ImageSeriesReader.GetGDCMSeriesFileNames(str(tmp_path / "p")))
    assert_in_one_place(by_itk(written, tmp_path / "ours.nii.gz"), source)
