"""The estimators' constructors agree with `TrainingConfig` and PARAMETER_NAMES."""

from dataclasses import fields

import pytest

from pybplda import BPLDA, PLSA, BPsLDAClassifier, BPsLDARegressor
from pybplda._model.parameters import PARAMETER_NAMES, RUNTIME_PARAMETERS
from pybplda._training import TrainingConfig
from pybplda._utils.enums import ModelType

ESTIMATOR_BY_MODEL_TYPE = {
    ModelType.CLASSIFIER: BPsLDAClassifier,
    ModelType.REGRESSOR: BPsLDARegressor,
    ModelType.LDA: BPLDA,
    ModelType.PLSA: PLSA,
}


@pytest.mark.parametrize("model_type", ModelType)
def test_constructor_defaults_equal_those_of_training_config(model_type):
    defaults = ESTIMATOR_BY_MODEL_TYPE[model_type]().get_params()
    config = TrainingConfig(model_type=model_type)
    assert defaults == {name: getattr(config, name) for name in defaults}


@pytest.mark.parametrize("model_type", ModelType)
def test_constructor_parameters_are_the_recorded_and_runtime_parameters(model_type):
    names = ESTIMATOR_BY_MODEL_TYPE[model_type]().get_params()
    assert sorted(names) == sorted([*PARAMETER_NAMES[model_type], *RUNTIME_PARAMETERS])


@pytest.mark.parametrize("model_type", ModelType)
def test_the_constructor_stores_each_argument_unchanged(model_type):
    arguments = {name: object() for name in (*PARAMETER_NAMES[model_type], *RUNTIME_PARAMETERS)}
    assert ESTIMATOR_BY_MODEL_TYPE[model_type](**arguments).get_params() == arguments


def test_every_config_field_is_a_parameter_or_a_training_option():
    names = {field.name for field in fields(TrainingConfig)}
    other_names = names.difference(RUNTIME_PARAMETERS, *PARAMETER_NAMES.values())
    assert other_names == {"model_type", "checkpoint", "sharding"}
