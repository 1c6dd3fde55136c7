import pytest

from pymae import PymaeError
from pymae.tables import read_columns


def read(tmp_path, data):
    (tmp_path / "points.csv").write_bytes(data if isinstance(data, bytes) else data.encode())
    return [numbers for _, numbers in read_columns(tmp_path / "points.csv", ("x", "y"))]


@pytest.mark.parametrize(
    "data",
    [
        "x,y\n1.5,2\n30,4\n",
        "1.5,2\n30,4",
        "#,x,y\n1,1.5,2\n#\n# a, b\n2,30,4",
        "1.5 2\n30   4\n",
        "\ufeffX ; Y\r\n1,5;2\r\n;\r\n30;4\r\n\r\n",
        "My points\n\nname\ty\tx\na\t2\t1.5\nb\t4\t3e1\n",
        '"x","y",\r"1,5","2",\r# a note\r30, 4,\r',
        "sep=;\nx;y;note\n1.5;2;maçã\n30;4\n".encode("latin-1"),
    ],
)
def test_tables_as_people_save_them_give_the_same_numbers(tmp_path, data):
    assert read(tmp_path, data) == [[1.5, 2], [30, 4]]


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("x,y\n1,2\n#N/A,4\n", "points.csv:3: x must be a number, not '#N/A'"),
        ("x,y\n1,nan\n", "points.csv:2: y must be a number"),
        ('x,y,note\n1,2,a\n3,4,"b\n5,6,c\n', "points.csv:3: a quotation mark is never closed"),
        ('x,y,note\n1,2,"a\n3,4,b', "points.csv:2: a quotation mark is never closed"),
        ('x y\n# a "note\n1 2\n', "points.csv:2: a quotation mark is never closed"),
        ("x,y\n1\n", "points.csv:2: y is missing"),
        ("x,y\n1,5,2,5\n", "points.csv:2: 4 values stand under 2 columns"),
        ("x;y\n1,250;2\n", "points.csv:2: the comma in x = 1,250 may mark decimals or thousands"),
        ("x,y,x\n1,2,3\n", "points.csv:1: two columns are named x"),
        ("1,2,3\n", "points.csv:1: expected a header row with the columns x, y"),
        ("", "expected a header row"),
        ("x,y\n1,2\n".encode("utf-16"), "UTF-16"),
    ],
)
def test_an_unclear_table_is_refused_with_its_line(tmp_path, data, message):
    with pytest.raises(PymaeError, match=message):
        read(tmp_path, data)
