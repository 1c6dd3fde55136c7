from dataclasses import replace

import pytest

from pymae.errors import Source, SourceError
from pymae.language.cdl import CDL
from pymae.language.parsing import parse


def complaint():
    """What a newly loaded grammar says about a script with two mistakes."""
    with pytest.raises(SourceError) as raised:
        parse(Source("script.cdl", "int a\nwhile (a < 2 { a = a + 1; }"), replace(CDL))
    return str(raised.value)


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    return tmp_path / "pymae"


def test_a_cached_grammar_is_reused_and_says_the_same(cache):
    first = complaint()
    [file] = cache.iterdir()
    written = file.stat().st_mtime_ns
    assert complaint() == first
    assert file.stat().st_mtime_ns == written


def test_a_damaged_cache_is_replaced_in_silence(cache, capfd):
    first = complaint()
    [file] = cache.iterdir()
    file.write_bytes(file.read_bytes()[:1000])
    assert complaint() == first
    assert file.stat().st_size > 1000
    assert capfd.readouterr() == ("", "")


def test_parsing_needs_no_cache_folder(cache):
    cache.touch()
    assert "script.cdl:1" in complaint()
