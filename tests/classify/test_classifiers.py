"""Posteriors agree with R, SciPy and scikit-learn; bad input is refused by its cause."""

import json
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse, special, stats
from sklearn import naive_bayes

import statlib as sl
from statlib import classify
from statlib.classify import LDA, QDA, BernoulliNB, CategoricalNB, GaussianNB, MultinomialNB
from statlib.text import speaking

R = json.loads(Path(__file__).with_name("reference.json").read_text(encoding="utf-8"))
CRABS = sl.datasets.load("crabs")
TRAIN = CRABS.drop(range(40, 50))
SIZES = ["fl", "rw", "cl", "cw", "bd"]
GROUP = TRAIN["species"] + TRAIN["sex"]
NORMAL, DISCRETE = [GaussianNB, LDA, QDA], [CategoricalNB, MultinomialNB, BernoulliNB]
every_model = pytest.mark.parametrize("model", NORMAL + DISCRETE)
normal_model = pytest.mark.parametrize("model", NORMAL)
seeded = settings(derandomize=True, deadline=None, max_examples=15)
shapes = given(seed=st.integers(0, 10**6), p=st.integers(1, 5), K=st.integers(2, 4))


def counts(seed=0, p=3, K=2, n=60):
    rng = np.random.default_rng(seed)
    y = np.concatenate([np.arange(10 * K) % K, rng.integers(K, size=n - 10 * K)])
    return rng.poisson(1 + y[:, None], size=(n, p)), y


def table():
    X, y = counts()
    return pd.DataFrame(X, columns=list("uvw")), pd.Series(np.array(["a", "b"])[y])


@normal_model
def test_matches_r(model):
    fit = model().fit(TRAIN[SIZES], GROUP)
    assert_allclose(fit.predict_proba(CRABS.iloc[R["rows"]]), R[model.__name__], rtol=1e-9)


@pytest.mark.parametrize("model", [LDA, QDA])
def test_priors_match_r_in_order_or_by_name(model):
    named = {"OM": 0.4, "BF": 0.1, "OF": 0.3, "BM": 0.2}
    for priors in ([0.1, 0.2, 0.3, 0.4], named, pd.Series(named)):
        posterior = model(priors).fit(TRAIN[SIZES], GROUP).predict_proba(CRABS.iloc[R["rows"]])
        assert_allclose(posterior, R[f"{model.__name__}_priors"], rtol=1e-9)


def test_discriminant_coordinates_match_r_up_to_sign():
    fit = LDA().fit(TRAIN[SIZES], GROUP)
    ours = fit.transform(CRABS.iloc[R["rows"]])
    assert_allclose(ours * np.sign(ours[0] * R["coordinates"][0]), R["coordinates"], rtol=1e-9)
    assert (fit.transform(fit.means[-1]) > 0).all()


def test_linear_scores_give_the_posterior():
    fit = LDA().fit(TRAIN[SIZES], GROUP)
    scores = CRABS[SIZES].to_numpy()[R["rows"]] @ fit.coef.T + fit.intercept
    assert_allclose(special.softmax(scores, axis=1), R["LDA"], rtol=1e-9)


def test_categories_match_r():
    penguins = sl.datasets.load("penguins")
    fit = CategoricalNB().fit(penguins[["island", "sex", "year"]], penguins["species"])
    assert fit.n_dropped == 11
    assert_allclose(fit.predict_proba(penguins.dropna().iloc[R["rows"]]), R["CategoricalNB"])
    with pytest.warns(UserWarning, match="'island'.*Anvers"):
        posterior = fit.predict_proba({"year": 2008, "sex": "male", "island": "Anvers"})
    assert_allclose(posterior, R["unseen"])


@normal_model
@seeded
@shapes
def test_matches_scipy_densities_whatever_the_units(model, seed, p, K):
    X, y = counts(seed, p, K)
    rng = np.random.default_rng(seed)
    X = X + rng.normal(size=X.shape)
    groups = [X[y == k] for k in range(K)]
    own = [np.atleast_2d(np.cov(rows.T)) for rows in groups]
    pooled = np.average(own, axis=0, weights=np.bincount(y) - 1)
    covariances = {QDA: own, LDA: [pooled] * K, GaussianNB: [np.diag(np.diag(S)) for S in own]}
    joint = np.transpose(
        [
            len(rows) * stats.multivariate_normal(rows.mean(axis=0), S).pdf(X)
            for rows, S in zip(groups, covariances[model], strict=True)
        ]
    )
    expected = joint / joint.sum(axis=1, keepdims=True)
    assert_allclose(model().fit(X, y).predict_proba(X), expected, atol=1e-11)
    moved = (X + 1e7) * 10.0 ** rng.integers(-12, 12, p)
    assert_allclose(model().fit(moved, y).predict_proba(moved), expected, atol=1e-6)


@pytest.mark.parametrize("model", DISCRETE)
@seeded
@shapes
def test_matches_scikit_learn(model, seed, p, K):
    X, y = counts(seed, p, K)
    if model is CategoricalNB:  # scikit-learn counts a skipped code as a category
        X = np.transpose([np.unique(column, return_inverse=True)[1] for column in X.T])
    alpha = 0.1 + seed % 3
    peer = getattr(naive_bayes, model.__name__)(alpha=alpha).fit(X, y)
    assert_allclose(model(alpha).fit(X, y).predict_proba(X), peer.predict_proba(X), rtol=1e-10)


@every_model
def test_blocks_of_rows_join_up(model, monkeypatch):
    X, y = counts(n=2500)
    fit = model().fit(X, y)
    whole = fit.predict_proba(X)
    monkeypatch.setattr(classify._data, "BLOCK", 1)
    assert_allclose(fit.predict_proba(X), whole)
    assert_array_equal(fit.predict(X), whole.argmax(axis=1))


@every_model
def test_columns_are_matched_by_name(model):
    X, y = table()
    fit = model().fit(X, y)
    expected = fit.predict_proba(X.to_numpy())
    assert_allclose(fit.predict_proba(X[["w", "u", "v"]].assign(note="x")), expected)
    for row in (X.iloc[1][::-1], X.iloc[1].tolist(), X.iloc[1][::-1].to_dict()):
        assert_allclose(fit.predict_proba(row), expected[[1]])
    with pytest.raises(ValueError, match="no column 'w'"):
        fit.predict(X[["u", "v"]])
    with pytest.raises(ValueError, match="3 features.*2 columns"):
        fit.predict(X.to_numpy()[:, :2])


@every_model
@pytest.mark.filterwarnings("ignore:.*never seen in training")
def test_missing_rows_are_dropped_and_counted(model):
    X, y = table()
    clean = model().fit(X[2:], y[2:])
    X.loc[0, "u"], y[1] = np.nan, None
    fit = model().fit(X, y)
    assert "2 rows with missing values were dropped" in repr(fit)
    assert_allclose(fit.predict_proba(X)[2:], clean.predict_proba(X[2:]))
    assert np.isnan(fit.predict_proba(X)[0]).all()
    assert fit.predict(X.iloc[[0, 2]]).tolist() == [None, *clean.predict(X[2:3])]


@every_model
def test_input_is_left_alone(model):
    X, y = counts()
    X = X.astype(float)
    model().fit(X, y).predict_proba(X)
    assert_array_equal(X, counts()[0])


@every_model
def test_bad_input(model):
    X, y = table()
    for cause, features, labels in [
        ("two classes", X, ["a"] * len(X)),
        ("two classes", X[:0], y[:0]),
        ("same number of rows", X, y[1:]),
        ("different orders", X, y[::-1]),
        ("one column", X, X),
        ("mix the types", X, [1, *y[1:]]),
        ("class 'b' has a missing value", X.assign(u=X["u"].mask(y == "b")), y),
    ]:
        with pytest.raises(ValueError, match=cause):
            model().fit(features, labels)
    for priors in ([0.5, 0.6], [1.0], [1.5, -0.5], {"a": 0.5, "c": 0.5}):
        with pytest.raises(ValueError, match="priors needs"):
            model(priors=priors).fit(X, y)
    with pytest.raises(ValueError, match="fit"):
        model().predict(X)


def test_singular_covariance_names_the_class():
    x1 = [1.0, 1.8, 2.4, 1.3, 2.9, 2.6, 3.7, 3.1, 4.4, 3.9, 2.8]
    x2 = [2.0, 3.6, 4.8, 2.6, 5.8, 1.2, 4.1, 2.2, 3.0, 5.5, 3.3]
    with pytest.raises(ValueError, match="singular: within class 'a', the features 'x1', 'x2'"):
        QDA().fit({"x1": x1, "x2": x2}, list("aaaaabbbbbb"))


@pytest.mark.parametrize("model", [LDA, QDA])
def test_dependent_features_are_named(model):
    X = TRAIN[SIZES].assign(total=TRAIN["fl"] + TRAIN["cw"] / 3)
    with pytest.raises(ValueError, match="features 'fl', 'cw', 'total' are"):
        model().fit(X, GROUP)
    with pytest.raises(ValueError, match="needs.* rows"):
        model().fit(X.iloc[::30], GROUP.iloc[::30])


@normal_model
@pytest.mark.parametrize("constant", [[0.0, 0.0], [0.1, 0.1], [0.3, 0.1 + 0.2]])
def test_constant_feature_is_named(model, constant):
    X, y = table()
    with pytest.raises(ValueError, match="'c' is constant within (class 'a'|every class)"):
        model().fit(X.assign(c=constant * 30), y)


@normal_model
def test_far_away_points_do_not_underflow(model):
    fit = model().fit([1, 3, 5, 7], list("aabb"))
    assert fit.predict_proba([-1e6, 1e6]).tolist() == [[1, 0], [0, 1]]


@pytest.mark.parametrize("model", DISCRETE)
def test_without_smoothing_an_unseen_outcome_rules_a_class_out(model):
    fit = model(smoothing=0).fit([[1, 0], [0, 1]], ["a", "b"])
    assert fit.predict_proba([[1, 0], [0, 1]]).tolist() == [[1, 0], [0, 1]]
    with pytest.raises(ValueError, match="Row 1 .*probability zero"):
        fit.predict([[1, 0], [1, 1]])
    with pytest.raises(ValueError, match="zero or more"):
        model(smoothing=-1)


@pytest.mark.parametrize("model", [MultinomialNB, BernoulliNB])
def test_counts_may_be_sparse_but_not_negative(model):
    X, y = counts()
    packed = sparse.csr_array(X)
    assert_allclose(
        model().fit(packed, y).predict_proba(packed), model().fit(X, y).predict_proba(X)
    )
    with pytest.raises(ValueError, match="negative"):
        model().fit(X - 1, y)


def test_prints_in_chinese_and_escapes_labels():
    fit = LDA().fit([1, 3, 5, 7], ["<b>", "<b>", "乙", "乙"])
    with speaking("zh"):
        assert "先验概率" in repr(fit)
    assert "&lt;b&gt;" in fit._repr_html_()


@every_model
def test_rows_and_priors_are_matched_by_label(model):
    X, y = table()
    X = X.rename(index="row {}".format)
    y = pd.Series(list(y), X.index)
    priors = y.value_counts(normalize=True).sort_index()[::-1]
    expected = model().fit(X, y).predict_proba(X)
    for features in X, dict(X.items()) | {"v": X["v"][::-1]}:
        assert_allclose(model(priors=priors).fit(features, y[::-1]).predict_proba(X), expected)
    with pytest.raises(ValueError, match="labels differ"):
        model().fit(X[1:], y[:-1])
    with pytest.raises(ValueError, match="and no other"):
        model(priors={**priors, "another": 0.2}).fit(X, y)


@every_model
def test_a_lone_column_is_matched_by_name(model):
    X, y = table()
    fit = model().fit(X["u"], y)
    assert_allclose(fit.predict_proba(X["u"]), fit.predict_proba(X))
    assert_allclose(fit.predict_proba(X.iloc[3][::-1]), fit.predict_proba(X)[[3]])
    with pytest.raises(ValueError, match="no column 'u'"):
        fit.predict(X["v"])


@every_model
def test_a_fit_ignores_later_edits(model):
    X, y = counts()
    given = X.astype(float), y.copy(), np.bincount(y) / len(y)
    fit = model(priors=given[2]).fit(*given[:2])
    for array in given:
        array[:] = 0
    assert_allclose(fit.predict_proba(X), model().fit(X, y).predict_proba(X))
    assert fit.classes.tolist() == sorted(set(y))
