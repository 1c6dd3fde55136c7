from dataclasses import replace

import numpy as np
import pytest
from sklearn.datasets import load_digits, load_wine, make_classification

from pymae import PymaeError, write_image
from pymae.engine.archive import read_archive
from pymae.kernels.threads import get_threads, set_threads
from pymae.recognition.classifier import Classifier
from pymae.recognition.examples import Examples
from pymae.recognition.prediction import Prediction, Score

FOR_IMAGES = ["images", "digits", "fashion", "faces"]
OWN = """
input page[16][16] with greyscale outputs;
input answer[6][6] with greyscale outputs;
neuronlayer vote[6][6] of minchinton neurons with greyscale outputs;
connect page to vote with 64 random inputs per neuron and gaussian distribution with radius 3;
associate answer with vote;
"""


def examples_of(samples, labels):
    return Examples(samples, list(map(str, range(len(samples)))), list(map(str, labels)))


def part(examples, chosen):
    names, labels = (np.array(texts)[chosen].tolist() for texts in (examples.names, examples.labels))
    return Examples(examples.samples[chosen], names, labels)


def fitted(examples, architecture=None, **options):
    classifier = Classifier.create(examples, architecture, **options)
    classifier.learn(examples)
    return classifier


def score(classifier, examples):
    return Score.of(classifier.predict(examples), examples.labels)


def assert_alike(first, second, queries):
    np.testing.assert_equal(vars(first.predict(queries)), vars(second.predict(queries)))


@pytest.fixture(params=[*FOR_IMAGES, "table"])
def task(request, letters):
    """An architecture, examples of the classes 0, 1 and 2, and queries."""
    if request.param != "table":
        return request.param, letters("012", 8), letters("0123", 5, seed=1)
    wine = examples_of(*load_wine(return_X_y=True))
    return "table", part(wine, np.s_[::2]), part(wine, np.s_[1::2])


@pytest.mark.parametrize("architecture", FOR_IMAGES)
def test_five_examples_a_class_are_enough_for_letters(architecture, letters):
    assert score(fitted(letters("ABEKOX", 5), architecture), letters("ABEKOX", 10, seed=1)).accuracy > 0.9


def test_the_default_beats_nearest_neighbour_on_pixels():
    digits = load_digits()
    known, queries = (
        part(examples_of(digits.images, digits.target), cut) for cut in (np.s_[:50], np.s_[-300:])
    )
    nearest = ((queries.samples[:, None] - known.samples) ** 2).sum(axis=(2, 3)).argmin(axis=1)
    assert score(fitted(known), queries).accuracy > np.mean(np.array(known.labels)[nearest] == queries.labels)


def test_forgetting_a_class_gives_the_model_that_never_saw_it(task):
    architecture, examples, queries = task
    classifier = fitted(examples, architecture)
    assert "1" in classifier.predict(queries).labels
    classifier.forget(["1"])
    assert_alike(classifier, fitted(part(examples, np.array(examples.labels) != "1"), architecture), queries)


def test_forgetting_examples_gives_the_model_that_never_saw_them(task):
    architecture, examples, queries = task
    classifier = fitted(examples, architecture)
    classifier.forget(names=examples.names[:7])
    assert_alike(classifier, fitted(part(examples, np.s_[7:]), architecture), queries)


def test_learning_in_two_sittings_equals_learning_at_once(task, tmp_path):
    architecture, examples, queries = task
    examples = part(examples, np.argsort(examples.labels)[::-1])
    fitted(part(examples, np.s_[:10]), architecture).save(tmp_path / "model.pymae")
    classifier = Classifier.open(tmp_path / "model.pymae")
    classifier.learn(part(examples, np.s_[10:]))
    assert_alike(classifier, fitted(examples, architecture), queries)


def test_an_answer_does_not_depend_on_the_rest_of_its_batch(task):
    architecture, examples, queries = task
    classifier = fitted(examples, architecture)
    alone = Prediction.joined([classifier.predict(part(queries, [index])) for index in range(len(queries))])
    np.testing.assert_equal(vars(alone), vars(classifier.predict(queries)))


def test_threads_do_not_change_an_answer(letters, tmp_path):
    examples = letters("AB", 60)
    files = [tmp_path / f"{name}.bmp" for name in examples.names]
    for file, image in zip(files, examples.samples, strict=True):
        write_image(file, image.repeat(3, axis=0).repeat(3, axis=1))
    classifier, before, answers = fitted(letters("AB", 3, seed=1)), get_threads(), []
    for count in (1, 3, before):
        set_threads(count)
        answers.append(vars(classifier.predict(replace(examples, samples=files))))
    np.testing.assert_equal(answers[0], answers[1])


def test_a_training_example_recalls_itself(task):
    architecture, examples, _ = task
    classifier = fitted(examples, architecture)
    classifier.forget(names=examples.names[:3])
    place, _ = classifier.predict(part(examples, [11])).evidence(0)[0]
    assert classifier.learnt.names[place] == examples.names[11]


@pytest.mark.parametrize("separation", [0.4, 2])
def test_confidence_follows_how_hard_the_task_is(separation):
    data = examples_of(*make_classification(5000, 6, n_informative=4, class_sep=separation, random_state=0))
    classifier, queries = fitted(part(data, np.s_[:1000])), part(data, np.s_[1000:])
    assert score(classifier, queries).calibration_error < 0.03


def test_calibration_error_is_the_mean_gap_within_bins():
    probabilities = np.array([[0.9, 0.1], [0.9, 0.1], [0.45, 0.55], [0, 1]])
    prediction = Prediction(np.array(["a", "b"]), probabilities, 1 - probabilities, None, None)
    result = Score.of(prediction, ["a", "b", "b", "b"])
    assert (result.accuracy, result.majority_accuracy, result.confusion) == (0.75, 0.25, [[1, 0], [1, 2]])
    assert result.calibration_error == pytest.approx((0.8 + 0.45 + 0) / 4)


@pytest.mark.parametrize("architecture", FOR_IMAGES)
def test_a_saved_model_shows_nothing_of_its_images_outside_its_memories(architecture, letters, tmp_path):
    def saved_layers(examples):
        fitted(examples, architecture).save(tmp_path / "model.pymae")
        saved = read_archive(tmp_path / "model.pymae")
        assert saved["state"]["classifier"]["learnt"]["samples"].size == 0
        return {name: layer for name, layer in saved["layers"].items() if name not in saved["neurons"]}

    np.testing.assert_equal(saved_layers(letters("AB", 2)), saved_layers(letters("XO", 2)))


def test_kept_images_go_when_their_examples_do(letters):
    examples = letters("AB", 3)
    classifier = fitted(examples, constants={"SIDE": 32}, keep_images=True)
    classifier.forget(["A"])
    assert np.array_equal(classifier.learnt.samples, examples.samples[np.array(examples.labels) == "B"])


def test_images_from_0_to_1_are_the_same_images(letters):
    classifier, queries = fitted(letters("AB", 3)), letters("AB", 3, seed=1)
    floats = classifier.predict(replace(queries, samples=queries.samples / 255))
    assert np.array_equal(floats.probabilities, classifier.predict(queries).probabilities)


def test_a_failure_late_in_learning_adds_nothing(letters):
    classifier, twin = fitted(letters("AB", 3), "digits"), fitted(letters("AB", 3), "digits")
    images = np.ones((1100, 4, 4))
    images[-1] = np.nan
    with pytest.raises(PymaeError, match="NaN"):
        classifier.learn(examples_of(images, ["A"] * len(images)))
    assert_alike(classifier, twin, replace(letters("AB", 1), samples=images[:2]))


@pytest.mark.parametrize("memory", ["", " using shared memory", " size 100"])
def test_a_plain_architecture_of_ones_own_classifies(memory, letters, tmp_path):
    (tmp_path / "own.nadl").write_text(OWN.replace("outputs;\nconnect", f"outputs{memory};\nconnect"))
    assert score(fitted(letters("XO", 10), tmp_path / "own.nadl"), letters("XO", 10, seed=1)).accuracy > 0.9


@pytest.mark.filterwarnings("ignore::pymae.Notice")
@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("associate answer with vote;", "", "no layer can learn"),
        ("input page", "input other[2][2] with color outputs; input page", "one input for samples, not 2"),
        ("greyscale", "b&w", "needs greyscale outputs"),
        ("of minchinton", "of minchinton_kcorrelate", "cannot classify"),
        ("input page", "const COLUMNS = 3; input page", r"a table's input is \[COLUMNS\]\[1\]"),
    ],
)
def test_an_architecture_that_cannot_classify_is_refused(old, new, message, letters, tmp_path):
    (tmp_path / "own.nadl").write_text(OWN.replace(old, new))
    with pytest.raises(PymaeError, match=message):
        fitted(letters("XO", 1), tmp_path / "own.nadl")
