import csv
import io
import json
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import numpy as np
import pytest

from pymae import read_image
from pymae.errors import Notice
from pymae.recognition.classifier import Classifier
from pymae.recognition.examples import read_examples

CLASSES = {"maçã": "A", "=1+1": "X", "$\\bad$": "O"}
TABLE = "width,height,label\n1.5,200,a\n1.25,210,a\n3.5,400,b\n3.125,1410,b\n"


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


@pytest.fixture
def model(command, folder):
    assert command("fit", folder("train", CLASSES), "-o", "model.pymae").exit_code == 0
    return "model.pymae"


def test_a_folder_with_strays_is_learnt_and_scored(command, folder):
    folder("train", CLASSES)
    for stray in ("notes.txt", "maçã/Thumbs.db", "maçã/._0.png"):
        Path("train", stray).write_text("stray")
    result = command("fit", "train", "-o", "m.pymae")
    assert result.stdout == "m.pymae: 12 examples of 3 classes: $\\bad$, =1+1, maçã\n"
    assert f"left out: 1, such as {Path('train/notes.txt')}" in result.stderr
    result = command("score", "m.pymae", folder("test", CLASSES), "--json", "--confusion", "c.png")
    figures = json.loads(result.stdout)
    assert (figures["accuracy"], figures["confusion"]) == (1, (4 * np.eye(3)).tolist())
    assert read_image("c.png").std() > 0


def test_explanations_name_and_draw_examples_and_no_label_is_a_formula(command, folder, model):
    result = command("predict", model, folder("test", {"new": "X"}, each=1), "--explain", "why")
    [answer] = rows(result.stdout)
    assert (answer["item"], answer["label"]) == (str(Path("test/new/0.png")), "'=1+1")
    recalled = rows(Path("why/recalled.csv").read_text("utf-8"))[0]
    assert (Path(recalled["example"]).parent, recalled["example_label"]) == (Path("train/=1+1"), "'=1+1")
    drawn = read_image("why/1-0.png")
    Path("train").rename("moved")
    assert "--keep-images" in command("predict", model, "test", "--explain", "why").stderr
    assert read_image("why/1-0.png").mean() > drawn.mean() + 20


def test_predict_takes_loose_images_beside_subfolders(command, folder, model):
    Path(folder("test", {"new": "X"}, each=2), "new", "0.png").rename("test/loose.png")
    items = [Path(row["item"]).name for row in rows(command("predict", model, "test").stdout)]
    assert items == ["loose.png", "1.png"]


def test_a_model_of_format_1_opens_and_learns_on(command):
    shutil.copy(Path(__file__).parent / "formats" / "classifier-1.pymae", "m.pymae")
    Path("queries.csv").write_text("width,height\n1.5,200\n3.5,1000\n9,9\n")
    Path("more.csv").write_text("height,label,width\n9,c,9\n")
    assert [row["label"] for row in rows(command("predict", "m.pymae", "queries.csv").stdout)][:2] == [
        "a",
        "b",
    ]
    command("fit", "more.csv", "--update", "m.pymae")
    assert [row["label"] for row in rows(command("predict", "m.pymae", "queries.csv").stdout)] == [
        "a",
        "b",
        "c",
    ]


def test_updating_then_forgetting_restores_the_answers(command, folder, model):
    before = command("predict", model, folder("more", {"ee": "E"})).stdout
    command("fit", "more", "--update", model)
    assert {row["label"] for row in rows(command("predict", model, "more").stdout)} == {"ee"}
    assert "15 examples" in command("forget", model, "--example", Path("more/ee/0.png")).stdout
    command("forget", model, "--label", "ee")
    assert command("predict", model, "more").stdout == before


def test_a_damaged_image_is_named_and_the_model_stays(command, folder, model):
    before = Path(model).read_bytes()
    Path(folder("more", {"ee": "E"}), "ee", "2.png").write_bytes(b"\x89PNG")
    result = command("fit", "more", "--update", model)
    assert result.exit_code == 1 and "2.png: this is not an image" in result.stderr
    assert Path(model).read_bytes() == before


def test_an_interruption_while_saving_leaves_the_old_model(command, model, monkeypatch):
    def interrupt(*_, **__):
        raise KeyboardInterrupt

    before = {path: path.read_bytes() for path in Path().glob("*.pymae")}
    monkeypatch.setattr(np.lib.format, "write_array", interrupt)
    assert command("fit", "train", "--arch", "digits", "-o", model).exit_code == 1
    assert {path: path.read_bytes() for path in Path().glob("*.pymae")} == before


@pytest.mark.parametrize("shape", [(28, 28), (784,)])
@pytest.mark.parametrize("options", [[], ["--arch", "fashion"]])
def test_npz_files_hold_images_or_rows(command, shape, options):
    np.savez("data.npz", x=np.random.default_rng(0).random((6, *shape)), y=[10, 2, 2, 10, 7, 7])
    command("fit", "data.npz", "-o", "m.pymae", *options)
    figures = json.loads(command("score", "m.pymae", "data.npz", "--json").stdout)
    assert (figures["accuracy"], figures["labels"]) == (1, ["2", "7", "10"])


@pytest.mark.parametrize(
    "text",
    [
        "\ufeffSizes;;\r\n\r\nWidth ; Height;Label\r\n1,5;200;a\r\n1,25;210;a\r\n"
        ";;\r\n3,5;400;b\r\n3,125;1.410;b\r\n",
        ',label,width,height\n0,a,1.5,200\n1,a,1.25,210\n2,b,3.5,400\n3,b,3.125,"1,410"\n',
        "1.5\t200\ta\n1.25\t210\ta\n3.5\t400\tb\n3.125\t1\u00a0410\tb",
    ],
)
def test_a_table_as_a_spreadsheet_saves_it_gives_the_same_model(command, text):
    Path("queries.csv").write_text("id,width,height\nfirst,2.1,700\nsecond,3,300\n")
    answers = []
    for table in (TABLE, text):
        Path("table.csv").write_bytes(table.encode())
        assert command("fit", "table.csv", "-o", "m.pymae").exit_code == 0
        answers.append(rows(command("predict", "m.pymae", "queries.csv").stdout))
    assert [row["item"] for row in answers[0]] == ["first", "second"]
    assert answers[0] == answers[1]


@pytest.mark.parametrize(("header", "label"), [("", "column_1"), ("kind,width,height\n", "kind")])
def test_a_later_table_with_no_header_is_laid_out_as_the_first(command, header, label):
    body = "7,1,90\n7,2,80\n8,50,3\n8,60,4\n"
    Path("first.csv").write_text(header + body)
    Path("later.csv").write_text(body)
    command("fit", "first.csv", "--label-column", label, "-o", "m.pymae")
    assert [row["label"] for row in rows(command("predict", "m.pymae", "later.csv").stdout)] == list("7788")
    for options in ((), ("--label-column", "column_1")):
        assert "100.00% of 4" in command("score", "m.pymae", "later.csv", *options).stdout


@pytest.mark.parametrize("header", ["#,a,b,kind", "Unnamed: 0,a,b,kind", ",0,1,2"])
def test_row_numbers_and_numbered_headers_are_not_learnt(tmp_path, header):
    (tmp_path / "t.csv").write_text(f"{header}\n0,5,6,1\n1,7,8,2\n")
    with pytest.warns(Notice, match="last column"):
        assert read_examples(tmp_path / "t.csv").samples.tolist() == [[5, 6], [7, 8]]


def test_a_label_may_be_a_hash(tmp_path):
    (tmp_path / "t.csv").write_text("label,size\n#,1\nA,2\n")
    assert read_examples(tmp_path / "t.csv").labels == ["#", "A"]


@pytest.mark.parametrize("side", [28, 32])
def test_bytes_of_0_and_1_are_black_and_white(command, letters, side):
    examples = letters("AXO", 3)
    ink = examples.samples[:, :side, :side, 0] > 99
    np.savez("a.npz", x=ink.astype(np.uint8) * 255, y=examples.labels)
    command("fit", "a.npz", "--arch", "digits", "--keep-images", "-o", "white.pymae")
    np.savez("a.npz", x=ink.astype(np.uint8), y=examples.labels)
    command("fit", "a.npz", "--arch", "digits", "--keep-images", "-o", "ones.pymae")
    white, ones = (Classifier.open(name).learnt.samples for name in ("white.pymae", "ones.pymae"))
    assert np.array_equal(white, ones)


def test_an_npz_file_that_holds_no_array_is_refused(command):
    with zipfile.ZipFile("a.npz", "w") as archive:
        archive.writestr("x", "words")
    assert "a.npz: images are numbers" in command("fit", "a.npz", "-o", "m.pymae").stderr


def test_a_tables_columns_can_be_chosen(command):
    Path("t.csv").write_text("kind,note,year,size\na,x,1999,1\nb,y,?,9\n")
    result = command("fit", "t.csv", "-o", "m.pymae", "--label-column", "Kind", "--ignore", "year")
    assert "left out: note" in result.stderr
    assert command("score", "m.pymae", "t.csv").stdout.split()[:2] == ["accuracy", "100.00%"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (TABLE.replace("1.5,200", "n/a,?"), "t.csv:2: width must be a number, not 'n/a'"),
        (TABLE.replace("210", ""), "t.csv:3: height is missing"),
        (TABLE.replace("200,a", "200,"), "t.csv:2: label is missing"),
        (TABLE.replace(",b", ",pêra"), "t.csv:4: 'p\ufffdra' is not UTF-8"),
        (TABLE.replace("210,a", '210,"a'), "t.csv:3: a quotation mark is never closed"),
        (TABLE.replace("height", "Width"), "two columns are named width"),
        ("kind,size\na,1.5\nb,2\n", "the last column, size, holds fractions"),
        ("width,label\n", "no rows of numbers"),
        ("", "no rows of numbers"),
    ],
)
def test_a_faulty_table_is_refused_with_its_line(command, text, message):
    Path("t.csv").write_bytes(text.encode("latin-1"))
    result = command("fit", "t.csv", "-o", "m.pymae")
    assert result.exit_code == 1 and message in result.stderr


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("fit t.csv", 2, "name the model to write"),
        ("fit t.csv -o t.csv", 1, "one of the inputs"),
        ("fit t.csv -o cat.jpg", 1, "an image's name"),
        ("fit t.csv --update m.pymae --arch digits", 2, "keeps the --arch"),
        ("fit t.csv -o other.pymae --arch digits", 1, "2 columns make no square"),
        ("fit loose.npz -o other.pymae", 1, "it has no labels"),
        ("predict m.pymae loose.npz", 1, "takes rows of 2 numbers, not images"),
        ("predict digits t.csv", 1, "not a classifier"),
        ("forget m.pymae", 2, "say what to forget"),
        ("forget m.pymae --label c", 1, "no class 'c'"),
        ("forget m.pymae --label a --label b", 1, "no examples"),
    ],
)
def test_mistakes_are_explained(command, line, status, message):
    Path("t.csv").write_text(TABLE)
    np.savez("loose.npz", images=np.zeros((2, 4, 4)))
    command("fit", "t.csv", "-o", "m.pymae")
    result = command(*line.split())
    assert result.exit_code == status and message in result.stderr


def test_checking_the_classifiers_loads_nothing_heavy():
    program = (
        "import sys; from pymae.cli import main;"
        "main(['check', 'images', 'digits', 'fashion', 'faces', 'table'], standalone_mode=False);"
        "sys.exit(' '.join({'numba', 'cv2', 'sklearn'} & set(sys.modules)) or 0)"
    )
    result = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert (result.returncode, result.stderr) == (0, "")
