"""Which files are images, and which image each label is for."""

import numpy as np
import pytest
from PIL import Image, ImageOps

from fewmask_server.exchange.names import unique_stems
from tests.exchange.desk import HEIGHT, WIDTH, binary, block, coco, disc, photo, zipped
from tests.support.pictures import encoded

SIX = ["a.jpg", "a.png", "x/a.jpg", "A.JPG", "a.rgb.jpg", "site 1/é.png"]
BOX = {"bbox": [1, 2, 10, 20]}


def six_images():
    return {name: photo(seed, "PNG" if name.endswith("png") else "JPEG") for seed, name in enumerate(SIX)}


@pytest.mark.parametrize(
    ("image", "mask"),
    [
        ("x.jpg", "x.png"),
        ("x.jpg", "x_mask.png"),
        ("x.png", "x_segmentation.png"),
        ("x.jpg", "X-Mask.PNG"),
        ("x.jpg", "x.jpg.png"),
        ("image_7.png", "mask_7.png"),
        ("images/x.png", "masks/x.png"),
        ("images/x.jpg", "masks/x.jpg"),
        ("set/train_img/x.jpg", "set/train_lab/x.png"),
        ("images/train/x.jpg", "annotations/train/x_gt.png"),
        ("raw/x.png", "outlines/x.png"),
        ("case 1/scan.png", "case 1/mask.png"),
    ],
)
def test_a_mask_among_the_images_is_taken_for_a_mask(desk, image, mask):
    content = encoded(disc().astype(np.uint8) * 255, "JPEG" if mask.endswith("jpg") else "PNG")
    desk.bring_all({image: photo(format="PNG" if image.endswith("png") else "JPEG"), mask: content})
    assert list(desk.stored()) == [image]
    assert np.array_equal(desk.flat(image), disc())


def test_namesakes_stay_six_images_and_clutter_is_passed_over(desk):
    clutter = dict.fromkeys(["__MACOSX/._a.jpg", ".DS_Store", "x/Thumbs.db"], b"clutter")
    for project, files in (
        (desk, six_images() | clutter),
        (desk.another(), {"all.zip": zipped(six_images() | clutter)}),
    ):
        project.bring_all(files)
        assert sorted(project.stored()) == sorted(SIX)


def test_each_namesake_gets_its_own_mask(desk):
    names = [f"{stem}.png" for stem in unique_stems(SIX)]
    assert names == ["a.jpg.png", "a.png.png", "x/a.png", "A.png", "a.rgb.png", "site 1/é.png"]
    decomposed = [name.replace("é", "e\u0301") for name in names]
    desk.bring_all(six_images(), {name: binary(block(0, 0, n + 1, 1)) for n, name in enumerate(decomposed)})
    assert [desk.flat(name).sum() for name in SIX] == [1, 2, 3, 4, 5, 6]


def test_exported_names_differ_even_where_case_is_ignored():
    names = ["a.jpg", "A.JPG", "b.jpg", "b.png", "b.jpg.tif", "B.PNG"]
    assert len({name.casefold() for name in unique_stems(names)}) == len(names)


def test_a_mask_that_fits_two_images_is_reported(desk):
    report = desk.bring(
        {"b.jpg": photo(), "b.bmp": photo(1, "BMP"), "p/c.jpg": photo(2), "q/c.jpg": photo(3)},
        {"b.png": binary(disc()), "c.png": binary(disc())},
    )
    assert "'b.bmp' and 'b.jpg'" in report["left_out"]["set1/b.png"]
    assert "several images" in report["left_out"]["set1/c.png"]
    assert not any(labels.objects for labels in desk.stored().values())


def test_a_label_does_not_land_on_a_namesake_in_another_folder(desk):
    images = {"train/1.jpg": photo(), "test/2.jpg": photo(1), "3.jpg": photo(2)}
    labels = {"test/1.png": binary(disc()), "3.png": binary(disc()), "old/3.png": binary(block(0, 0, 5, 5))}
    assert desk.bring(images, labels)["left_out"].keys() == {"set1/test/1.png", "set1/old/3.png"}
    assert not desk.objects("train/1.jpg") and np.array_equal(desk.flat("3.jpg"), disc())


def test_the_label_of_a_refused_image_does_not_land_on_the_stored_one(desk):
    desk.bring_all({"1.jpg": photo()})
    report = desk.bring({"1.jpg": photo(1), "2.jpg": photo(2)}, {"1.png": binary(disc())})
    assert "different image" in report["left_out"]["1.jpg"] and "left out" in report["left_out"]["set1/1.png"]
    assert not desk.objects("1.jpg")


def test_photos_of_face_masks_are_images(desk):
    files = {"with_mask/1.jpg": photo(), "without/1.jpg": photo(1), "labels/bottle.png": photo(2, "PNG")}
    desk.bring_all(files)
    assert desk.stored().keys() == files.keys()


@pytest.mark.parametrize("name", ["a.png", "masks/a.png", "a_mask.png"])
def test_masks_can_be_dropped_in_later(desk, name):
    desk.bring_all({"a.png": photo(format="PNG")})
    desk.bring_all({name: binary(disc())})
    assert list(desk.stored()) == ["a.png"] and np.array_equal(desk.flat("a.png"), disc())


def test_two_zips_with_the_same_names_are_images_and_masks(desk):
    desk.bring_all(
        {"images.zip": zipped({"a.png": photo(format="PNG")}), "masks.zip": zipped({"a.png": binary(disc())})}
    )
    assert np.array_equal(desk.flat("a.png"), disc())


def test_one_folder_given_as_images_and_as_labels_is_read_once(desk):
    files = {"a.jpg": photo(), "a.png": binary(disc()), "b.jpg": photo(1), "b_mask.png": binary(disc())}
    desk.bring_all(files, files)
    assert {name: len(labels.objects) for name, labels in desk.stored().items()} == {"a.jpg": 1, "b.jpg": 1}


def test_several_sets_of_labels_join_and_a_mask_stands_for_its_box(desk):
    boxes = coco(
        ["a.jpg", "b.jpg"], [{"bbox": [22, 12, 37, 37]}, {"bbox": [70, 5, 9, 9]}, BOX | {"image_id": 2}]
    )
    desk.bring_all(
        {"a.jpg": photo(), "b.jpg": photo(1), "c.jpg": photo(2)},
        {"a.png": binary(disc())},
        {"boxes.json": boxes},
    )
    assert desk.classes() == {1: "thing"}
    assert [(bool(item.mask), item.box) for item in desk.objects("a.jpg")] == [
        (True, None),
        (False, (70, 5, 79, 14)),
    ]
    assert len(desk.objects("b.jpg")) == 1 and not desk.stored()["c.jpg"].image.complete


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        ("x\\a.jpg", "x/a.jpg"),
        ("C:\\data\\x\\a.jpg", "x/a.jpg"),
        ("train2017/a.jpg", "a.jpg"),
        ("../images/a.png", "a.png"),
        ("./A.JPG", "A.JPG"),
        ("é.png", "site 1/é.png"),
        ("a.rgb.png", "a.rgb.jpg"),
    ],
)
def test_coco_names_may_have_backslashes_or_folders(desk, written, meant):
    desk.bring_all(six_images(), {"labels.json": coco([written], [BOX])})
    assert [name for name, labels in desk.stored().items() if labels.objects] == [meant]


def test_a_label_file_speaks_of_the_images_beside_it(desk):
    files = {f"{part}/a.jpg": photo(seed) for seed, part in enumerate(("train", "valid"))}
    desk.bring_all(files | {"valid/_annotations.coco.json": coco(["a.jpg"], [BOX])})
    assert desk.objects("valid/a.jpg") and not desk.objects("train/a.jpg")


@pytest.mark.parametrize("orientation", range(1, 9))
def test_labels_on_a_rotated_photo_line_up(desk, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation

    def upright(mask):
        picture = Image.fromarray(mask)
        picture.info["exif"] = exif.tobytes()
        return np.asarray(ImageOps.exif_transpose(picture))

    stored = block(5, 8, 30, 20) | block(5, 8, 9, 40)
    labels = {"upright.png": binary(upright(stored)), "tagged.png": encoded(stored, exif=exif)}
    if orientation > 4:
        labels["unrotated.png"] = binary(stored)
        labels["weak.csv"] = (
            f"image,x0,y0,x1,y1,x,y,image_width,image_height\nweak.jpg,5,8,30,20,5,8,{WIDTH},{HEIGHT}"
        )
    desk.bring_all({f"{name.split('.')[0]}.jpg": photo(exif=exif) for name in labels}, labels)
    for name in labels.keys() - {"weak.csv"}:
        assert np.array_equal(desk.flat(name.replace("png", "jpg")), upright(stored)), name
    if orientation > 4:
        (item,) = desk.objects("weak.jpg")
        rows, columns = np.nonzero(upright(block(5, 8, 30, 20)))
        assert item.box == (columns.min(), rows.min(), columns.max() + 1, rows.max() + 1)
        assert upright(block(5, 8, 6, 9))[int(item.points[0][1]), int(item.points[0][0])]


def on_black(colour, format="PNG", shape=None):
    return encoded((disc() if shape is None else shape)[..., None] * np.array(colour, np.uint8), format)


@pytest.mark.parametrize(
    ("jpeg", "png"),
    [
        (photo(), on_black((200, 30, 30))),
        (photo(), on_black((128, 128, 128))),
        (photo(), on_black((0, 0, 0))),
        (photo(), on_black((255, 255, 255))),
        (on_black((255, 255, 255), "JPEG"), on_black((255, 255, 255))),
    ],
    ids=["red", "grey", "black", "white", "two drawings"],
)
def test_a_flat_picture_beside_its_namesake_stays_an_image(desk, jpeg, png):
    report = desk.bring_all(six_images() | {"a.jpg": jpeg, "A.JPG": jpeg, "a.png": png})
    assert sorted(desk.stored()) == sorted(SIX) and not report["images_labelled"]


@pytest.mark.parametrize(("colour", "count"), [((255, 255, 255), 1), ((1, 1, 1), 1), ((200, 30, 30), 3)])
def test_masks_beside_a_few_of_the_photos_are_masks(desk, colour, count):
    photos = {f"{n}.jpg": photo(n) for n in range(10)}
    desk.bring_all(photos | {f"{n}.png": on_black(colour) for n in range(count)})
    assert desk.stored().keys() == photos.keys() and np.array_equal(desk.flat("0.jpg"), disc())


def test_drawings_saved_in_two_formats_are_all_images(desk):
    kinds = {"jpg": "JPEG", "png": "PNG"}
    files = {
        f"{n}.{ending}": on_black((200, 30, 30), kind, disc(x=30 + n))
        for n in range(4)
        for ending, kind in kinds.items()
    }
    desk.bring_all(files)
    assert desk.stored().keys() == files.keys()


@pytest.mark.parametrize("order", [1, -1])
def test_one_set_of_masks_serves_a_strong_and_a_weak_folder(desk, order):
    labels = dict.fromkeys(["a.png", "b.png"], binary(disc()))
    for files, weak in [({"a.jpg": photo()}, None), ({"b.jpg": photo(1)}, "box")][::order]:
        desk.bring(files, labels, weak=weak)
    assert np.array_equal(desk.flat("a.jpg"), disc())
    assert [(item.box, item.mask) for item in desk.objects("b.jpg")] == [((22, 12, 59, 49), None)]


def test_exported_images_differ_even_where_case_is_ignored(desk):
    desk.bring_all({"a.jpg": photo(), "A.JPG": photo(1)}, {"l.json": coco(["a.jpg", "A.JPG"], [BOX])})
    files = desk.export("coco", images=True)
    assert (files["images/a.jpg.jpg"], files["images/A.JPG"]) == (photo(), photo(1))
    assert len({name.casefold() for name in files}) == len(files)


@pytest.mark.parametrize("order", [1, -1])
def test_a_folder_and_its_parent_give_each_image_once(desk, order):
    inner = {"a.jpg": photo(), "b.png": on_black((255, 255, 255))}
    outer = {f"site/{name}": content for name, content in inner.items()}
    first, second = [inner, outer][::order]
    desk.bring_all(first)
    report = desk.bring_all(second, {f"{name[:-4]}.png": binary(block(0, 0, 5, 5)) for name in second})
    assert (report["images_added"], report["images_present"], report["images_labelled"]) == (0, 2, 2)
    assert desk.stored().keys() == first.keys()


def test_a_returning_image_keeps_its_labels_apart_from_its_namesakes(desk):
    desk.bring_all({"a.jpg": photo()})
    images = {"p/images/a.jpg": photo(1), "q/images/a.jpg": photo(), "r/images/a.jpg": photo()}
    labels = {f"{site}/masks/a.png": binary(block(0, 0, n, 1)) for n, site in enumerate("pqr", 1)}
    for _ in range(2):
        desk.bring_all(images | labels)
        sizes = {name: desk.flat(name).sum() for name in desk.stored()}
        assert sizes == {"p/images/a.jpg": 1, "a.jpg": 2, "r/images/a.jpg": 3}


def test_equal_files_that_are_sent_together_stay_two_images(desk):
    desk.bring_all({"a.jpg": photo()})
    desk.bring_all({"a.jpg": photo(), "x/a.jpg": photo()})
    assert list(desk.stored()) == ["a.jpg", "x/a.jpg"]


def test_each_label_file_takes_the_nearest_list_of_classes(desk):
    images = {f"{folder}/a.jpg": photo(seed) for seed, folder in enumerate(["p", "q/deep", "r"])}
    labels = {name.replace("jpg", "txt"): "0 0.5 0.5 0.2 0.2" for name in images}
    lists = {"classes.txt": "top", "p/classes.txt": "own", "p/info.yaml": "a: b", "q/classes.txt": "above"}
    desk.bring_all(images, labels | lists)
    assert [desk.classes()[desk.objects(name)[0].class_id] for name in images] == ["own", "above", "top"]
