"""Conversion between `TopicModel` and a model file, by the tables of `schema`."""

from typing import Any

import numpy as np

from pybplda._data.encoders import (
    CategoricalEncoder,
    TargetEncoder,
    TargetScaler,
    create_categorical_encoder,
)
from pybplda._data.features import FeatureSpace
from pybplda._data.labels import LabelFormat
from pybplda._data.target_distribution import TargetDistribution, TargetDistributions
from pybplda._data.vocabulary import Vocabulary
from pybplda._model import FileOptions, TopicModel
from pybplda._model.parameters import PARAMETER_NAMES
from pybplda._model.state import IncrementalState, ReplayState, TrainingHistory
from pybplda._model.weights import InferenceConfig, ModelWeights
from pybplda._serialization import schema
from pybplda._serialization.container import ModelFileError
from pybplda._serialization.model_file import ModelFile, read_model_file, write_model_file
from pybplda._serialization.schema import KeyTable, pop_fields, to_file_keys
from pybplda._utils.enums import ModelType
from pybplda._utils.files import FilePath
from pybplda._utils.validation import MAX_LAYERS, check_integer, check_number

# The fields of TopicModel that are dataclasses, each stored as one mapping.
_NESTED_FIELDS: dict[str, tuple[type, KeyTable]] = {
    "incremental_state": (IncrementalState, schema.INCREMENTAL_STATE_KEYS),
    "file_options": (FileOptions, schema.FILE_OPTION_KEYS),
}


def save_model(model: TopicModel, path: FilePath) -> None:
    """Write ``model`` to ``path`` atomically."""
    arrays = to_file_keys(model.weights.to_arrays(), schema.WEIGHT_KEYS)
    if model.vocabulary is not None:
        arrays |= model.vocabulary.to_arrays()
    if model.replay_state is not None:
        arrays |= to_file_keys(model.replay_state.to_arrays(), schema.REPLAY_ARRAY_NAMES)
    inference = to_file_keys(vars(model.weights.inference), schema.INFERENCE_KEYS)
    attributes = _collect_attributes(model)
    parameters = dict(model.parameters)
    for name, default in schema.OPTIONAL_PARAMETERS.items():
        if parameters.get(name) == default:
            del parameters[name]
    write_model_file(
        path,
        model.model_type,
        parameters,
        attributes,
        arrays,
        inference,
        decode=decode_topic_model,
    )


def load_model(path: FilePath) -> TopicModel:
    """Read the topic model at ``path``."""
    model_file = read_model_file(path)
    if model_file.holds_word_vectors:
        raise ModelFileError(f"{path} holds word vectors, not a topic model.")
    return decode_topic_model(model_file)


def decode_topic_model(model_file: ModelFile) -> TopicModel:
    """Build the model of ``model_file``, and check that its parts are consistent."""
    with model_file.report_inconsistency():
        model_type = ModelType(model_file.estimator_name)
        parameters = model_file.decode_parameters(PARAMETER_NAMES[model_type])
        attributes = model_file.decode_attributes()
        weights = _decode_weights(model_file, model_type)
        features = _decode_features(attributes, model_file.arrays, weights)
        encoder = _decode_encoder(attributes, model_type, weights)
        history = TrainingHistory(**pop_fields(attributes, schema.HISTORY_KEYS))
        _check_class_scores(history, len(weights.coef))
        fields = pop_fields(attributes, schema.TOPIC_MODEL_KEYS)
        for name, (field_type, table) in _NESTED_FIELDS.items():
            if name in fields:
                fields[name] = _decode_dataclass(field_type, fields[name], table)
        if "custom_topic_names" in fields:
            fields["custom_topic_names"] = tuple(fields["custom_topic_names"])
        if arrays := pop_fields(dict(model_file.arrays), schema.REPLAY_ARRAY_NAMES):
            fields["replay_state"] = ReplayState.from_arrays(
                arrays, weights.inference.head, weights.n_words, len(weights.coef)
            )
        return TopicModel(
            model_type,
            parameters,
            weights,
            features,
            encoder,
            history,
            extra_attributes=attributes,
            **fields,
        )


def _collect_attributes(model: TopicModel) -> dict[str, Any]:
    fields = dict(vars(model))
    for name, (_, table) in _NESTED_FIELDS.items():
        if (value := fields[name]) is not None:
            entries = value.to_dict() if isinstance(value, FileOptions) else vars(value)
            fields[name] = to_file_keys(entries, table)
    if (state := fields["incremental_state"]) is not None:
        for key, default in schema.INCREMENTAL_STATE_DEFAULTS.items():
            if state[key] == default:
                del state[key]
    attributes = to_file_keys(fields, schema.TOPIC_MODEL_KEYS)
    attributes |= to_file_keys(vars(model.features), schema.FEATURE_KEYS)
    attributes |= to_file_keys(vars(model.history), schema.HISTORY_KEYS)
    if isinstance(encoder := model.encoder, CategoricalEncoder):
        encoder_fields = vars(encoder) | {"class_weights": encoder.get_class_weights()}
        attributes |= to_file_keys(encoder_fields, schema.CATEGORICAL_ENCODER_KEYS)
    elif isinstance(encoder, TargetScaler):
        attributes |= to_file_keys(vars(encoder), schema.TARGET_SCALER_KEYS)
        if encoder.distributions is not None:
            columns = encoder.distributions.columns
            attributes[schema.TARGET_DISTRIBUTIONS_KEY] = [each.to_fields() for each in columns]
    nullable = schema.NULLABLE_ATTRIBUTES[model.model_type]
    present = {key: x for key, x in attributes.items() if x is not None or key in nullable}
    return dict(model.extra_attributes) | present


def _decode_dataclass[T](dataclass_type: type[T], entries: Any, table: KeyTable) -> T:
    remaining = dict(entries)
    fields = pop_fields(remaining, table)
    if remaining:
        raise ValueError(f"the key {next(iter(remaining))!r} is unknown")
    return dataclass_type(**fields)


def _check_class_scores(history: TrainingHistory, n_classes: int) -> None:
    arrays: list[Any] = [history.validation_recalls, history.validation_supports]
    if any(array is not None for array in arrays):
        layouts = [(array.shape, array.dtype.kind) for array in arrays]
        if layouts != [((n_classes,), "f"), ((n_classes,), "i")]:
            raise ValueError("its validation recalls and row counts do not match its classes")


def _decode_weights(model_file: ModelFile, model_type: ModelType) -> ModelWeights:
    entries = model_file.description["inference"]
    inference = _decode_dataclass(InferenceConfig, entries, schema.INFERENCE_KEYS)
    if inference.head not in schema.HEADS[model_type]:
        raise ValueError(f"{model_type} cannot have the head {inference.head!r}")
    check_integer("n_layers", inference.n_layers, 1, MAX_LAYERS)
    check_number("step_size", inference.step_size, 0, 1e6)
    check_number("gamma", inference.gamma, 0, 1e6)
    arrays = pop_fields(dict(model_file.arrays), schema.WEIGHT_KEYS)
    weights = ModelWeights.from_arrays(inference, arrays)
    weights.native  # noqa: B018 (the core validates every type and shape)
    if not all(np.isfinite(array).all() for array in arrays.values()):
        raise ValueError("a weight is not finite")
    return weights


def _decode_features(
    attributes: dict[str, Any], arrays: dict[str, np.ndarray], weights: ModelWeights
) -> FeatureSpace:
    has_words = any(name.startswith(("words.", "characters.")) for name in arrays)
    vocabulary = Vocabulary.from_arrays(arrays) if has_words else None
    features = FeatureSpace(vocabulary=vocabulary, **pop_fields(attributes, schema.FEATURE_KEYS))
    n_terms = weights.n_words if vocabulary is None else len(vocabulary)
    if not n_terms == weights.n_words == features.n_words:
        raise ValueError("its vocabulary and its topics differ in size")
    return features


def _decode_encoder(
    attributes: dict[str, Any], model_type: ModelType, weights: ModelWeights
) -> TargetEncoder | None:
    encoder: TargetEncoder
    if model_type == ModelType.REGRESSOR:
        fields = pop_fields(attributes, schema.TARGET_SCALER_KEYS)
        if (entries := attributes.pop(schema.TARGET_DISTRIBUTIONS_KEY, None)) is not None:
            if len(entries) != len(weights.coef):
                raise ValueError("its target distributions and its outputs differ in number")
            columns = tuple(map(TargetDistribution.from_fields, entries))
            fields["distributions"] = TargetDistributions(fields["ndim"], columns)
        encoder = TargetScaler(**fields)
        shape = encoder.means.shape
    elif model_type == ModelType.CLASSIFIER:
        fields = pop_fields(attributes, schema.CATEGORICAL_ENCODER_KEYS)
        fields.setdefault("always_labeled", True)  # stored only for label sets
        if isinstance(fields["classes"], list):  # release 0.1.0 wrote StringDType labels so
            fields["classes"] = np.array(fields["classes"], object)
        fields["label_format"] = LabelFormat(fields["label_format"])
        encoder = create_categorical_encoder(class_fractions=weights.mean_outputs, **fields)
        shape = encoder.classes.shape
    else:
        return None
    if shape != (len(weights.coef),):
        raise ValueError("its classes or targets and its outputs differ in number")
    if encoder.head != weights.inference.head:
        raise ValueError(f"its labels do not suit the head {weights.inference.head!r}")
    return encoder
