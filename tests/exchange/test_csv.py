import csv
import io

import pytest

from tests.exchange.desk import photo

IMAGES = {"a.jpg": photo(size=(1300, 64))}
CLEAN = "image,class,x0,y0,x1,y1\na.jpg,crack,1.5,2,1250,20.25\n"


def boxes(desk):
    return [(desk.classes()[item.class_id], item.box) for item in desk.objects("a.jpg")]


@pytest.mark.parametrize(
    "text",
    [
        CLEAN,
        "\ufeffSurvey 2;;;;;\r\n;;;;;\r\nImage;CLASS;X0;Y0;X1;Y1\r\n\r\n"
        "a.jpg;crack;1,5;2;1250;20,25\r\n;;;;;\r\n",
        "sep=;\nImage;Class;X0;Y0;X1;Y1\na.jpg;crack;1,5;2;1.250;20,25",
        'image,class,x0,y0,x1,y1,\na.jpg, crack ,"1,5",2,1 250,"20,25",\n',
        'image,class,x0,y0,x1,y1\ra.jpg,crack,1.5,2,"1,250",20.25\r',
        "File Name\tLabel\tX Min (px)\tY Min (px)\tX Max (px)\tY Max (px)\n"
        "a.jpg\tcrack\t1.5\t2\t1.25E+03\t20.25",
        "filename,width,height,class,xmin,ymin,xmax,ymax\na.jpg,1300,64,crack,1.5,2,1250,20.25",
        "label,image,x,y,width,height\ncrack,a.jpg,1.5,2,1248.5,18.25",
    ],
)
def test_a_spreadsheets_csv_reads_like_a_clean_one(desk, text):
    desk.bring_all(IMAGES, {"boxes.csv": text})
    assert boxes(desk) == [("crack", (1.5, 2, 1250, 20.25))]


@pytest.mark.parametrize(
    ("content", "words"),
    [
        ("image;x;y\na.jpg;1,250;4", "decimal mark or a thousands mark"),
        ("image,x,y\na.jpg,1,5,4,5", "more cells than the header"),
        ("image,x,y\na.jpg,0.5,0.25", "between 0 and 1"),
        ("image,x,y\na.jpg,NaN,4", "Line 2: 'NaN' is not a number"),
        ("image,x0,y0,x1,y1\na.jpg,1,2,3", "missing"),
        ("image,x,y,x\na.jpg,1,2,3", "two columns"),
        ("a.jpg,1,2,3,4,crack", "no header"),
        ("image,class,x,y\na.jpg,fêlure,3,4".encode("cp1252"), "UTF-8"),
    ],
)
def test_an_ambiguous_or_bad_csv_is_reported(desk, content, words):
    assert words in desk.bring(IMAGES, {"a.csv": content})["left_out"]["set1/a.csv"]
    assert not desk.stored()["a.jpg"].image.complete


def test_a_class_typed_in_another_case_is_the_same_class(desk):
    lines = [
        "image,class,x,y",
        "a.jpg,rust spot,1,2",
        "A.JPG,Rust\xa0Spot,\uff13,4",
        "a.jpg,a,5,6",
        "a.jpg,A,7,8",
    ]
    desk.bring_all(IMAGES, {"a.csv": "\n".join(lines)})
    assert desk.classes() == {1: "rust spot", 2: "a", 3: "A"}
    assert sorted((item.points[0][0], item.class_id) for item in desk.objects("a.jpg")) == [
        (1, 1),
        (3, 1),
        (5, 2),
        (7, 3),
    ]


def test_a_line_with_no_image_leaves_the_one_above_incomplete(desk):
    report = desk.bring(IMAGES, {"a.csv": "image,x,y\na.jpg,1,2\n,3,4"})
    assert "Line 3: It names no image" in report["left_out"]["set1/a.csv"]
    assert len(desk.objects("a.jpg")) == 1 and not desk.stored()["a.jpg"].image.complete


def test_lines_of_one_object_join(desk):
    desk.bring_all(
        IMAGES, {"a.csv": "image,object,x,y,positive\na.jpg,1,3,4,TRUE\na.jpg,2,9,9,\na.jpg,1,5,6,0"}
    )
    assert [item.points for item in desk.objects("a.jpg")] == [[(3, 4, 1), (5, 6, 0)], [(9, 9, 1)]]


def test_no_exported_cell_is_a_formula(desk):
    names = ["=1+1", "+1", "-1", "@SUM(A1)", "'=1", "a;=1"]
    project = desk.another(names)
    project.bring_all({"=a.jpg": photo()})
    project.label("=a.jpg", [{"box": [1, 2, 3, 4], "class_id": number} for number in range(1, 7)])
    content = project.export("csv")["annotations.csv"]
    cells = [cell for row in csv.reader(io.StringIO(content.decode("utf-8-sig"))) for cell in row]
    assert "'=a.jpg" in cells and not any(cell.startswith(("=", "+", "-", "@")) for cell in cells)
    desk.bring_all({"=a.jpg": photo()}, {"a.csv": content})
    assert [desk.classes()[item.class_id] for item in desk.objects("=a.jpg")] == names


def test_the_images_size_beside_a_point_makes_no_box(desk):
    table = "image,x,y,width,height,defect\na.jpg,40,30,96,64,rust\na.jpg,0,0,96,64,rust"
    report = desk.bring_all({"a.jpg": photo()}, {"points.csv": table})
    found = [(item.box, item.points) for item in desk.objects("a.jpg")]
    assert found == [(None, [(40, 30, 1)]), ((0, 0, 96, 64), [])]
    assert "not read: defect" in report["notes"][0]
