import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
from sklearn.datasets import load_digits, load_wine
from sklearn.decomposition import PCA
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from pymae.recognition import VGRAMClassifier

ROWS, KINDS = load_wine(return_X_y=True)


@parametrize_with_checks([VGRAMClassifier()])
def test_scikit_learns_checks(estimator, check):
    check(estimator)


def test_a_search_over_a_pipeline():
    pipeline = make_pipeline(StandardScaler(), PCA(4), VGRAMClassifier())
    settings = [{"NEURONS": 1, "SYNAPSES": 1}, {"NEURONS": 64}]
    search = GridSearchCV(pipeline, {"vgramclassifier__constants": settings}, cv=3).fit(ROWS, KINDS)
    assert search.best_index_ == 1 and search.best_score_ > 0.9


def test_flat_rows_and_images_are_alike_to_an_image_architecture_even_when_pickled():
    digits = load_digits()
    flat = VGRAMClassifier("digits").fit(digits.data[:200], digits.target[:200])
    square = pickle.loads(
        pickle.dumps(VGRAMClassifier("digits").fit(digits.images[:200], digits.target[:200]))
    )
    assert np.array_equal(flat.predict_proba(digits.data[-99:]), square.predict_proba(digits.images[-99:]))
    assert flat.score(digits.data[-99:], digits.target[-99:]) > 0.85


def test_classes_may_come_late_and_be_forgotten():
    labels = np.array([10, 9, -1])[KINDS]
    stepwise = VGRAMClassifier().partial_fit(ROWS[:50], labels[:50]).partial_fit(ROWS[50:], labels[50:])
    assert np.array_equal(stepwise.predict(ROWS), labels)
    never = VGRAMClassifier().fit(ROWS[labels != 9], labels[labels != 9])
    assert np.array_equal(stepwise.forget(9).predict_proba(ROWS), never.predict_proba(ROWS))


def test_threads_may_predict_at_once():
    alone, shared = VGRAMClassifier().fit(ROWS, KINDS).predict_proba(ROWS), VGRAMClassifier().fit(ROWS, KINDS)
    with ThreadPoolExecutor(4) as threads:
        assert all(np.array_equal(found, alone) for found in threads.map(shared.predict_proba, [ROWS] * 8))
