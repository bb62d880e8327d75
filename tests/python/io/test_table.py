"""Headers, text columns, labels and stray quotes in tables."""

import csv
import io
import random

import pytest

from pybplda.io import InputError, Stream, read
from pybplda.io._options import ReadLimits

TEXTS = [f"document number {index}" for index in range(20)]
LABELS = ["up", "down"] * 10
ROWS = "".join(f"{i},{LABELS[i]},{TEXTS[i]}\n" for i in range(20))
HEADER = "id,vote,why\n"
CAPTIONS = "Number,How did you vote?,Why?\n"
COLUMNS = {"text": "why", "target": "vote"}


@pytest.mark.parametrize("block_size", [5, 2**15])
@pytest.mark.parametrize(
    ("content", "skip_rows"),
    [
        (HEADER + CAPTIONS + ",".join(['"{""ImportId"":""q""}"'] * 3) + "\n" + ROWS, None),
        (HEADER + "continuous,up down,string\n,class,meta\n" + ROWS, None),
        (HEADER + "c,d,s\ni,class,\n" + ROWS, None),
        (HEADER + HEADER + ROWS + HEADER, None),
        (HEADER + CAPTIONS + ROWS, 1),
        ("Poll\n\n" + HEADER + ROWS, 2),
        ("Poll\n" + HEADER + CAPTIONS + ROWS, 2),
        ("a,b,c,d\n" * 40 + HEADER + ROWS, 40),
    ],
    ids=range(8),
)
def test_rows_that_are_not_data_are_skipped(write_file, content, skip_rows, block_size):
    limits = ReadLimits(text_block_size=block_size)
    data = read(write_file("a.csv", content), **COLUMNS, skip_rows=skip_rows, _limits=limits)
    assert (data.documents, list(data.targets)) == (TEXTS, LABELS)
    assert content.splitlines()[data.lines[0] - 1] == ROWS.splitlines()[0]


def test_caption_rows_are_an_error_that_gives_skip_rows(write_file):
    path = write_file("a.csv", "Poll\n" + HEADER + CAPTIONS + "(integer),choice,free\n" + ROWS)
    with pytest.raises(InputError, match=r"lines 3 to 4 look .* skip_rows to 3 ") as caught:
        read(path, **COLUMNS)
    assert caught.value.parameter == "skip_rows"
    assert read(path, **COLUMNS, skip_rows=3).documents == TEXTS
    assert len(read(path, **COLUMNS, skip_rows=0)) == 22


def test_a_caption_is_detected_without_a_numeric_column(write_file):
    path = write_file("a.csv", "vote,why\nHow did you vote?,Why?\n" + "up,a\ndown,b\n" * 10)
    with pytest.raises(InputError, match="line 2: this row looks like part of the header"):
        read(path, **COLUMNS)


@pytest.mark.parametrize("row", ["n/a,blank,x", "first,up,x", "7,a rare class of votes,x"])
def test_an_unusual_first_row_is_data(write_file, row):
    assert len(read(write_file("a.csv", f"{HEADER}{row}\n{ROWS}"), **COLUMNS)) == 21


@pytest.mark.parametrize("cell", ["A1001", "unknown", "TBD", "Jan 5", "(blank)"])
@pytest.mark.parametrize("column_count", [1, 2])
def test_one_outlier_in_numeric_columns_is_data(write_file, cell, column_count):
    rows = [("text", "order"), ("nice dress", cell), *zip(TEXTS, range(20), strict=True)]
    content = "".join(text + f",{value}" * column_count + "\n" for text, value in rows)
    assert read(write_file("a.csv", content)).documents == ["nice dress", *TEXTS]


def test_a_rare_label_in_the_first_row_is_data(write_file):
    content = "vote,why\nneeds manual review by agent,unclear\n" + "up,a\ndown,b\n" * 10
    assert len(read(write_file("a.csv", content), **COLUMNS)) == 21


@pytest.mark.parametrize("row", ["Number,Choice,Reason", "ID,,Reason", ",How did you vote?,Reason"])
def test_two_signs_identify_a_caption_row(write_file, row):
    with pytest.raises(InputError, match="line 2: this row looks like part of the header"):
        read(write_file("a.csv", f"{HEADER}{row}\n{ROWS}"), **COLUMNS)


@pytest.mark.parametrize("separator", ",;\t")
def test_columns_are_numbered_without_a_header(write_file, separator):
    path = write_file("a.csv", "Poll\n\n" + ROWS.replace(",", separator))
    options = {"text": "3", "target": "2", "header": False, "skip_rows": 1}
    data = read(path, **options)
    assert (data.documents, list(data.targets), data.lines[0]) == (TEXTS, LABELS, 3)
    assert [batch.documents for batch in Stream(path, **options)] == [TEXTS]


def test_a_single_column_is_the_text_unless_its_name_is_a_sentence(write_file):
    for name in ("feedback", "What did you think of it?"):
        assert read(write_file("a.csv", f"{name}\nfine\n")).documents == ["fine"]
    assert read(write_file("a.csv", "Poll\n\nwhy\nfine\n"), text="why").documents == ["fine"]
    path = write_file("a.csv", "it came a week late\nfine\n")
    with pytest.raises(InputError, match="disable header"):
        read(path)
    assert read(path, header=False).documents == ["it came a week late", "fine"]


def test_a_title_is_not_taken_for_a_single_column(write_file):
    with pytest.raises(InputError, match="the columns are 'a', 'b'"):
        read(write_file("a.csv", "Poll\na;b\n1;x\n2;y\n"))


@pytest.mark.parametrize(
    ("name", "options", "message"),
    [
        ("a.csv", {"sheet": "x"}, "sheet does not apply"),
        ("a.txt", {"header": False}, "header does not apply"),
        ("a.csv", {"header": None}, "header must be"),
        ("a.csv", {"skip_rows": -1}, "skip_rows must be"),
        ("a.csv", {"text": 1}, "must be a string"),
    ],
)
def test_invalid_options_are_rejected(write_file, name, options, message):
    with pytest.raises(InputError, match=message):
        read(write_file(name, "text\na\n"), **options)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "b,y,a\ntwo,1,one\n,2,three\n ,3,\n"),
        ("a.json", '[{"a": "one", "b": "two", "y": 1}, {"a": "three", "y": 2}, {"y": 3}]'),
    ],
)
def test_text_columns_are_joined(write_file, name, content):
    data = read(write_file(name, content), text=["a", "b"], target="y")
    assert (data.documents, list(data.targets)) == (["one | two", "three", ""], [1, 2, 3])


def test_repeated_columns_are_read_together(write_file):
    path = write_file("a.csv", "tag,note,tag,id,note\nx,a,y,1,b\n,c,y,2,\nx,d,x,3,e\n")
    data = read(path, text="note", target="tag", keep="id")
    assert data.documents == ["a | b", "c", "d | e"]
    assert (data.targets, data.columns) == ([["x", "y"], ["y"], ["x"]], {"id": ["1", "2", "3"]})
    with pytest.raises(InputError, match="different numbers"):
        read(write_file("a.csv", "text,y,y\na,1,2\n"), target="y")


def test_an_object_with_one_list_gives_its_labels(write_file):
    path = write_file("a.tsv", 'text\ty\na\t{"tags": ["p", "q"]}\nb\t{\'tags\': [\'q\']}\nc\t{p}\n')
    assert read(path, target="y").targets == [["p", "q"], ["q"], ["{p}"]]
    for cell in ('{"p": 1, "q": 0}', '[{"start": 0, "labels": ["p"]}]'):
        with pytest.raises(InputError, match="line 2: the target"):
            read(write_file("a.tsv", f"text\ty\na\t{cell}\n"), target="y")


def test_separators_after_fasttext_labels_are_removed(write_file):
    lines = "__label__a, __label__b x\n__label__a;__label__b y\n__label__a, z\n__label__, w\n"
    assert read(write_file("a.ft", lines)).targets == [["a", "b"], ["a", "b"], ["a"], [","]]


@pytest.mark.parametrize(
    "content",
    [
        'id,text\nr9,"Nice\nr10,wide\nr11,about 12"\nr12,soft\n',
        'id,text\r\n1,"Nice\r\n2,wide\r\n3,about 12"\r\n4,soft\r\n',
        'id,text\r\n1,"Nice\n2,wide\n3,about 12"\n4,soft\n',
        'id,text\n71,"Nice\n15,wide\n93,about 12"\n40,soft\n',
        'date,text\n2024-01-01,"Nice\n2024-01-03,wide\n2024-01-09,12"\n2024-02-01,soft\n',
        'text,y\n"Nice,1\nwide,5\nabout 12",1\nsoft,5\n',
        'text\ty\n"Nice\tp\nwide\tq\nabout 12"\tr\nsoft\ts\n',
        'text,y\n"Nice,up\nwide,down\nabout 12",up\nsoft,down\n',
    ],
)
def test_stray_quotes_that_enclose_rows_are_an_error(write_file, content):
    path = write_file("a.csv", content)
    with pytest.raises(InputError, match=r"line 2: .* lines 2 to 4"):
        read(path)
    assert (len(read(path, quotes=False)), len(read(path, quotes=True))) == (4, 2)


def test_stray_quotes_that_enclose_missing_ids_are_an_error_despite_quoted_fields(write_file):
    with pytest.raises(InputError, match="lines 2 to 3"):
        read(write_file("a.csv", 'id,text\n1,"Nice\n2,about 12"\n3,"soft, warm"\n'))


@pytest.mark.parametrize(
    "rows",
    [
        '1,"Problems:\n1, slow\n2, dirty"\n',
        '1,"readings:\n2019,high\n2020,low"\n2,b\n',
        '2024-01-01,"called\n2024-01-03, called again"\n2024-02-01,b\n',
        '2024-01-01,"called\n2024-01-03,again"\n2024-02-01,"soft, warm"\n',
        '2024-01-01,"called ""Ann""\n2024-01-03,again"\n2024-02-01,b\n',
    ],
)
def test_a_quoted_field_with_lines_like_rows_is_read(write_file, rows):
    expected = [text for _, text in csv.reader(io.StringIO(rows))]
    assert read(write_file("a.csv", "id,text\n" + rows)).documents == expected


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(("line_end", "row_count"), [("\r\n", 2), ("\n", 20)])
def test_random_output_of_csv_writer_round_trips(write_file, separator, line_end, row_count):
    rng = random.Random(0)

    def make_text():
        words = rng.choices(["slow", " dirty", '12"', f"a{separator} b"], k=rng.randint(1, 3))
        return words[0] + "".join(f"\n{rng.randrange(9)}{separator}{word}" for word in words[1:])

    for _ in range(100):
        texts = [make_text() for _ in range(row_count)]
        output = io.StringIO()
        writer = csv.writer(output, delimiter=separator, lineterminator=line_end)
        writer.writerows([("id", "text"), *enumerate(texts)])
        assert read(write_file("a.csv", output.getvalue())).documents == texts


@pytest.mark.parametrize("text", ["Hello\nthanks, Ann", "Price:\n1,200 euros", "a\nb\n2,c"])
def test_a_multiline_text_with_commas_is_one_row(write_file, text):
    assert read(write_file("a.csv", f'id,text\n1,"{text}"\n')).documents == [text]


def test_an_invalid_byte_is_named_with_its_line(write_file):
    with pytest.raises(InputError, match=r"line 3: .*byte 0xE9.* wholly in another encoding"):
        read(write_file("a.csv", "text\nthé\n".encode() + b"th\xe9 vert\n"))
