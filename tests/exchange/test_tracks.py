"""CVAT for video and COCO: tracks in and out."""

import json
from xml.etree import ElementTree

import numpy as np
import pytest

from fewmask_ml import masks
from fewmask_server.exchange.formats.outlines import edge_outline
from fewmask_server.exchange.labels import Drawing
from fewmask_server.exchange.readers import cvat_tracks
from fewmask_server.exchange.readers.shapes import fill_coco
from tests.exchange.desk import block, photo
from tests.support.media import video

SIZE = (64, 48)


@pytest.fixture(scope="module")
def clip(tmp_path_factory):
    return video(tmp_path_factory.mktemp("clip") / "clip.mp4", 12)


def task(start=0, stop=11, step="", tag="task", **more):
    fields = {"start_frame": start, "stop_frame": stop, "frame_filter": step and f"step={step}", **more}
    return f"<{tag}>{''.join(f'<{name}>{text}</{name}>' for name, text in fields.items())}</{tag}>"


def xml(meta, *tracks):
    return f"<annotations><version>1.1</version><meta>{meta}</meta>{''.join(tracks)}</annotations>"


def track(number, *shapes, more=""):
    return f'<track id="{number}" label="polyp" source="manual" {more}>{"".join(shapes)}</track>'


def box(frame, x, outside=0):
    return f'<box frame="{frame}" keyframe="1" outside="{outside}" xtl="{x}" ytl="2" xbr="{x + 9}" ybr="9"/>'


def polygon(frame, points, outside=0):
    return f'<polygon frame="{frame}" keyframe="1" outside="{outside}" points="{points}" z_order="0"/>'


def by_frame(desk, name="clip.mp4"):
    """The left edge of each object on each complete frame."""
    return {
        entry.image.frame: [(item.box or masks.bounding_box(item.mask))[0] for item in entry.objects]
        for key, entry in desk.stored().items()
        if entry.image.complete and key.startswith(name)
    }


def tracks_in(desk):
    return [item.track for entry in desk.stored().values() for item in entry.objects]


@pytest.mark.parametrize("seed", range(40))
def test_a_tracks_polygon_is_filled_to_exactly_its_mask(seed):
    rng = np.random.default_rng(seed)
    mask = rng.random(rng.integers(1, 25, 2)) < rng.choice([0.1, 0.5, 0.9])
    mask.flat[rng.integers(mask.size)] = True
    drawing = Drawing(*mask.shape[::-1])
    outline = edge_outline(masks.decode_patch(masks.encode(mask))).tolist()
    assert drawing.encode(fill_coco([outline], drawing)) == masks.encode(mask)


def test_tracks_move_between_keyframes_on_the_frames_of_their_task(desk, clip):
    moving = track(0, box(2, 10), box(6, 30), box(8, 30, outside=1))
    staying = track(1, polygon(6, "40,20;50,20;50,30;40,30"))
    once = track(2, '<mask frame="8" keyframe="1" rle="0, 4" left="1" top="1" width="2" height="2"/>')
    labels = {"annotations.xml": xml(task(2, 10, 2) + "<source>clip.mp4</source>", moving, staying, once)}
    desk.bring_all({"clip.mp4": clip, "other.mp4": clip}, labels, frame_step=1)
    assert by_frame(desk) == {2: [10], 4: [20], 6: [30, 40], 8: [40, 1], 10: [40]}
    first, _, _, second, _, none, _ = found = tracks_in(desk)
    assert found == [first] * 3 + [second] * 2 + [none, second] and first != second and none is None
    assert not by_frame(desk, "other.mp4")

    fewer = desk.another()
    report = fewer.bring_all({"renamed.mp4": clip}, labels, frame_step=4)
    assert by_frame(fewer, "renamed.mp4") == {4: [20], 8: [40, 1]}
    assert any("not taken: 2" in note for note in report["notes"])


def test_a_projects_file_numbers_frames_on_from_task_to_task(desk, clip):
    tasks = [task(id=n, name=name, size=12, subset="train") for n, name in enumerate(["clip", "gone", "b"])]
    own = [track(n, box(12 * n + 3, n), box(12 * n + 4, n, 1), more=f'task_id="{n}"') for n in range(3)]
    labels = {"a.xml": xml(f"<project><tasks>{''.join(tasks)}</tasks></project>", *own)}
    report = desk.bring({"clip.mp4": clip, "b.mp4": clip, **labels}, frame_step=3)
    assert by_frame(desk) == {0: [], 3: [0], 6: [], 9: []} and by_frame(desk, "b.mp4")[3] == [2]
    assert "'gone', and there is none" in report["left_out"]["a.xml"]


def test_tracks_lie_on_a_folder_of_frames_where_its_order_is_sure(desk):
    labels = {"a.xml": xml(task(stop=2), track(0, box(0, 0), box(2, 20)))}
    desk.bring_all({f"f/{n:02}.jpg": photo(n) for n in (8, 9, 10)} | labels)
    assert [desk.objects(f"f/{n:02}.jpg")[0].box[0] for n in (8, 9, 10)] == [0, 10, 20]
    for numbers, cause in (((8, 9, 10), "no leading zeros"), ((8, 9), "has 2 images")):
        report = desk.another().bring({f"f/{n}.jpg": photo(n) for n in numbers} | labels)
        assert cause in report["left_out"]["a.xml"]


def test_what_cannot_be_laid_on_a_frame_is_reported(desk, clip, monkeypatch):
    unlike = track(0, polygon(0, "1,1;9,1;9,9"), polygon(2, "1,1;9,1;9,9;1,9"))
    report = desk.bring({"clip.mp4": clip, "a.xml": xml(task(stop=2), unlike)}, frame_step=1)
    assert by_frame(desk).keys() == {0, 2} and "between keyframes" in report["left_out"]["a.xml"]
    resized = xml(task() + "<original_size><width>128</width><height>96</height></original_size>", unlike)
    assert "128 x 96" in desk.attempt({"a.xml": resized})["error"]
    monkeypatch.setattr(cvat_tracks, "MOST_INTERPOLATED", 5)
    assert "in parts" in desk.attempt({"a.xml": xml(task(), track(0, box(0, 0)))})["error"]


@pytest.fixture
def followed(desk, clip):
    """A ring in two pieces that is hidden on frame 6 and only boxed on 9, and once something else."""
    followed, ring = desk.another(["polyp"]), block(5, 5, 30, 30, SIZE) ^ block(10, 10, 20, 20, SIZE)
    followed.bring_all({"clip.mp4": clip}, frame_step=3)
    ring[40:44, 40:50] = True
    followed.label("clip.mp4/000000.jpg", [{"mask": ring, "track": "t"}])
    followed.label("clip.mp4/000003.jpg", [{"mask": ~ring}, {"mask": np.roll(ring, 3, 1), "track": "t"}])
    followed.label("clip.mp4/000006.jpg", [])
    followed.label("clip.mp4/000009.jpg", [{"box": [1, 2, 9, 9], "track": "t"}])
    return followed


def shapes_of(desk):
    return {name: [item.mask or item.box for item in entry.objects] for name, entry in desk.stored().items()}


def test_a_sequence_with_tracks_is_written_as_cvat_keeps_it(followed):
    root = ElementTree.fromstring(followed.export("cvat")["annotations.xml"])
    assert [
        (each.get("group_id"), [(shape.tag, shape.get("frame"), shape.get("outside")) for shape in each])
        for each in root.findall("track")
    ] == [
        ("1", [("polygon", "0", "0"), ("polygon", "3", "0"), ("polygon", "6", "1")]),
        (None, [("mask", "3", "0"), ("mask", "6", "1")]),
        ("1", [("box", "9", "0")]),
    ]
    followed.bring_all({"still.jpg": photo()})
    followed.label("still.jpg", [])
    assert followed.export("cvat").keys() == {"annotations.xml", "tracks/clip.xml", "manifest.json"}


@pytest.mark.parametrize(("format", "name"), [("cvat", "annotations.xml"), ("coco", "annotations.json")])
def test_identities_come_back_with_the_manifest_or_without(followed, clip, format, name):
    files, whole, bare = followed.export(format, images=True), followed.another(), followed.another()
    whole.bring_all(files)
    assert shapes_of(whole) == shapes_of(followed) and tracks_in(whole) == ["t", None, "t", "t"]
    assert all(entry.image.complete for entry in whole.stored().values())
    bare.bring_all({"clip.mp4": clip, name: files[name]}, frame_step=3)
    one, none, *others = tracks_in(bare)
    assert shapes_of(bare) == shapes_of(followed) and one and (none, others) == (None, [one, one])
    if format == "coco":
        assert [each.get("track_id") for each in json.loads(files[name])["annotations"]] == [1, None, 1, 1]
