"""CSV and TSV: records, line numbers, quoting and size limits."""

import csv
import io
import random
import tracemalloc

import pytest

from pybplda.io import InputError, read, read_batches
from pybplda.io._options import ReadLimits


def parse_reference_rows(text, separator, quotes, skip_spaces):
    """Return the line and the fields of each two-column row, or the line of the first error."""
    reader = csv.reader(
        io.StringIO(text, newline=""),
        delimiter=separator,
        quoting=csv.QUOTE_MINIMAL if quotes else csv.QUOTE_NONE,
        skipinitialspace=skip_spaces,
        strict=True,
    )
    rows, line = [], 1
    try:
        for fields in reader:
            if any(map(str.strip, fields)):
                if len(fields) != 2:
                    return line
                rows.append((line, *fields))
            line = reader.line_num + 1
    except csv.Error:
        return line
    return rows[1:]


@pytest.mark.parametrize("letter", ["é", "\0", "\x85", "😀"])
def test_records_and_line_numbers_match_the_csv_module_at_any_block_size(write_file, letter):
    rng = random.Random(0)
    for _ in range(600):
        separator = rng.choice([",", "\t", "¦", "‖"])
        quotes, skip_spaces = rng.random() < 0.8, rng.random() < 0.3
        alphabet = [separator] * 3 + ['"', '"', '""', " ", "\n", "\r", "\r\n", "a", letter]
        text = f"text{separator}{' ' * skip_spaces}z\nfirst{separator}row\n"
        text += "".join(rng.choices(alphabet, k=rng.randrange(16)))
        path = write_file("a.csv", text)
        limits = ReadLimits(text_block_size=rng.choice([1, 3, 99]))
        options = {"keep": "z", "separator": separator, "quotes": quotes, "_limits": limits}
        expected = parse_reference_rows(text, separator, quotes, skip_spaces)
        if isinstance(expected, int):
            with pytest.raises(InputError, match=f"line {expected}: "):
                read(path, **options)
        else:
            data = read(path, **options)
            assert list(zip(data.lines, data.documents, data.columns["z"], strict=True)) == expected


@pytest.mark.parametrize("block_size", [1, 7, 2**20])
@pytest.mark.parametrize("newline", ["\n", "\r\n", "\r"])
def test_line_numbers_count_titles_and_multiline_records(write_file, block_size, newline):
    rows = ["Title", "y,text", f'1,"a{newline}b"', "", '2,"c""d"', "3,e"]
    limits = ReadLimits(text_block_size=block_size)
    data = read(write_file("a.csv", newline.join(rows)), target="y", _limits=limits)
    assert data.documents == [f"a{newline}b", 'c"d', "e"]
    assert list(data.lines) == [3, 6, 7]


@pytest.mark.parametrize("separator", ",;|")
def test_written_fields_round_trip_at_any_batch_size(write_file, separator):
    rng = random.Random(0)
    texts = ["".join(rng.choices('a é,;|\t"\n\r', k=rng.randrange(9))) for _ in range(300)]
    texts.append("long " * 600_000)
    output = io.StringIO()
    csv.writer(output, delimiter=separator).writerows([("y", "text"), *enumerate(texts)])
    path = write_file("a.csv", output.getvalue())
    for batch_size in (1, 7, 1000):
        batches = list(read_batches(path, target="y", batch_size=batch_size))
        assert [text for batch in batches for text in batch.documents] == texts
        assert [y for batch in batches for y in batch.targets] == list(map(str, range(301)))


@pytest.mark.parametrize("block_size", [1, 2**20])
def test_tsv_quoting_is_inferred_for_each_line(write_file, block_size):
    path = write_file("a.tsv", 'y\ttext\n1\t"No" he said\n2\t"a ""b""\nc"\n3\t"unclosed\n')
    data = read(path, _limits=ReadLimits(text_block_size=block_size))
    assert data.documents == ['"No" he said', 'a "b"\nc', '"unclosed']
    assert list(data.lines) == [2, 3, 5]


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        ("b" * 21, "a field"),
        ('"' + "b\n" * 99, "a field"),
        ("," * 99, "this line"),
        ('"b\n",' * 99, "this line"),
    ],
)
def test_an_oversized_field_or_record_is_rejected(write_file, row, cause):
    limits = ReadLimits(text_block_size=8, max_text_length=20, max_line_length=50)
    with pytest.raises(InputError, match=f"line 3: {cause}"):
        read(write_file("a.csv", f"text\n{'a' * 20}\n{row}\n"), _limits=limits)


def test_the_field_size_limit_of_the_csv_module_is_neither_used_nor_changed(write_file):
    limit = csv.field_size_limit()
    path = write_file("a.csv", "text\n" + ("a" * (limit + 1) + "\n") * 3)
    for batch in read_batches(path, batch_size=1):
        assert len(batch.documents[0]) == limit + 1
        assert csv.field_size_limit() == limit


def test_memory_is_bounded_when_long_records_follow_short_ones(write_file):
    long_record = '"' + "some words\n" * 5000 + '"\n'
    path = write_file("a.csv", "text\n" + "a\n" * 2000 + long_record * 200)
    tracemalloc.start()
    try:
        assert sum(map(len, read_batches(path, batch_size=5))) == 2200
        peak_size = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert peak_size < path.stat().st_size / 4
