import pytest

from pymae.errors import Source
from pymae.language import cdl_tree as tree
from pymae.language.cdl import parse_cdl


def parse(text):
    return parse_cdl(Source("script.cdl", text))


def one(text):
    (statement,) = parse(text)
    return statement


@pytest.mark.parametrize(
    ("text", "same"),
    [
        ("x = 0 == 1 < 2;", "x = (0 == 1) < 2;"),
        ("x = 1 | 2 & 4;", "x = (1 | 2) & 4;"),
        ("x = a << b + c * -d;", "x = a << (b + (c * (-d)));"),
        ("x = a || b && c & d;", "x = a || (b && (c & d));"),
        ("if (a) if (b) quit; else pause;", "if (a) { if (b) { quit; } else { pause; } }"),
        ("while (a) if (b) quit; else pause;", "while (a) { if (b) quit; else pause; }"),
        ("do quit; while (a);", "do { quit; } while (a);"),
        ("save a to scan_01.pgm;", 'save a to "scan_01.pgm";'),
        ("load a from 3rd;", 'load a from "3rd";'),
        ("key 'q';", 'key "q";'),
        ("key 'q;", 'key "q";'),
        ("quit; /* a\n # b */ pause; # c", "quit; pause;"),
    ],
)
def test_two_spellings_mean_the_same(text, same):
    assert parse(text) == parse(same)


@pytest.mark.parametrize(
    ("text", "node"),
    [
        ("int a;", tree.Variable),
        ("float a[n + 1];", tree.Array),
        ("a[1] = b[2];", tree.Assign),
        ("f();", tree.Evaluate),
        ("time;", tree.Evaluate),
        ("for (;;) {}", tree.For),
        ('include "a.cdl";', tree.Include),
        ("forward neural_layers;", tree.ForwardPhase),
        ("forward a, b;", tree.Forward),
        ("run 2;", tree.Run),
        ("train a;", tree.Train),
        ("sparse_train network, 2.5;", tree.SparseTrain),
        ("clear a memory;", tree.ClearMemory),
        ("clear a;", tree.Clear),
        ("destroy network;", tree.Destroy),
        ("correlate a, b;", tree.Correlate),
        ("prune network;", tree.Prune),
        ("test_connections_v a;", tree.TestConnections),
        ("move a to -1, 2;", tree.Move),
        ("push position of a;", tree.PushPosition),
        ("pop position of a;", tree.PopPosition),
        ("toggle draw_active;", tree.Toggle),
        ("draw a based on b move;", tree.Draw),
        ("draw output a;", tree.Draw),
        ("draw_y a based on b move;", tree.DrawBar),
        ("rand a;", tree.Rand),
        ("copy a;", tree.Copy),
        ("paste a;", tree.Paste),
        ("key 3 + 4;", tree.Key),
        ('unload to "a.mem";', tree.Unload),
        ('reload "a" from "a.txt";', tree.Reload),
        ('print("a", 1, "b", f(2));', tree.Print),
        ("wait display;", tree.WaitDisplay),
    ],
)
def test_each_statement_makes_its_node(text, node):
    assert type(one(text)) is node


def test_network_stands_for_all_layers():
    assert one("clear network memory;").layers is None
    assert [name.text for name in one("clear a, b memory;").layers] == ["a", "b"]


def test_a_for_may_declare_its_counter():
    loop = one("for (int k = 0; k < 3; k = k + 1) quit;")
    assert (loop.start, loop.step, *loop.body) == parse("int k = 0; k = k + 1; quit;")


@pytest.mark.parametrize("word", ["for", "include", "return", "break", "input", "TRUE"])
def test_words_that_mae_did_not_reserve_are_names(word):
    _, assign, element, train = parse(f"int {word}; {word} = {word} + 1; {word}[0] = 1; train {word};")
    assert assign.target.text == assign.value.left.text == element.target.array.text == word
    assert train.layers[0].text == word


def test_strings_have_no_escapes():
    assert one(r'print("a\n\");').items[0].value == "a\\n\\"
