"""Everything that a training call takes besides its data."""

from dataclasses import dataclass
from typing import Any

from pybplda._data.encoders import CategoricalEncoder, ClassWeight, TargetEncoder
from pybplda._data.spelling import check_spellings
from pybplda._data.vocabulary_builder import VectorizerOptions, VocabularyBuilder
from pybplda._model.parameters import PARAMETER_NAMES
from pybplda._training.checkpoint import Checkpoint
from pybplda._utils.enums import ModelType
from pybplda._utils.files import FilePath

PLSA_MAX_ITER = 200
PLSA_TOLERANCE = 2e-4


@dataclass(frozen=True)
class ShardingConfig:
    """Memory limits of a streamed fit."""

    shard_size: int = 2**22  # nonzero counts per shard
    text_sample_size: int = 2**24  # characters of the sample from which bigrams are selected


@dataclass(frozen=True, kw_only=True, eq=False)
class TrainingConfig:
    """The estimators' parameters, which their docstrings define, and resource limits.

    Values are validated when training reads them. ``PARAMETER_NAMES[model_type]`` lists the
    parameters that apply; the others keep their defaults.
    """

    model_type: ModelType
    n_components: int | str = "auto"
    preset: str = "default"
    class_weight: ClassWeight = None
    similar_labels: str = "error"
    seed_words: Any = None
    vectorizer: VectorizerOptions | None = None
    early_stopping: bool = True
    validation_fraction: float = 0.1
    max_iter: int | None = None
    tol: float = PLSA_TOLERANCE
    batch_size: int | None = None
    learning_rate: float | None = None
    n_layers: int | None = None
    step_rule: str | None = None
    step_size: float | None = None
    alpha: Any = None
    beta: float | None = None
    gamma: float | None = None
    random_state: Any = None
    n_jobs: int | None = None
    verbose: bool = False

    # A path is deleted after a successful fit; the caller removes a Checkpoint's files.
    checkpoint: FilePath | Checkpoint | None = None
    sharding: ShardingConfig = ShardingConfig()

    def __post_init__(self) -> None:
        if self.model_type == ModelType.PLSA and self.max_iter is None:
            object.__setattr__(self, "max_iter", PLSA_MAX_ITER)

    @property
    def is_published(self) -> bool:
        return self.preset == "published"

    @property
    def merges_copies(self) -> bool:
        """The published preset and pLSA are defined on the rows as they are given."""
        return not self.is_published and self.model_type != ModelType.PLSA

    def get_parameters(self) -> dict[str, Any]:
        """Return the parameters that the model records."""
        return {name: getattr(self, name) for name in PARAMETER_NAMES[self.model_type]}

    def check_classes(self, encoder: TargetEncoder) -> None:
        """Apply ``similar_labels`` to the classes of a new model, if it has any."""
        if isinstance(encoder, CategoricalEncoder):
            check_spellings(encoder.classes, self.similar_labels)

    def create_vocabulary_builder(self) -> VocabularyBuilder:
        return VocabularyBuilder(self.vectorizer, self.model_type.is_supervised)
