"""A model's topics as a pandas DataFrame."""

from typing import Any

from pybplda._model import TopicModel
from pybplda._utils.extras import import_extra


def build_topic_table(model: TopicModel, n: int, relevance: float) -> Any:
    """Return each topic's name, mean proportion, ``n`` top words, and effect on each output."""
    pandas = import_extra("pandas", "plot")
    columns = {
        "name": model.list_topic_names(),
        "share": model.weights.mean_proportions,
        "words": model.list_top_words(n, relevance),
    }
    if model.encoder is not None:
        effects = zip(model.output_names, model.compute_topic_effects(), strict=True)
        columns |= {f"effect on {name}": row for name, row in effects}
    return pandas.DataFrame(columns).rename_axis("topic")
