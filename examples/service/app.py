"""A web service that scores texts with a saved model. Start it in this directory:

gunicorn 'app:create_app("reviews.bplda")'
"""

import json
from typing import Any

from flask import Flask, abort, request
from werkzeug.exceptions import HTTPException

import pybplda

MAX_BODY_BYTES = 2**20
MAX_TEXT_COUNT = 1000


def create_app(path: str) -> Flask:
    """Create an application that serves the model saved at ``path``."""
    model = pybplda.load(path)
    model.set_params(n_jobs=1)  # the server's workers and threads already use every core
    model.transform(["text"])  # a model that cannot read texts fails now, not at each request

    app = Flask(__name__, static_folder=None)

    @app.get("/health")
    def get_health() -> dict[str, Any]:
        return {"estimator": type(model).__name__, "n_topics": model.n_components_}

    @app.post("/topics")
    def infer_topics() -> dict[str, Any]:
        texts = read_texts()
        return {"topics": model.transform(texts).tolist(), "known": has_known_words(model, texts)}

    @app.post("/predict")
    def predict() -> dict[str, Any]:
        texts = read_texts()
        if not hasattr(model, "predict"):
            abort(404, "This model was fitted without labels. Use /topics.")
        predictions = model.predict(texts)  # a list if each text can have several labels
        result = {
            "predictions": predictions if isinstance(predictions, list) else predictions.tolist(),
            "known": has_known_words(model, texts),
        }
        if hasattr(model, "predict_proba"):
            result["classes"] = model.classes_.tolist()
            result["probabilities"] = model.predict_proba(texts).tolist()
        return result

    @app.errorhandler(HTTPException)  # Flask also sends any other exception here, as a bare 500
    def format_error(error: HTTPException) -> Any:
        headers = [header for header in error.get_headers() if header[0] != "Content-Type"]
        return {"error": error.description}, error.code, headers

    return app


def read_texts() -> list[str]:
    """Return the request's texts, or abort with a 4xx response that names the cause."""
    request.max_content_length = MAX_BODY_BYTES + 1  # a chunked body is truncated, not rejected
    if (request.content_length or len(request.get_data())) > MAX_BODY_BYTES:
        abort(413, f"The body may have at most {MAX_BODY_BYTES:,} bytes.")
    if not request.is_json:
        abort(415, "Send the header Content-Type: application/json.")
    try:
        body = json.loads(request.get_data())
    except (ValueError, RecursionError) as error:
        abort(400, f"The body is not valid JSON: {error}.")
    texts = body.get("texts") if isinstance(body, dict) else None
    if not isinstance(texts, list) or not all(isinstance(text, str) for text in texts):
        abort(400, 'The body must be {"texts": [...]}, with a list of strings.')
    if len(texts) > MAX_TEXT_COUNT:
        abort(413, f"A request may have at most {MAX_TEXT_COUNT:,} texts, not {len(texts):,}.")
    return texts


def has_known_words(model: Any, texts: list[str]) -> list[bool]:
    """Return a flag per text. A text with no known word gets the training averages."""
    return (model.count_known_words(texts) > 0).tolist()
