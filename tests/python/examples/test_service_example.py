"""examples/service: responses and errors, in Flask's test client and under gunicorn on loopback."""

import json
import os
import re
import socket
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from http.client import HTTPConnection
from importlib.util import module_from_spec, spec_from_file_location
from pathlib import Path
from types import SimpleNamespace

import numpy as np
import psutil
import pytest

from pybplda import BPLDA, PLSA, BPsLDAClassifier, BPsLDARegressor

SERVICE_DIRECTORY = Path(__file__).parents[3] / "examples" / "service"
JSON_HEADERS = {"Content-Type": "application/json"}
N_WORKERS = 2


def load_service_module(file_name):
    spec = spec_from_file_location("service", SERVICE_DIRECTORY / file_name)
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    return module


APP = load_service_module("app.py")


def fit_model(estimator_class, X, y):
    return estimator_class(n_components=3, max_iter=2, random_state=0, n_jobs=1).fit(X, y)


@pytest.fixture
def make_client(tmp_path):
    def create_client(model):
        model.save(tmp_path / "model.bplda")
        return APP.create_app(tmp_path / "model.bplda").test_client()

    return create_client


@pytest.fixture(scope="module")
def classifier(corpus):
    return fit_model(BPsLDAClassifier, corpus.texts, np.array(["ant", "bee", "çat"])[corpus.labels])


@pytest.fixture(scope="module")
def server(classifier, tmp_path_factory):
    if os.name != "posix":
        pytest.skip("gunicorn needs fork")
    path = tmp_path_factory.mktemp("service") / "model.bplda"
    classifier.save(path)
    with socket.create_server(("127.0.0.1", 0)) as listener:
        options = [f"--bind=fd://{listener.fileno()}", f"--workers={N_WORKERS}"]
        process = psutil.Popen(
            [sys.executable, "-m", "gunicorn", *options, f"app:create_app({str(path)!r})"],
            cwd=SERVICE_DIRECTORY,
            pass_fds=[listener.fileno()],
            stdin=subprocess.DEVNULL,
        )
        port = listener.getsockname()[1]
    try:
        yield SimpleNamespace(
            process=process,
            path=path,
            connect=lambda: closing(HTTPConnection("127.0.0.1", port, timeout=120)),
        )
    finally:
        process.terminate()
        process.wait(60)


def send_predict_request(connection, body):
    connection.request("POST", "/predict", body, JSON_HEADERS)
    response = connection.getresponse()
    assert response.headers["Content-Type"] == "application/json"
    return response.status, json.load(response)


def test_the_requirements_list_every_library_that_the_service_imports():
    source = "".join(path.read_text(encoding="utf-8") for path in SERVICE_DIRECTORY.glob("*.py"))
    imported = set(re.findall(r"^(?:from|import) (\w+)", source, re.MULTILINE))
    requirements = (SERVICE_DIRECTORY / "requirements.txt").read_text(encoding="utf-8")
    required = set(re.findall(r"^\w+", requirements, re.MULTILINE))
    # Flask depends on Werkzeug, which defines its exceptions.
    assert imported - sys.stdlib_module_names - {"pybplda", "werkzeug"} == required - {"gunicorn"}


def wait_for_workers(server, excluded=()):
    deadline = time.monotonic() + 120
    while len(workers := set(server.process.children()) - set(excluded)) < N_WORKERS:
        assert time.monotonic() < deadline and server.process.poll() is None
        time.sleep(0.05)
    return workers


def send_load(server, classifier, corpus):
    """Eight clients send 100 requests each, and each response must equal the model's output."""
    probabilities = classifier.predict_proba(corpus.texts)
    predictions = classifier.predict(corpus.texts)

    def run_client(seed):
        rng = np.random.default_rng(seed)
        with server.connect() as connection:
            for size in rng.choice([1, 1, 5, 40], 100):
                rows = rng.integers(len(corpus.texts), size=size)
                body = json.dumps({"texts": [corpus.texts[row] for row in rows]})
                status, result = send_predict_request(connection, body)
                assert status == 200
                assert result["probabilities"] == probabilities[rows].tolist()
                assert result["predictions"] == predictions[rows].tolist()

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(run_client, range(8)))


def test_under_load_responses_are_exact_and_worker_memory_is_stable(server, classifier, corpus):
    send_load(server, classifier, corpus)
    initial_rss = {worker: worker.memory_info().rss for worker in wait_for_workers(server)}
    send_load(server, classifier, corpus)
    assert wait_for_workers(server) == set(initial_rss)
    assert all(worker.memory_info().rss - size < 20e6 for worker, size in initial_rss.items())


def test_new_workers_are_forked_with_the_model_already_loaded(server, classifier, corpus):
    old_workers = wait_for_workers(server)
    server.path.unlink()
    for worker in old_workers:
        worker.kill()
    wait_for_workers(server, excluded=old_workers)
    with server.connect() as connection:
        _, result = send_predict_request(connection, json.dumps({"texts": corpus.texts}))
    assert result["predictions"] == classifier.predict(corpus.texts).tolist()


@pytest.mark.parametrize("chunked", [False, True])
@pytest.mark.parametrize(("excess", "expected"), [(0, 200), (1, 413)])
def test_the_body_size_limit_is_exact(server, chunked, excess, expected):
    body = b'{"texts": ["t0w0"]}'.ljust(APP.MAX_BODY_BYTES + excess)
    with server.connect() as connection:
        assert send_predict_request(connection, iter([body]) if chunked else body)[0] == expected


def test_an_oversized_body_is_rejected_before_it_is_sent(server):
    with server.connect() as connection:
        connection.request(
            "POST", "/predict", headers=JSON_HEADERS | {"Content-Length": str(10**12)}
        )
        response = connection.getresponse()
        assert response.status == 413 and "1,048,576 bytes" in json.load(response)["error"]


def test_the_settings_listen_on_loopback_even_if_port_is_set(monkeypatch):
    monkeypatch.setenv("PORT", "80")  # gunicorn's own default would then be every interface
    assert load_service_module("gunicorn.conf.py").bind == "127.0.0.1:8000"


@pytest.mark.parametrize(
    ("estimator_class", "make_targets"),
    [
        (BPsLDAClassifier, lambda labels: labels),
        (BPsLDAClassifier, lambda labels: [["a", "b", "c"][: label + 1] for label in labels]),
        (BPsLDAClassifier, lambda labels: np.eye(3, dtype=int)[labels]),
        (BPsLDARegressor, lambda labels: labels / 2),
        (BPsLDARegressor, lambda labels: np.c_[labels / 2, -labels]),
        (BPLDA, lambda labels: None),
        (PLSA, lambda labels: None),
    ],
)
def test_every_model_type_is_served(make_client, corpus, estimator_class, make_targets):
    model = fit_model(estimator_class, corpus.texts, make_targets(corpus.labels))
    client = make_client(model)
    texts = [*corpus.texts[:3], "", "unseen", "t0w0 \0 \ud800 \U0001f600"]
    assert client.get("/health").json == {"estimator": estimator_class.__name__, "n_topics": 3}
    assert client.post("/topics", json={"texts": texts}).json == {
        "topics": model.transform(texts).tolist(),
        "known": [True, True, True, False, False, True],
    }
    response = client.post("/predict", json={"texts": texts})
    if hasattr(model, "predict"):
        for actual, expected in zip(
            response.json["predictions"], model.predict(texts), strict=True
        ):
            assert np.array_equal(actual, expected)
        assert client.post("/predict", json={"texts": []}).json["predictions"] == []
    else:
        assert response.status_code == 404 and "/topics" in response.json["error"]


@pytest.mark.parametrize(
    ("request_", "status", "cause"),
    [
        ({"data": b"{", "headers": JSON_HEADERS}, 400, "not valid JSON"),
        ({"data": b"", "headers": JSON_HEADERS}, 400, "not valid JSON"),
        ({"data": b'{"texts": ["\xff"]}', "headers": JSON_HEADERS}, 400, "utf-8"),
        ({"data": b"[" * 200_000, "headers": JSON_HEADERS}, 400, "not valid JSON"),
        ({"data": b'{"texts": []}'}, 415, "Content-Type"),
        ({"json": ["good"]}, 400, "list of strings"),
        ({"json": {"texts": "good"}}, 400, "list of strings"),
        ({"json": {"texts": ["good", None]}}, 400, "list of strings"),
        ({"json": {"texts": [[1, 2]]}}, 400, "list of strings"),
        ({"json": {"texts": [""] * 1001}}, 413, "at most 1,000 texts"),
        ({"method": "GET"}, 405, "method"),
        ({"path": "/app.py"}, 404, "not found"),
    ],
)
def test_a_bad_request_gets_its_cause_as_json(make_client, classifier, request_, status, cause):
    response = make_client(classifier).open(**{"path": "/predict", "method": "POST"} | request_)
    assert response.status_code == status and cause in response.json["error"]


def test_an_internal_error_hides_its_details(make_client, classifier, monkeypatch):
    monkeypatch.setattr(BPsLDAClassifier, "predict", lambda *_: {}["secret"])
    response = make_client(classifier).post("/predict", json={"texts": ["t0w0"]})
    assert response.status_code == 500 and "secret" not in response.json["error"]


def test_a_model_that_cannot_read_texts_is_rejected_at_startup(make_client, corpus):
    with pytest.raises(ValueError, match="cannot read texts"):
        make_client(fit_model(BPLDA, corpus.counts, None))
    with pytest.raises(ValueError, match="not fitted on raw text"):
        make_client(fit_model(BPLDA, [text.split() for text in corpus.texts], None))
