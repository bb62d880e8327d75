"""Streamed and in-memory training read the same rows, task and classes."""

import gzip
import re
import socket
from pathlib import Path

import dask
import pandas as pd
import pytest

from pybplda._serialization import load_model
from pybplda.cli._streaming import StreamingLimits


@pytest.fixture
def streaming_limits():
    return StreamingLimits(batch_size=8)


@pytest.fixture
def table(run_cli, reviews):
    """Write the reviews, sorted by mood, in each file format."""
    table = pd.DataFrame(reviews).sort_values("mood", kind="stable").reset_index(drop=True)
    table["tags"] = [f"{m}|long" if i % 2 else m for i, m in enumerate(table.mood)]
    table["lists"] = [[] if m == "fair" else [m, "strong"] for m in table.mood]
    table["liked"], table["hated"] = table.mood == "good", table.mood == "bad"
    table["gaps"] = [*table.stars[:44], *["NA"] * 16]
    table["sparse"] = [*[None] * 20, *table.price[20:]]
    table["weight"] = [*[0] * 10, *range(1, 51)]
    table.to_csv("r.csv", index=False)
    table.to_csv("r.csv.gz", index=False)
    table.to_json("r.jsonl", orient="records", lines=True)
    Path("labels").write_text("\n".join(table.mood))
    counts = [
        {w: text.split().count(w) for w in dict.fromkeys(text.split())} for text in table.review
    ]
    ids = {w: i for i, w in enumerate(dict.fromkeys(w for row in counts for w in row))}
    word_entries = [" ".join(f"{w}:{n}" for w, n in row.items()) for row in counts]
    id_entries = [
        " ".join(f"{ids[w]}:{row[w]}" for w in sorted(row, key=ids.get)) for row in counts
    ]
    files = {
        "words": ids,
        "r.vw": (f"{s} {i + 1} | {word_entries[i]}" for i, s in enumerate(table.stars)),
        "r.svm": (f"{s} {row}" for s, row in zip(table.stars, id_entries, strict=True)),
        "r.ldac": (f"{row.count(':')} {row}" for row in id_entries),
        "r.txt": "__label__" + table.tags.str.replace("|", " __label__") + " " + table.review,
    }
    for name, lines in files.items():
        Path(name).write_text("\n".join(lines) + "\n", encoding="utf-8")
    for row in table.itertuples():
        Path("texts", row.mood).mkdir(parents=True, exist_ok=True)
        Path("texts", row.mood, row.id).write_text(row.review, encoding="utf-8")
    return table


@pytest.mark.parametrize(
    "options",
    [
        "r.csv",
        "r.csv --model plsa",
        "r.csv.gz --target mood --class-weight balanced",
        "r.csv --target gaps",
        "r.csv --target tags --label-separator |",
        "r.csv --target lists",
        "r.jsonl --target lists --validation r.jsonl",
        "r.csv --target liked --target hated",
        "r.csv --target price --target sparse --validation r.csv.gz",
        "r.csv --target sparse",
        "r.csv --target price --weight weight",
        "r.csv --target mood --weight weight --checkpoint state",
        "r.csv --labels labels --validation r.csv --validation-labels labels",
        "r.txt --target label",
        "texts --target label --validation texts",
        "r.vw --target label --weight weight --validation r.vw",
        "r.svm --target label --validation r.svm",
        "r.ldac --vocabulary words --labels labels",
    ],
)
def test_streamed_and_in_memory_training_match(run_cli, table, options):
    def summarize_training(mode_option):
        command_result = run_cli(f"train {options} -k 4 --json -o m {mode_option}")
        model = load_model("m")
        assert not Path("state").exists()
        return {
            "messages": re.findall(r"(?m)^(?:Task|Classes|Targets|Found).*", command_result.stderr),
            "documents": command_result.json["documents"],
            "validation": command_result.json["validation"]["method"],
            "classes": [] if model.classes is None else model.classes.tolist(),
            "means": model.encoder.means.round(4).tolist() if model.task == "regression" else [],
            "words": sorted(model.vocabulary.words if model.vocabulary else range(model.n_words)),
        }

    assert summarize_training("--stream") == summarize_training("--no-stream")


def test_a_partitioned_table_is_read_by_every_command(run_cli, table):
    table = table[["review", "mood"]]
    table.to_parquet("parts", partition_cols=["mood"])
    table[["review"]][:0].to_parquet("parts/mood=bad/empty.parquet")
    Path("parts/_SUCCESS").touch()
    for mode_option in ("--stream", "--no-stream", "-k 3,4", "--validation parts"):
        assert (
            "bad (20), fair (20), good (20)"
            in run_cli(f"train parts --target mood -o m {mode_option}").stderr
        )
    assert run_cli("predict m parts").stdout == run_cli("predict m r.csv").stdout
    assert run_cli("evaluate m parts --json").json == run_cli("evaluate m r.csv --json").json
    run_cli("report m parts -o r.html")
    assert "row " in run_cli("topics m parts").stdout
    run_cli("explain m parts --row 60")
    run_cli("embed parts -o v --passes 1")


def test_an_empty_file_among_others_is_skipped(run_cli, run_failing_cli, table):
    table[:0].to_csv("none.csv", index=False)
    assert run_cli("train none.csv r.csv --target mood -o m --json").json["documents"] == 60
    run_cli("embed none.csv r.csv -o v --passes 1")
    assert "none.csv" in run_failing_cli("train none.csv --stream -o m")
    assert "no documents" in run_failing_cli("embed none.csv none.csv -o v")


def test_a_file_that_two_patterns_match_is_read_once(run_cli, table):
    assert run_cli("train r.cs? ./r.c?v --target mood -o m --json").json["documents"] == 60


def test_labels_beyond_max_distinct_targets_are_classes(run_cli, table):
    limits = StreamingLimits(max_distinct_targets=2, batch_size=8)
    options = "--target tags --label-separator | --validation r.csv --class-weight good=2"
    assert "Skipped" not in run_cli(f"train r.csv --stream {options} -o m", limits=limits).stderr


def test_mixed_document_types_are_rejected(run_failing_cli, table):
    Path("plain.txt").write_text("great film\n")
    assert "r.vw" in run_failing_cli("train r.csv r.vw -o m")
    assert "plain.txt" in run_failing_cli("train r.txt plain.txt --task classification -o m")


def test_a_late_invalid_row_reports_its_line_and_keeps_the_output(run_cli, run_failing_cli, table):
    run_cli("train r.csv --target mood --passes 1 -o m")
    old_model = Path("m").read_bytes()
    table.astype({"weight": str}).replace({"weight": {"49": "heavy"}}).to_csv("w.csv")
    assert "w.csv, line 60" in run_failing_cli(
        "train w.csv --stream --target mood --weight weight -o m"
    )
    Path("cut.csv.gz").write_bytes(gzip.compress(Path("r.csv").read_bytes())[:-30])
    assert "cut.csv.gz: corrupt" in run_failing_cli("train r.csv cut.csv.gz --target mood -o m")
    assert Path("m").read_bytes() == old_model


def test_an_unreachable_scheduler_is_in_the_error(run_failing_cli, table):
    with (
        socket.socket() as reserved_socket,
        dask.config.set({"distributed.comm.timeouts.connect": "0.3s"}),
    ):
        reserved_socket.bind(("127.0.0.1", 0))  # bound, but not listening
        address = f"127.0.0.1:{reserved_socket.getsockname()[1]}"
        assert address in run_failing_cli(f"train r.csv --target mood -o m --scheduler {address}")
