"""The file key of every saved field. Fields may be renamed, but keys may not."""

from collections.abc import Mapping
from typing import Any

from pybplda._utils.enums import ModelType

type KeyTable = Mapping[str, str]  # from a field's name to its key in the file

# The output layers that each type of model may have.
HEADS = {
    ModelType.CLASSIFIER: ("softmax", "sigmoid"),
    ModelType.REGRESSOR: ("gaussian",),
    ModelType.LDA: ("none",),
    ModelType.PLSA: ("none",),
}

# The parameters that version 2 added, with their defaults. A default is not written.
OPTIONAL_PARAMETERS = {"similar_labels": "error"}

# InferenceConfig, in the description's "inference".
INFERENCE_KEYS = {
    "step_rule": "step_rule",
    "n_layers": "n_layers",
    "step_size": "step_size",
    "log_counts": "log_counts",
    "head": "head",
    "gamma": "gamma",
}

# ModelWeights, as arrays.
WEIGHT_KEYS = {
    "topic_word": "topic_word",
    "column_scale": "column_scale",
    "word_weights": "word_weights",
    "prior": "prior",
    "coef": "coef",
    "mean_proportions": "mean_proportions",
    "mean_outputs": "mean_outputs",
    "output_offsets": "output_offsets",
    "output_scales": "output_scales",
    "word_history": "word_history",
    "output_bounds": "output_bounds",  # since format 2
    "short_prior": "short_prior",  # since format 2
}

# ReplayState, as arrays. Format 1 files have none.
REPLAY_ARRAY_NAMES = {
    "words.offsets": "replay.word_offsets",
    "words.columns": "replay.word_ids",
    "words.values": "replay.word_counts",
    "labels.offsets": "replay.label_offsets",
    "labels.columns": "replay.label_ids",
    "labels.values": "replay.label_counts",
    "sizes": "replay.sizes",
    "lengths": "replay.lengths",
    "means": "replay.means",
    "estimated_sizes": "replay.estimated_sizes",
    "row_sketch": "replay.row_sketch",
}

# The remaining tables describe the description's "attributes".
TOPIC_MODEL_KEYS = {
    "incremental_state": "seen_",
    "alpha": "alpha_",
    "background_topic": "background_topic_",
    "custom_topic_names": "given_topic_names_",
    "file_options": "file_options_",
}
FEATURE_KEYS = {"n_words": "n_features_in_", "column_names": "feature_names_in_"}
HISTORY_KEYS = {
    "losses": "loss_history_",
    "validation_losses": "validation_loss_history_",
    "n_epochs": "n_iter_",
    "validation_score": "validation_score_",
    "baseline_score": "baseline_score_",
    "validation_recalls": "validation_recall_",  # version 2
    "validation_supports": "validation_support_",  # version 2
}
CATEGORICAL_ENCODER_KEYS = {
    "label_format": "label_form_",
    "classes": "classes_",
    "class_weights": "class_weight_",
    "always_labeled": "always_labelled_",
}
TARGET_SCALER_KEYS = {"ndim": "target_ndim_", "means": "target_mean_", "scales": "target_scale_"}
TARGET_DISTRIBUTIONS_KEY = "target_distributions_"  # since format 2

# The attributes that are written as null if they are None. Any other None is omitted.
_SCORES = ("validation_score_", "baseline_score_")
NULLABLE_ATTRIBUTES: dict[ModelType, tuple[str, ...]] = {
    ModelType.CLASSIFIER: (*_SCORES, "background_topic_"),
    ModelType.REGRESSOR: (*_SCORES, "background_topic_"),
    ModelType.LDA: _SCORES,
    ModelType.PLSA: (),
}

# IncrementalState, in the attribute "seen_".
INCREMENTAL_STATE_KEYS = {
    "seed": "seed",
    "n_calls": "calls",
    "n_documents": "documents",
    "word_count": "words",
    "n_visits": "visits",
    "n_labeled": "labels",
    "supervised_sample_count": "lessons",
    "mean_sample_weight": "weight",
    "target_weights": "target_weights",
    "is_published": "published",
    "dropped_words": "dropped",
    "checked_column_count": "settled",
    "seed_word_ids": "seeds",
    "label_counts": "kinds",
    "recent_label_fractions": "recent",
    "recent_target_means": "levels",
    "repeat_decay": "repeat_decay",
    "n_uncounted": "uncounted",
    "n_steps": "steps",
    "squared_gradients": "squares",
}

# The keys that format 2 added to "seen_". They are omitted while they have these values.
INCREMENTAL_STATE_DEFAULTS = {"repeat_decay": 1.0, "uncounted": 0.0}

# FileOptions, in the attribute "file_options_".
FILE_OPTION_KEYS = {
    "text": "text",
    "target": "target",
    "label_separator": "label_separator",
    "first_id": "first_id",
    "svmlight_first_id": "svmlight_first_id",
    # Format 2 added these two. They are omitted unless "header" is false.
    "header": "header",
    "skip_rows": "skip_rows",
}


def to_file_keys(fields: Mapping[str, Any], table: KeyTable) -> dict[str, Any]:
    """Return the entries of ``fields`` that ``table`` lists, under their file keys."""
    return {key: fields[name] for name, key in table.items() if name in fields}


def pop_fields(entries: dict[str, Any], table: KeyTable) -> dict[str, Any]:
    """Remove the keys that ``table`` lists from ``entries``, and return them by field name."""
    return {name: entries.pop(key) for name, key in table.items() if key in entries}
