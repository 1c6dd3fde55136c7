import pytest

from pymae.errors import PymaeError, Source
from pymae.language import sources
from pymae.language.cdl import parse_cdl
from pymae.language.nadl import parse_nadl


@pytest.mark.parametrize("parse", [parse_nadl, parse_cdl])
@pytest.mark.parametrize(
    "encode",
    [
        pytest.param(lambda text: text.replace("\n", "\r\n").encode(), id="CRLF"),
        pytest.param(lambda text: text.encode("utf-8-sig"), id="byte-order mark"),
        pytest.param(lambda text: text.replace(" ", "\t").encode(), id="tabs"),
        pytest.param(lambda text: text.encode("latin-1"), id="Latin-1"),
    ],
)
def test_the_bytes_of_a_file_do_not_change_its_tree(tmp_path, parse, encode):
    text = "int a = 1; # visão\nfloat b = a * 2;\n"
    (tmp_path / "file").write_bytes(encode(text))
    statements = parse(sources.read_source(tmp_path / "file"))
    assert statements == parse(Source("clean", text))
    assert [statement.span.line for statement in statements] == [1, 2]


def test_a_file_beside_the_naming_one_wins_over_a_bundled_one(tmp_path, monkeypatch):
    monkeypatch.setattr(sources, "BUNDLED", tmp_path)
    (tmp_path / "cdl").mkdir()
    for name in ("both.cdl", "cdl/both.cdl", "cdl/bundled.cdl"):
        (tmp_path / name).touch()
    beside = Source(str(tmp_path / "main.cdl"), "")
    assert sources.find_source("both.cdl", beside, "cdl") == tmp_path / "both.cdl"
    assert sources.find_source("bundled.cdl", beside, "cdl") == tmp_path / "cdl/bundled.cdl"
    with pytest.raises(PymaeError, match=r"cannot find 'none\.cdl'"):
        sources.find_source("none.cdl", beside, "cdl")
