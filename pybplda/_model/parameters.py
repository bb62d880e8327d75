"""The constructor parameters that each type of model records."""

from pybplda._utils.enums import ModelType

# Parameters that affect how a fit runs, but not its result. A model does not record them.
RUNTIME_PARAMETERS = ("n_jobs", "verbose")

_COMMON = ("n_components", "vectorizer", "max_iter", "random_state")
_LDA = (
    *_COMMON,
    "preset",
    "seed_words",
    "early_stopping",
    "validation_fraction",
    "batch_size",
    "learning_rate",
    "n_layers",
    "step_rule",
    "step_size",
    "alpha",
    "beta",
)

PARAMETER_NAMES: dict[ModelType, tuple[str, ...]] = {
    ModelType.CLASSIFIER: (*_LDA, "gamma", "class_weight", "similar_labels"),
    ModelType.REGRESSOR: (*_LDA, "gamma"),
    ModelType.LDA: _LDA,
    ModelType.PLSA: (*_COMMON, "tol"),
}
