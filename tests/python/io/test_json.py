"""JSON Lines, compared with the json module."""

import json
import random

import pytest

from pybplda.io import InputError, read
from pybplda.io._options import ReadLimits

# The first 1,000 records define the columns, and msgspec decodes only the blocks after them.
SCHEMA_LINES = '{"text": "a", "z": 1}\n' * 1000
REFERENCE_DECODER = json.JSONDecoder(
    parse_int=str,
    parse_float=str,
    parse_constant={"NaN": None, "Infinity": "Infinity"}.get,
    strict=False,
)


def read_after_schema(write_file, lines, **options):
    """Read `lines` as the second block of a file."""
    limits = ReadLimits(text_block_size=len(SCHEMA_LINES))
    return read(write_file("a.jsonl", SCHEMA_LINES + "\n".join(lines)), _limits=limits, **options)


def generate_line(rng, letter):
    texts = ['"a"', f'"a{letter}"', r'"\n\"\\"', r'"\ud800"', '"\t"', '""', "null", "0", "12"]
    others = ["-1.50", "1e999", "NaN", "Infinity", "9" * 40, "true", '[1, "]"]', '{"text": {}}']
    keys = rng.choices(["text", r"te\u0078t", "z", "other"], k=rng.randrange(4))
    pairs = [(key, rng.choice(texts if key[0] == "t" else texts + others)) for key in keys]
    space = rng.choice(["", " ", "\t"])
    line = "{" + f",{space}".join(f'"{key}"{space}:{space}{value}' for key, value in pairs) + "}"
    index = rng.randrange(len(line))
    corrupted = line[:index] + rng.choice(["", *'{}",:\\ 0']) + line[index + rng.randrange(2) :]
    return corrupted if rng.random() < 0.15 else line


@pytest.mark.parametrize("letter", ["é", "я", "😀"])
def test_records_and_errors_match_the_json_module(write_file, letter):
    rng = random.Random(0)
    for _ in range(700):
        lines, records = [generate_line(rng, letter) for _ in range(4)], []
        try:
            for line in lines:
                record = REFERENCE_DECODER.decode(line)
                records.append({key.strip(): record[key] for key in record} | record)
        except json.JSONDecodeError as error:
            location = f"line {len(records) + 1001}: not valid JSON at column {error.colno}"
            with pytest.raises(InputError, match=location):
                read_after_schema(write_file, lines, keep="z")
        else:
            data = read_after_schema(write_file, lines, keep="z")
            assert data.documents[1000:] == [record.get("text") or "" for record in records]
            assert data.columns["z"][1000:] == [record.get("z") for record in records]


@pytest.mark.parametrize(
    "number", ["0", "-0", "-0.0", "1.50", "1E+2", "1e999", str(2**64), "9" * 40, "9" * 5000]
)
def test_numbers_are_returned_as_written(write_file, number):
    lines = [f'{{"z": {number}}}', f'{{"z": [{number}, {{"a": {number}}}]}}']
    data = read_after_schema(write_file, lines, keep="z")
    assert data.columns["z"][1000:] == [number, [number, {"a": number}]]


def test_keys_match_regardless_of_case_and_the_last_duplicate_wins(write_file):
    lines = ['{"Text": "b"}', '{"text": "c", "text": "d"}', '{"TEXT": "e", "text": "f"}']
    assert read_after_schema(write_file, lines).documents[1000:] == ["b", "d", "f"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ('{"text": "a", "z": ' + "[" * 200_000, "nested too deeply"),
        ("[1]", "not a JSON object"),
        ('{"text": "a"} {"text":\n"b"}', "not valid JSON"),
        ('{"text": true}', "is not a text"),
    ],
    ids=["deep", "array", "misaligned", "boolean"],
)
def test_an_invalid_line_after_the_schema_is_located(write_file, line, message):
    with pytest.raises(InputError, match=f"line 5001: .*{message}"):
        read(write_file("a.jsonl", '{"text": "a"}\n' * 5000 + line))
