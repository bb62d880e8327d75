"""The schema's tables list every field that a model file must store."""

from dataclasses import fields

import pytest

from pybplda._data.encoders import ClassEncoder, MultilabelEncoder, TargetScaler
from pybplda._data.features import FeatureSpace
from pybplda._model import FileOptions, TopicModel
from pybplda._model.state import IncrementalState, TrainingHistory
from pybplda._model.weights import InferenceConfig, ModelWeights
from pybplda._serialization import schema
from pybplda._utils.enums import ModelType

# For each table: its dataclasses, and the fields that are deliberately not in it.
TABLE_COVERAGE = {
    "INFERENCE_KEYS": ([InferenceConfig], set()),
    "WEIGHT_KEYS": ([ModelWeights], {"inference"}),  # has its own table
    "TOPIC_MODEL_KEYS": (
        [TopicModel],
        {"model_type", "parameters", "extra_attributes"}  # stored without a table
        | {"weights", "features", "encoder", "history"}  # have their own tables
        | {"visible_mask"}  # applies to one report
        | {"replay_state"},  # stored as arrays
    ),
    "FEATURE_KEYS": ([FeatureSpace], {"vocabulary"}),  # stored as arrays
    "HISTORY_KEYS": ([TrainingHistory], set()),
    # The class fractions are stored as the weights' mean_outputs.
    "CATEGORICAL_ENCODER_KEYS": ([ClassEncoder, MultilabelEncoder], {"class_fractions"}),
    "TARGET_SCALER_KEYS": ([TargetScaler], {"distributions"}),  # has TARGET_DISTRIBUTIONS_KEY
    "INCREMENTAL_STATE_KEYS": ([IncrementalState], set()),
    "FILE_OPTION_KEYS": ([FileOptions], set()),
}
ATTRIBUTE_KEYS = [
    *schema.TOPIC_MODEL_KEYS.values(),
    *schema.FEATURE_KEYS.values(),
    *schema.HISTORY_KEYS.values(),
    *schema.CATEGORICAL_ENCODER_KEYS.values(),
    *schema.TARGET_SCALER_KEYS.values(),
    schema.TARGET_DISTRIBUTIONS_KEY,
]


@pytest.mark.parametrize("table_name", [name for name in vars(schema) if name.endswith("_KEYS")])
def test_a_table_maps_every_field_to_a_distinct_key(table_name):
    table = getattr(schema, table_name)
    dataclass_types, excluded_names = TABLE_COVERAGE[table_name]
    field_names = {field.name for cls in dataclass_types for field in fields(cls)}
    assert field_names == table.keys() ^ excluded_names
    assert len(set(table.values())) == len(table)


def test_attribute_keys_are_distinct_and_pass_the_readers_filter():
    assert len(set(ATTRIBUTE_KEYS)) == len(ATTRIBUTE_KEYS)
    assert all(key.endswith("_") and not key.startswith("_") for key in ATTRIBUTE_KEYS)


@pytest.mark.parametrize("model_type", ModelType)
def test_every_model_type_has_heads_and_nullable_attributes(model_type):
    assert schema.HEADS[model_type]
    assert set(schema.NULLABLE_ATTRIBUTES[model_type]) <= set(ATTRIBUTE_KEYS)
