import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pymae.errors import PymaeError, Source, SourceError
from pymae.language.cdl import CDL, parse_cdl
from pymae.language.nadl import NADL, parse_nadl, parse_nadl_expression
from pymae.language.parsing import MAX_ERRORS

ARCHITECTURE = """
const N = ( int ) 2.5 * - 2 ;
int f ( "%d" ) ;
input a [ N ] [ 2 ] with b&w outputs and 2 pyramid copies produced by f ( "%p" , & x ) controlled by g ( ) ;
neuronlayer b [ 2 , 2 ] of label neurons color sensitive with color outputs using shared memory , show ;
filter a , b with h ( ) producing b ;
for ( int k = 0 ; k < 2 ; set k = k + 1 ) {
  connect a , within [ 0 , 0 ] and [ 1 , 1 ] to b with 8 random inputs per neuron
    and linear distribution with size 2 squared , same interconnection pattern ;
}
if ( N = 1 ) { associate b with b ; } else { do { include "x" ; } while ( N ? 1 : 0 ) ; }
"""
SCRIPT = """
int a [ 3 ] ; float x = 1.5 ;
for ( int k = 0 ; k < 2 ; k = k + 1 ) { a [ k ] = f ( k , "s" ) % 2 ; }
if ( ! x ) train network ; else { move eye to 1 , - 2 ; key 'q' ; }
do { draw out based on eye move ; } while ( time < 3 ) ;
save out to shot.pgm ; reload "b" from "b.txt" ; clear a , b memory ; print ( "x" , x ) ;
"""
LANGUAGES = [
    pytest.param(parse_nadl, NADL, ARCHITECTURE, id="nadl"),
    pytest.param(parse_cdl, CDL, SCRIPT, id="cdl"),
]


def problems(parse, text):
    try:
        parse(Source("f", text))
    except SourceError as error:
        assert str(error).count("^\n") + 1 == len(error.diagnostics)
        return [f"{d.span.line}:{d.span.column} {d.message}" for d in error.diagnostics]
    return []


@pytest.mark.parametrize("grammar", [NADL, CDL], ids=["nadl", "cdl"])
def test_the_grammar_has_no_conflict(grammar):
    assert grammar.compile(strict=True).rules


@pytest.mark.parametrize(("parse", "grammar", "text"), LANGUAGES)
def test_deleting_any_token_shows_no_internal_name(parse, grammar, text):
    assert problems(parse, text) == []
    internal = {terminal.name for terminal in grammar.lark.terminals} | {"$END"}
    counts = []
    for token in re.finditer(r"\S+", text):
        found = problems(parse, text[: token.start()] + text[token.end() :])
        counts.append(len(found))
        for problem in found:
            assert not internal & set(re.findall(r"[$\w]+", problem.split("; the form is")[0])), problem
    assert counts.count(1) > 0.85 * len(counts)
    assert max(counts) <= 3


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("const A 1;", "1:9 expected '=', found '1'"),
        ("const A = 1 2;", "1:13 expected ';' or an operator such as '+'"),
        ("const size = 1;", "1:7 expected a name, found the reserved word 'size'"),
        ("A = 1;", "1:1 an assignment starts with 'const'"),
        ("inptu a[1][1] with color outputs;", "1:1 unexpected 'inptu'; did you mean 'input'?"),
        ("input a[1][1] with grayscale outputs;", "1:20 unexpected 'grayscale'; did you mean 'greyscale'?"),
        ("input a[1][1] with color outputs\nproduce by f();", "2:1 unexpected 'produce'; did you mean"),
        ("const A = 1\nconst B = 2;", "1:12 missing ';' at the end of line 1, before 'const' on line 2"),
        ("const A = (1 + 2)", "1:18 missing ';' at the end"),
        ("const A = (1 + 2", "1:11 this '(' is never closed"),
        ("output a[1][1;", "1:12 this '[' is never closed"),
        ("while (1) {\nset a = 1;\n", "1:11 this '{' is never closed"),
        ('const A = "a;', "1:11 this string is never closed"),
        ('const A = "a;\nconst B = "b";\nconst C = "c";', "1:11 this string runs past the end of its line"),
        ("/* a */ const A = 1;", "1:1 NADL has no '/*' comments"),
        ("for (int k = 0; k < 2; k++) {}", "1:25 NADL has no '++'"),
        ("const A = 1e5;", "1:11 write numbers as plain decimals"),
        ("const _a = 1;", "1:7 NADL has no '_'"),
        ("const A = 2147483648;", "1:11 this number is larger than the limit for an int"),
        pytest.param(f"const A = {'9' * 9000}.0;", "1:11 this number is larger than the limit", id="huge"),
    ],
)
def test_a_mistake_in_nadl_gets_one_plain_message(text, problem):
    (found,) = problems(parse_nadl, text)
    assert found.startswith(problem)


@pytest.mark.parametrize(
    ("text", "problem"),
    [
        ("trian network;", "1:1 unknown statement 'trian'; did you mean 'train'?"),
        ("whle (a) { quit; }", "1:1 unknown statement 'whle'; did you mean 'while'?"),
        ("a = 20\nb = 0;", "1:7 missing ';' at the end of line 1, before 'b' on line 2"),
        ("quit;\n00\n", "2:1 expected a statement, found '00'"),
        ("if (a = 1) quit; else pause;", "1:7 unexpected '='; write '==' to compare"),
        ("for (k = 0 k < 2; k = k + 1) quit;", "1:11 missing ';' before 'k'"),
        ("do { quit; } while (a b);", "1:23 expected ')' or an operator"),
        ("quit; /* a", "1:7 this comment is never closed"),
        ("a = (int) b;", "1:6 CDL has no casts"),
    ],
)
def test_a_mistake_in_cdl_gets_one_plain_message(text, problem):
    (found,) = problems(parse_cdl, text)
    assert found.startswith(problem)


@pytest.mark.parametrize(
    ("parse", "before", "clause", "after"),
    [
        (parse_nadl, "input a", "[", " with color outputs;"),
        (parse_nadl, "input a[1][1]", "with", ";"),
        (parse_nadl, "neuronlayer a[1][1] of label", "neurons", " with color outputs;"),
        (parse_nadl, "neuronlayer a[1][1] with color", "outputs", ";"),
        (parse_nadl, "filter a", "with", " producing b;"),
        (parse_nadl, "filter a with f()", "producing", ";"),
        (parse_nadl, "connect a", "to", " with 2 random inputs per neuron;"),
        (parse_nadl, "connect a to b with 2 random inputs", "per", ";"),
        (parse_nadl, "associate a", "with", ";"),
        (parse_nadl, "outputconnect a", "to", ";"),
        (parse_cdl, "move a", "to", ";"),
        (parse_cdl, "draw a", "based", ";"),
        (parse_cdl, "load a", "from", ";"),
    ],
)
def test_a_dropped_clause_is_named_where_it_belongs(parse, before, clause, after):
    (found,) = problems(parse, before + after)
    message, form = found.split("; the form is: ")
    assert message.startswith(f"1:{len(before) + 1 + after.startswith(' ')} expected")
    assert f"'{clause}'" in message
    assert clause in form


@pytest.mark.parametrize(
    ("text", "lacked"),
    [
        *[(f"a{sign};", sign) for sign in ("++", "--")],
        *[(f"a {sign} 1;", sign) for sign in ("+=", "-=", "*=", "/=", "%=", "&=", "|=", "^=", "<<=", ">>=")],
        *[(f"a = b {sign} c;", sign) for sign in ("^", "**", "->")],
        *[(f"{word} a;", word) for word in ("double", "char", "long", "const", "return", "goto", "void")],
        ("a = ~b;", "~"),
        ("break;", "break"),
        ("continue;", "continue"),
        ("switch (a) {}", "switch"),
        ("quit; // why", "//"),
    ],
)
def test_what_c_has_and_cdl_lacks_is_named(text, lacked):
    (found,) = problems(parse_cdl, text)
    assert f"CDL has no '{lacked}'" in found


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        (parse_nadl, "const A = ;\nconst B = 1;\nwhile (A B) { set C = 1; }\nconst D = 1;\nconst E = 2\n"),
        (parse_cdl, "a = (1;\nwhile (a) {\n  b = 2\n}\nif (a b) quit; else pause;\n"),
    ],
)
def test_three_mistakes_give_three_messages(parse, text):
    assert [found.split(":")[0] for found in problems(parse, text)] == ["1", "3", "5"]


def test_messages_stop_at_a_limit():
    assert len(problems(parse_cdl, "a = ;\n" * 1000)) == MAX_ERRORS


@pytest.mark.parametrize(
    ("parse", "text"),
    [
        pytest.param(parse_nadl, "const A = " + "(" * 900 + "1" + ")" * 900 + ";", id="brackets"),
        pytest.param(parse_nadl, "const A = " + "1+" * 200 + "1;", id="chain"),
        pytest.param(parse_nadl, "const A = " + "1+" * 10_000 + "1;", id="long chain"),
        pytest.param(parse_nadl, "if (1) {" * 200 + "}" * 200, id="blocks"),
        pytest.param(parse_cdl, "a = " + "!" * 200 + "1;", id="signs"),
        pytest.param(parse_cdl, "if (a) quit; else " * 5000 + "quit;", id="else if"),
    ],
)
def test_absurd_nesting_is_refused(parse, text):
    (found,) = problems(parse, text)
    assert "the limit of" in found


def test_nesting_within_the_limit_is_accepted():
    assert problems(parse_cdl, "if (a) {} else {" * 95 + "}" * 95) == []


def test_a_long_text_is_refused():
    with pytest.raises(PymaeError, match="limit of 250,000 characters"):
        parse_cdl(Source("f", " " * 250_001))


@pytest.mark.parametrize("text", ["", "1;", "1 +", "(1", "a b", "1 }"])
def test_a_bad_lone_expression_gets_one_message(text):
    assert len(problems(parse_nadl_expression, text)) == 1


WORDS = sorted({*ARCHITECTURE.split(), *SCRIPT.split(), '"', "'", "/*", "//", "#", "\n", "++", "@"})


@st.composite
def damaged_programs(draw):
    words = draw(st.sampled_from([ARCHITECTURE, SCRIPT])).split(" ")
    for _ in range(draw(st.integers(1, 6))):
        start = draw(st.integers(0, len(words)))
        words[start : start + draw(st.integers(0, 3))] = draw(st.lists(st.sampled_from(WORDS), max_size=3))
    return " ".join(words)


@settings(derandomize=True, deadline=None, max_examples=150)
@given(st.text() | st.lists(st.sampled_from(WORDS)).map(" ".join) | damaged_programs())
def test_any_text_gives_a_tree_or_a_located_error(text):
    for parse in (parse_nadl, parse_cdl, parse_nadl_expression):
        for found in problems(parse, text):
            assert 1 <= int(found.split(":")[0]) <= text.count("\n") + 1
