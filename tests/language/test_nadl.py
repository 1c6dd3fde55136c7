import pytest

from pymae.errors import Source
from pymae.language import nadl_tree as tree
from pymae.language.expressions import Binary, Cast, Conditional, Name, Number, Reference, Text, Unary
from pymae.language.nadl import parse_nadl, parse_nadl_expression


def parse(text):
    return parse_nadl(Source("net.nadl", text))


def one(text):
    (statement,) = parse(text)
    return statement


def expression(text):
    return parse_nadl_expression(Source("<value>", text))


@pytest.mark.parametrize(
    ("text", "grouped"),
    [
        ("a - b - c", "(a - b) - c"),
        ("a + b * c % d", "a + ((b * c) % d)"),
        ("(int) a * -b", "((int) a) * (-b)"),
        ("a == b < c + 1", "a == (b < (c + 1))"),
        ("a || !b && c", "a || ((!b) && c)"),
        ("a ? b : c ? d : e", "a ? b : (c ? d : e)"),
        ("a--1", "a - (-1)"),
    ],
)
def test_operators_group_as_in_c(text, grouped):
    assert expression(text) == expression(grouped)


def test_parentheses_regroup():
    assert expression("a - (b - c)") != expression("a - b - c")


def test_each_kind_of_expression():
    match expression('!a ? (float) 1 : "x" '):
        case Conditional(Unary("!", Name("a")), Cast("float", Number(1)), Text("x")):
            pass
        case other:
            pytest.fail(str(other))


@pytest.mark.parametrize(("text", "value"), [("010", 10), ("40.", 40.0), (".25", 0.25), ("1.5", 1.5)])
def test_numbers(text, value):
    assert repr(expression(text).value) == repr(value)


def test_strings_take_c_escapes():
    assert expression(r'"a\tb\"c\\n # no comment"').value == 'a\tb"c\\n # no comment'


def test_input_with_every_clause():
    eye = one(
        'input eye[4][3] with b&w outputs and 2 laplacian pyramid copies produced by f("%p", &x), show;'
    )
    assert (eye.name.text, eye.size.x.value, eye.size.y.value, eye.cell_type) == ("eye", 4, 3, "b&w")
    assert (eye.pyramid.copies.value, eye.pyramid.kind) == (2, "laplacian")
    assert [type(argument) for argument in eye.generator.arguments] == [Text, Reference]
    assert eye.show
    assert eye.controller is None


def test_layer_with_every_clause():
    layer = one(
        "neuronlayer a[2][2] of label neurons color sensitive with greyscale outputs"
        " using shared memory size 9, show;"
    )
    assert (layer.kind.text, layer.sensitivity, layer.cell_type) == ("label", "color", "greyscale")
    assert (layer.shared_memory, layer.capacity.value, layer.show) == (True, 9, True)


def test_layer_with_no_optional_clause():
    layer = one("neuronlayer a[2][2] with color outputs;")
    assert (layer.kind, layer.sensitivity, layer.capacity) == (None, None, None)
    assert (layer.shared_memory, layer.show) == (False, False)


INPUT = "input a[1][2] with color outputs "
LAYER = "neuronlayer a[1][2] with color outputs "
CONNECT = "connect a to b with 8 random inputs per neuron "


@pytest.mark.parametrize(
    ("text", "same"),
    [
        (INPUT + "controlled by f();", INPUT + "controled by f();"),
        (INPUT + "controlled by f() produced by g();", INPUT + "produced by g() controlled by f();"),
        (LAYER + "size 3, show;", LAYER + ", show size 3;"),
        (
            CONNECT + "and Gaussian distribution with radius 2;",
            CONNECT + "and gaussian distribution with radius 2;",
        ),
        ("output a[1, 2];", "output a[1][2];"),
        ("connect a, within [0,0] and [1,1], to b;", "connect a, within [0][0] and [1][1] to b;"),
        ("while (k = 1) {};", "while (k == 1) {}"),
        ("while (k =! 1) {}", "while (k != 1) {}"),
    ],
)
def test_two_spellings_mean_the_same(text, same):
    assert parse(text) == parse(same)


@pytest.mark.parametrize(
    ("clause", "kind", "parameters"),
    [
        ("gaussian distribution with radius 1", "gaussian", [1]),
        ("gaussian distribution with radii 1 and 2 and angle 3", "elliptical", [1, 2, 3]),
        ("linear distribution with size 1 squared", "linear", [1]),
        ("log_polar distribution with radius 1 and logfactor 2", "log_polar", [1, 2]),
        (
            "log_polar_scaled distribution with radius 1 and logfactor 2 and scalefactor 3",
            "log_polar_scaled",
            [1, 2, 3],
        ),
    ],
)
def test_distributions(clause, kind, parameters):
    connect = one(f"{CONNECT} and {clause}, same interconnection pattern;")
    assert connect.distribution.kind == kind
    assert [number.value for number in connect.distribution.parameters] == parameters
    assert connect.same_pattern
    assert not one(f"{CONNECT} and {clause};").same_pattern


@pytest.mark.parametrize(
    ("text", "node"),
    [
        ("const A = 1;", tree.Const),
        ("float a = 1;", tree.Variable),
        ("set a = 1;", tree.Set),
        ('int f("%d");', tree.Function),
        ("float f();", tree.Function),
        ("output a[1][1] handled by f();", tree.Output),
        ("filter a, b with f() producing c;", tree.Filter),
        ("outputconnect a to b;", tree.OutputConnect),
        ("associate a with b;", tree.Associate),
        (CONNECT + ";", tree.Connect),
        ("connect a to b;", tree.OneToOneConnect),
        ("fullconnect a to b;", tree.FullConnect),
        ("for (int k = 0; k < 2; set k = k + 1) { set a = k; }", tree.For),
        ("do { set a = 1; } while (a);", tree.DoWhile),
        ('include "more.nadl";', tree.Include),
    ],
)
def test_each_statement_makes_its_node(text, node):
    assert type(one(text)) is node


def test_else_if_nests():
    outer = one("if (a) { set x = 1; } else if (b < 2) {} else { set x = 3; }")
    (inner,) = outer.otherwise
    assert isinstance(inner.condition, Binary)
    assert inner.otherwise == parse("set x = 3;")


@pytest.mark.parametrize("word", ["controlled", "do", "else", "Gaussian", "if", "include", "input_left"])
def test_words_that_mae_did_not_reserve_are_names(word):
    const, layer = parse(f"const {word} = 1; neuronlayer {word}[{word}][1] with color outputs;")
    assert const.name.text == layer.name.text == layer.size.x.text == word


@pytest.mark.parametrize("text", ["", "\n", "# a last line with no newline"])
def test_a_file_may_be_empty(text):
    assert parse(text) == ()


def test_nodes_know_their_place():
    span = one("\n  associate teacher with pupil;").learner.span
    assert (str(span), span.length) == ("net.nadl:2:26", 5)
