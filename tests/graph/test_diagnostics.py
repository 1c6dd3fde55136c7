"""What the compiler says about a wrong architecture, and where it stops."""

import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pymae.errors import SourceError
from pymae.graph.problems import MOST_REPORTED
from pymae.graph.summary import summarise

LAYERS = """const SIDE = 4; int zoom = 1;
input page[8][6] with greyscale outputs; neuronlayer vote[4][4] with greyscale outputs;
neuronlayer soft[4][4] with greyscale outputs; neuronlayer mask[4][4] with b&w outputs;
"""
RANDOM = "random inputs per neuron"
USES_NEW = f"""connect page to new with 4 {RANDOM}; associate new with new;
    filter new with anything(new) producing soft; output shown[4][4]; outputconnect new to shown;"""


@pytest.mark.parametrize(
    ("text", "place", "message"),
    [
        ("const A = SIDES;", "SIDES", "did you mean 'SIDE'?"),
        ("const A = 1 / (SIDE - 4);", "/", "division by zero"),
        ('const A = 1 + "x";', '"x"', "a number is needed"),
        ("const A = B; const B = A; int x = A + B;", "A", "in terms of itself"),
        ("set SIDE = 5;", "SIDE", "is a constant"),
        ("set NEURON_MEMORY_SIZ = 5;", "NEURON_MEMORY_SIZ", "did you mean 'NEURON_MEMORY_SIZE'?"),
        ("if (1) { const A = 1; }", "const", "outside the braces"),
        ('while (0) { include "a"; }', "include", "outside all braces"),
        ('int constant("%q");', '"%q"', "not a format letter"),
        ('int constant(""); int constant("");', "constant", "already declared"),
        ("input page[1][1] with b&w outputs;", "page", "already declared, at net.nadl:2:7"),
        ("output o[4][4]; output o[4][4]; outputconnect vote to o;", "o", "already declared"),
        ("output o[4][4];", "o", "add `outputconnect LAYER to o;`"),
        ("output o[4][3]; outputconnect vote to o;", "outputconnect", "'vote' is 4x4 and 'o' is 4x3"),
        ("output shown[4][4]; outputconnect vote to shwon;", "shwon", "did you mean 'shown'?"),
        ("output o[4][4]; outputconnect o to vote;", "vote", "the output comes after `to`"),
        ("output o[4][4]; outputconnect o to o;", "o", "is an output"),
        ("associate page with vote;", "associate", "'page' is 8x6 and 'vote' is 4x4"),
        ("associate mask with vote;", "associate", "'mask' is b&w and 'vote' is greyscale"),
        ("associate vote with page;", "page", "the teacher is named first"),
        ("fullconnect pgae to vote;", "pgae", "did you mean 'page'?"),
        ("fullconnect vote to page;", "page", "is an input"),
        ("connect page to vote;", "connect", "not 8x6 and 4x4"),
        (f"connect page to vote with -1 {RANDOM};", "-", "cannot have -1 inputs"),
        ("fullconnect page, within [0][0] and [8][5] to vote;", "within", "from [0][0] to [7][5]"),
        ("fullconnect page, within [0][-1] and [1][1] to vote;", "within", "leaves 'page'"),
        ("fullconnect page, within [2][0] and [1][1] to vote;", "within", "lies beyond"),
        (
            f"connect page to vote with 1 {RANDOM} and log_polar distribution with radius 1 and logfactor 1;",
            "1",
            "logfactor",
        ),
        (
            "neuronlayer n[1][1] with b&w outputs size 0; fullconnect page to n; associate n with n;",
            "n",
            "at least 1",
        ),
        (
            "neuronlayer n[1][1] of wisard neurons with color outputs; fullconnect page to n;",
            "n",
            "not color",
        ),
        ("filter vote with strikt(1) producing soft;", "strikt", "did you mean 'strict'?"),
        ("filter vote with qqq() producing soft;", "qqq", "@pymae.filter"),
        ("filter vote with constant() producing soft;", "constant", "is a function, not a filter"),
        ("filter vote with strict() producing soft;", "strict", "needs a value for level"),
        ('filter vote with strict(1, "a", 2) producing soft;', "strict", "at most 2 argument(s)"),
        ('filter vote with strict("a") producing soft;', '"a"', "needs a whole number for 'level'"),
        ('filter vote with strict("%d %s", 1, 2) producing soft;', "2", "asks for a string"),
        ("filter vote with strict(SIDES) producing soft;", "SIDES", "did you mean 'SIDE'?"),
        ("filter vote, soft with strict() producing soft;", "soft", "not the layer 'soft'"),
        ("filter page with strict(1) producing soft;", "page", "'page' is 8x6 and 'soft' is 4x4"),
        ("filter mask with strict(1) producing soft;", "mask", "reads greyscale layers"),
        ("filter soft with strict(1) producing mask;", "mask", "writes greyscale layers"),
        ("filter vote with retina(&zoom) producing soft;", "vote", "needs an input"),
        ("filter page with retina(zoom) producing soft;", "zoom", "written &name"),
        ("filter page with retina(&SIDE) producing soft;", "&", "'SIDE' is a constant"),
        (
            "output o[4][4] handled by output_handler(); outputconnect vote to o;",
            "output_handler",
            "majority_vote",
        ),
        ("input i[1][1] with b&w outputs produced by input_generator();", "input_generator", "dataset_input"),
        # What depends on a broken statement adds no message of its own.
        (f"neuronlayer new[0][4] with b&w outputs; {USES_NEW}", "[", "at least 1"),
        (
            f"neuronlayer new[4][4] of minchington neurons with b&w outputs; {USES_NEW}",
            "minchington",
            "'minchinton'?",
        ),
        (f"const W = Q; neuronlayer new[W][W] with b&w outputs; {USES_NEW}", "Q", "unknown"),
        (f"int w = Q; int h = w; neuronlayer new[4][h] with b&w outputs; {USES_NEW}", "Q", "unknown"),
        (f"if (Q) {{ neuronlayer new[4][4] with b&w outputs; }} {USES_NEW}", "Q", "unknown"),
        ("output o[4][4]; if (Q) { outputconnect vote to o; }", "Q", "unknown"),
        ("int k = 0; while (k < 3) { set k = k + Q; }", "Q", "unknown"),
        ("int k = Q; while (1) { set k = k + 1; }", "Q", "unknown"),
        ("for (int k = 0; k < 9; set k = k + 1) { fullconnect Q to vote; }", "Q", "no layer"),
        # The stated limits.
        ("input i[20000][20000] with b&w outputs;", "[", "limit of 134,217,728 cells"),
        ("input i[99999999999.][1] with b&w outputs;", "99999999999.", "for an int"),
        (f"connect page to vote with 4097 {RANDOM};", "connect", "the limit is 4,096"),
        (
            f"neuronlayer n[11000][11000] with b&w outputs; connect page to n with 4096 {RANDOM};",
            "n",
            "limit of 80%",
        ),
        ("while (1) { }", "while", "does not end"),
        ("do { set zoom = 1; } while (zoom);", "do", "does not end"),
        ("while (1) { fullconnect page to vote; }", "fullconnect", "limit of 5,000"),
        pytest.param(
            f"while (1) {{ set zoom = {'+'.join(['(' + '+'.join('1' * 30) + ')'] * 30)}; }}",
            "while",
            "does not end",
            id="costly loop",
        ),
        pytest.param(
            "".join(f"const C{n} = C{n + 1};" for n in range(5000)) + "const C5000 = 1;",
            "C",
            "limit of",
            id="long chain",
        ),
        pytest.param(
            "".join(f"const C{n} = C{n + 1}{' + 1' * 50};" for n in range(50)) + "const C50 = 1;",
            "C",
            "limit of",
            id="deep chain",
        ),
        pytest.param("if (1) {" * 5000 + "}" * 5000, "", "limit of 100 levels", id="deep nesting"),
    ],
)
def test_a_mistake_gets_one_message_at_its_place(errors_in, text, place, message):
    ((marked, said),) = errors_in(LAYERS + text)
    assert place in marked
    assert message in said


def test_independent_mistakes_are_all_reported_in_order(errors_in):
    found = errors_in(
        f"{LAYERS} fullconnect one to two;\n const A = three;\n filter page with four() producing soft;"
    )
    assert [marked for marked, _ in found] == ["one", "two", "three", "four"]


def test_messages_stop_at_a_limit(errors_in):
    assert len(errors_in("const A = 1;" + "set A = 2;" * 50)) == MOST_REPORTED


def test_constants_built_on_each_other_are_worked_out_once(graph_of):
    doubling = "".join(f"const C{n} = C{n + 1} + C{n + 1};" for n in range(60))
    assert graph_of(f"{doubling} const C60 = 1.0;").constants["C0"] == 2.0**60


def test_too_many_includes_are_refused(errors_in, tmp_path):
    for number in range(102):
        (tmp_path / f"{number}.nadl").write_text(f'include "{number + 1}.nadl";')
    assert "limit of 100 included files" in errors_in('include "0.nadl";', tmp_path / "net.nadl")[0][1]


@pytest.mark.parametrize(
    ("text", "note"),
    [
        ("fullconnect page to vote;", "add `associate vote with vote;`"),
        ("neuronlayer vote[1][1] with b&w outputs;", "replaces the layer 'vote' of line 2"),
        ("input i[2][2] with b&w outputs and 2 pyramid copies;", "first level"),
        ('filter page with anything("%d %d", 1) producing soft;', "names 2 arguments, but 1 follow"),
        ('int qqq("%d");', "@pymae.function"),
        ("neuronlayer n[1][1] of minchinton_fat_fast neurons with b&w outputs;", "exactly"),
    ],
)
def test_a_doubtful_statement_gets_a_note(graph_of, text, note):
    (found,) = graph_of(LAYERS + text).notices
    assert note in found.message


EVERY_STATEMENT = f"""{LAYERS} const NAME = SIDE > 2 ? "a" : "b";
    float rate = (float) 1 / 3; int constant("%d");
    set NEURON_MEMORY_SIZE = 2 * SIDE;
    input eye[4, 4] with color outputs produced by anything("%s %p", NAME, &rate)
        controlled by anything(vote), show;
    neuronlayer deep[SIDE][SIDE] of minchinton neurons color sensitive with b&w outputs size 5, show;
    output shown[4][4] handled by anything(1); outputconnect vote to shown;
    filter shown with strict(SIDE % 3, NAME) producing soft; filter eye with retina(&zoom) producing mask;
    associate mask with deep; connect soft to vote; fullconnect eye to deep;
    for (int k = 0; k < 2; set k = k + 1) {{
        if (k) {{ connect page, within [k][0] and [4][4] to deep with 3 {RANDOM}
            and log_polar distribution with radius 1 and logfactor 2, same interconnection pattern; }}
        else {{ do {{ set zoom = zoom - 1; }} while (0); }} }}"""
TOKEN = re.compile(r'"[^"]*"|b&w|[\w.]+|\S')
TOKENS = TOKEN.findall(EVERY_STATEMENT)
WORDS = "SIDE NAME zoom rate k page vote mask eye deep deep_out shown anything strict retina color b&w"
OPERANDS = [*WORDS.split(), *"01234", "-1", "0.5", "2147483647", "9" * 300 + ".", '""', '"%p"']
PLACES = [index for index, token in enumerate(TOKENS) if token in OPERANDS]
# Swapping operands mostly keeps the syntax, and so reaches the checks behind the parser.
MUTATIONS = st.lists(st.tuples(st.sampled_from(PLACES), st.sampled_from(OPERANDS)), max_size=3) | st.lists(
    st.tuples(st.integers(0, len(TOKENS) - 1), st.sampled_from(["", *TOKENS])), max_size=2
)


def test_the_architecture_that_is_mutated_is_valid(graph_of):
    assert len(graph_of(" ".join(TOKENS)).connections) == 3


@settings(derandomize=True, max_examples=200, deadline=None)
@given(MUTATIONS)
def test_any_mutation_gives_a_graph_or_a_located_error(graph_of, mutations):
    text = " ".join(dict(mutations).get(index, token) for index, token in enumerate(TOKENS))
    try:
        report = summarise(graph_of(text))
    except SourceError as error:
        assert re.match(r"net\.nadl:1:\d+: .+\n.+\n +\^", str(error))
    else:
        assert report.startswith("net.nadl: no errors")
