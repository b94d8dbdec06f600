"""Reading NIfTI and NRRD."""

import gzip
import tracemalloc

import nibabel as nib
import numpy as np
import pytest
from nibabel.affines import apply_affine

from fewmask_server.errors import BadInput, TooLarge
from fewmask_server.images.decoding import decode_frames
from fewmask_server.images.volumes import restacking
from tests.support.api import ok
from tests.support.volumes import ORIENTATIONS, axial, nifti, nrrd_file, reordered, scan

LIMIT = 10**6


def read(data):
    """The values as [column, row, position], and the affine."""
    frames = list(decode_frames(data, LIMIT))
    assert all(frame.picture.size == frame.values.shape[1::-1] for frame in frames)
    affine = frames[0].sequence.affine
    return np.stack([frame.raw().values.swapaxes(0, 1) for frame in frames], 2), affine and np.array(affine)


@pytest.mark.parametrize("write", [nifti, nrrd_file])
def test_every_axis_order_shows_the_same_slices_in_their_places(write, monkeypatch):
    monkeypatch.setattr(restacking, "SLAB_BYTES", 700)
    voxels, random = scan(), np.random.default_rng(1)
    for orientation in ORIENTATIONS:
        affine = axial(degrees=random.uniform(-20, 20, 3))
        values, found = read(write(*reordered(voxels, affine, orientation)))
        step = int(orientation[2, 1])  # Slices keep the file's order.
        assert np.array_equal(values[..., ::step], voxels)
        places = apply_affine(found, [(0, 0, 0), (19, 15, 5)])
        assert np.allclose(
            places, apply_affine(affine, [(0, 0, 5 * (step < 0)), (19, 15, 5 * (step > 0))]), atol=1e-3
        )


@pytest.mark.parametrize(
    ("shape", "spacing", "fields", "shown"),
    [
        ((6, 7, 8), (4, 1, 1), {}, "PIR"),
        ((6, 7, 8), (1, 4, 1), {}, "LIA"),
        ((6, 7, 8), (1, 1, 1), {}, "LPS"),
        ((6, 7, 8), (1, 1, 1), {"dim_info": 1 << 4}, "PIR"),
        ((8, 8, 9), (0.7, 0.7, 0.5), {}, "LPS"),
        ((9, 8, 8), (0.5, 0.7, 0.7), {}, "PIR"),
        ((6, 1, 8), (1, 1, 5), {}, "LIA"),
    ],
)
def test_slices_are_those_of_the_acquisition_and_upright(shape, spacing, fields, shown):
    _, affine = read(nifti(scan(shape), np.diag([*spacing, 1]), **fields))
    assert "".join(nib.aff2axcodes(affine)) == shown


def test_files_as_programs_write_them_give_one_volume():
    voxels, affine = scan(), axial(degrees=(5, -8, 12))
    qform = nib.Nifti1Header()
    qform.set_qform(affine)
    quaternion = {name: qform[name] for name in qform if name.startswith(("quatern", "qoffset", "pixdim"))}
    in_metres = np.diag([1e-3, 1e-3, 1e-3, 1]) @ affine
    extended = nib.Nifti1Image(voxels, affine)
    extended.header.extensions.append(nib.nifti1.Nifti1Extension("comment", b"a note" * 99))
    ras = {"space": "RAS", "space directions": affine[:3, :3].T, "space origin": affine[:3, 3]}
    files = [
        nifti(voxels, affine, zipped=False),
        nifti(voxels, affine, endianness=">"),
        nifti(voxels, affine, kind=nib.Nifti2Image, zipped=False),
        nifti(voxels, affine, kind=nib.Nifti2Image, endianness=">"),
        nifti(voxels[..., None], affine),
        nifti((voxels + 1024).astype(np.uint16) * 2, affine, scl_slope=0.5, scl_inter=-1024),
        nifti(voxels.astype(np.float64), affine, scl_slope=0, scl_inter=7),
        nifti(voxels, np.eye(4), sform_code=0, qform_code=1, **quaternion),
        nifti(voxels, affine, qform_code=1, qoffset_x=99),
        nifti(voxels, in_metres, xyzt_units=1 + 8),
        extended.to_bytes(),
        *(nrrd_file(voxels, affine, encoding=encoding) for encoding in ("raw", "bzip2", "ascii")),
        nrrd_file(voxels.astype(">i2"), **ras),
        nrrd_file(voxels, in_metres, **{"space units": ["m"] * 3}),
        nrrd_file(voxels[None], affine, kinds=["list", "domain", "domain", "domain"]),
        nrrd_file(voxels, affine, encoding="raw").replace(b"\n\n", b"\nbyte skip: -1\n\npadding", 1),
    ]
    for number, data in enumerate(files):
        values, found = read(data)
        assert np.array_equal(values, voxels), number
        assert np.allclose(found, affine, atol=1e-3), number
    assert next(decode_frames(files[0], LIMIT)).pixel_size == pytest.approx((0.5, 0.8, "mm"))


def test_colours_single_slices_and_files_with_no_geometry():
    colours = np.random.default_rng(0).integers(0, 256, (5, 4, 2, 3), np.uint8)
    packed = colours.view([(name, "u1") for name in "RGB"])[..., 0]
    kinds = ["RGB-color", "domain", "domain", "domain"]
    for data in nifti(packed, axial()), nrrd_file(np.moveaxis(colours, 3, 0), axial(), kinds=kinds):
        assert np.array_equal(list(decode_frames(data, LIMIT))[1].picture, colours[:, :, 1].swapaxes(0, 1))
    flat = scan((5, 4))
    for data in nifti(flat, axial()), nifti(flat, None), nrrd_file(flat, spacings=[2, 2]), nrrd_file(flat):
        assert np.array_equal(read(data)[0][..., 0], flat)
    assert read(nrrd_file(scan()))[1] is None


def claiming(*shape, **fields):
    """A header, and no voxels: a limit must not need them."""
    dim = [len(shape), *shape, *[1] * (7 - len(shape))]
    return gzip.compress(nifti(scan(), axial(), zipped=False, dim=dim, **fields)[:352])


@pytest.mark.parametrize(
    ("data", "error", "cause"),
    [
        (nifti(scan((4, 4, 3, 30)), axial()), BadInput, "four dimensions: 30 time points"),
        (nrrd_file(scan((5, 4, 4, 3)), axial()), BadInput, "four dimensions: 5 time points"),
        (nifti(scan().astype(np.complex64), axial()), BadInput, "complex"),
        (nifti(scan(), axial(), srow_x=[0, 0, 0, 0]), BadInput, "no size or direction"),
        (nifti(scan(), axial(), magic=b"ni1"), BadInput, "another file"),
        (nifti(scan(), axial())[:-100], BadInput, "cut short"),
        (nifti(scan(), axial())[:-8] + bytes(8), BadInput, "damaged"),
        (nrrd_file(scan(), axial(), encoding="raw")[:-2], BadInput, "cut short"),
        (nrrd_file(scan(), axial(), Segment0_Name="liver"), BadInput, "segmentation"),
        (gzip.compress(b"text " * 200), BadInput, "no NIfTI"),
        (claiming(1000, 1000, 3000), TooLarge, "6.0 GB"),
        (claiming(2000, 2000, 2), TooLarge, "megapixels"),
        (claiming(2, 2, 20_001), TooLarge, "20,000"),
        (claiming(2, 2, 2, vox_offset=2**40), TooLarge, "header"),
        (b"NRRD0004\n" + b"# comment\n" * 200_000, TooLarge, "header"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_cannot_be_read_is_refused_with_its_cause(data, error, cause):
    with pytest.raises(error, match=cause):
        read(data)


@pytest.mark.parametrize("field", ["data file: ", "datafile: ", "data file:=", " Data File : "])
def test_a_header_never_makes_the_server_read_another_file(field, tmp_path):
    (other := tmp_path / "voxels.raw").write_bytes(bytes(8))
    header = f"NRRD0004\ntype: uint8\ndimension: 3\nsizes: 2 2 2\nencoding: raw\n{field}{other}\n\n"
    with pytest.raises(BadInput, match="another file"):
        read(header.encode() + bytes(8))


@pytest.mark.parametrize("spacing", [(1, 1, 3), (3, 1, 1)])
def test_memory_does_not_hold_the_volume(spacing, monkeypatch):
    monkeypatch.setattr(restacking, "SLAB_BYTES", 200_000)
    data = nifti(np.zeros((200, 200, 200), np.uint8), axial(spacing))
    next(decode_frames(nifti(scan(), axial()), LIMIT))  # Loads the libraries.
    tracemalloc.start()
    try:
        assert sum(1 for _ in decode_frames(data, LIMIT)) == 200
        assert tracemalloc.get_traced_memory()[1] < 200**3 / 3
    finally:
        tracemalloc.stop()


def test_an_uploaded_volume_is_a_sequence_whose_header_stays_on_the_server(api):
    project, data = api.project(), nifti(scan(), axial(), descrip=b"Private^Name")
    images = ok(api.admin.post(f"{project.path}/images", files={"file": ("ct.nii.gz", data)}))["images"]
    sequence = ok(api.admin.get(f"/api/sequences/{images[0]['sequence_id']}"))
    assert (sequence["name"], sequence["kind"]) == ("ct.nii.gz", "volume")
    assert sequence["spacing"] == pytest.approx([0.5, 0.8, 3])
    assert sequence["frames"]["image_ids"] == [image["id"] for image in images]
    assert [image["name"] for image in images] == [f"ct.nii.gz/{number:06}.png" for number in range(6)]
    assert api.admin.get(f"/api/images/{images[0]['id']}/original").status_code == 409
