"""Neither assignment nor an estimator's methods change a `TopicModel`."""

import pickle
from dataclasses import FrozenInstanceError, fields

import pytest
from support.estimators import collect_outputs

from pybplda._model import to_topic_model


@pytest.fixture
def estimator(make_estimator, corpus):
    return make_estimator(3, max_iter=2, random_state=0, n_jobs=1).fit(corpus.texts, corpus.labels)


def test_fields_cannot_be_assigned_or_deleted(estimator):
    model = to_topic_model(estimator)
    for instance in (model, model.weights, model.features, model.history):
        for field in fields(instance):
            with pytest.raises(FrozenInstanceError):
                setattr(instance, field.name, None)
            with pytest.raises(FrozenInstanceError):
                delattr(instance, field.name)


def test_estimator_methods_replace_the_model_instead_of_mutating_it(estimator, corpus):
    model = to_topic_model(estimator)
    expected = pickle.dumps((model.weights, model.parameters, model.list_topic_names()))
    estimator.name_topics({0: "renamed"})
    estimator.partial_fit(corpus.texts, corpus.labels)
    estimator.set_params(random_state=1).fit(corpus.texts, corpus.labels)
    assert to_topic_model(estimator) is not model
    assert pickle.dumps((model.weights, model.parameters, model.list_topic_names())) == expected


def test_writing_to_a_fitted_attribute_does_not_change_the_outputs(estimator, corpus):
    texts = ["", *corpus.texts]
    expected = collect_outputs(estimator, texts)
    for name in ("components_", "topic_shares_", "coef_", "word_weights_", "alpha_"):
        array = getattr(estimator, name, None)
        if array is not None and array.flags.writeable:
            array[...] = 0
    assert collect_outputs(estimator, texts).tobytes() == expected.tobytes()
