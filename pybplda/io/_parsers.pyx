# cython: language_level=3, boundscheck=False, wraparound=False, initializedcheck=False
# distutils: language = c++
"""One-pass parsers of count formats.

Each method takes a block of complete lines. Every scan stops at a line feed, so the final one is
the sentinel that keeps all reads inside the block.
"""

cimport cython
from cpython.conversion cimport PyOS_string_to_double
from libc.stdint cimport int32_t, int64_t, uint64_t
from libc.string cimport memchr, memcpy, memset
from libcpp.string cimport string, to_string
from libcpp.unordered_map cimport unordered_map

import numpy as np

from ._errors import format_value

ctypedef const char* Cursor

# The largest count accepted: models compute in float32.
cdef double MAX_COUNT = 3e38


cdef inline bint is_digit(char c) noexcept:
    return c'0' <= c <= c'9'


cdef inline bint is_space(char c) noexcept:
    return c == c' ' or c == c'\t'


cdef inline bint is_token_end(char c) noexcept:
    return is_space(c) or c == c'\n'


cdef inline bint is_query_id(Cursor p) noexcept:
    return p[0] == c'q' and p[1] == c'i' and p[2] == c'd' and p[3] == c':'


cdef inline Cursor skip_space(Cursor p) noexcept:
    while is_space(p[0]):
        p += 1
    return p


cdef inline Cursor find_token_end(Cursor p) noexcept:
    while not is_token_end(p[0]):
        p += 1
    return p


cdef str decode_span(Cursor start, Cursor end):
    return start[:end - start].decode("utf-8", "replace")


cdef int raise_unexpected(str expected, Cursor token) except -1:
    text = decode_span(token, find_token_end(token))
    found = "nothing" if token[0] == c'\n' else format_value(text)
    raise ValueError(f"expected {expected}, found {found}")


cdef inline Cursor scan_integer(Cursor p, int64_t* out) noexcept:
    """Read up to 18 digits, which cannot overflow. The caller checks what follows."""
    cdef Cursor start = p
    cdef int64_t value = 0
    while is_digit(p[0]) and p - start < 18:
        value = 10 * value + (p[0] - c'0')
        p += 1
    out[0] = value
    return p


cdef inline Cursor scan_field(Cursor p, int64_t* out, str expected) except NULL:
    """Read a token that is an integer, and the whitespace after it."""
    cdef Cursor end = scan_integer(p, out)
    if end == p or not is_token_end(end[0]):
        raise_unexpected(expected, p)
    return skip_space(end)


cdef double parse_float(Cursor start, Cursor end) except -1:
    cdef char* stop = NULL
    cdef double value = 0
    try:
        value = PyOS_string_to_double(start, &stop, NULL)
    except ValueError:
        stop = NULL
    if <Cursor>stop != end:
        raise_unexpected("a count", start)
    if value < 0:
        raise ValueError(f"the count {format_value(decode_span(start, end))} is negative")
    if not value <= MAX_COUNT:
        raise_unexpected("a finite count of at most 3e38", start)
    return value


cdef inline Cursor scan_count(Cursor p, double* out) except NULL:
    """Read a count, and the whitespace after it."""
    cdef int64_t integer
    cdef Cursor end = scan_integer(p, &integer)
    if end != p and end[0] == c'.' and end[1] == c'0':
        end += 2
    if end != p and is_token_end(end[0]):
        out[0] = integer
    else:
        end = find_token_end(end)
        out[0] = parse_float(p, end)
    return skip_space(end)


cdef Cursor find_comment(Cursor start, Cursor end) noexcept:
    """Return the "#" that starts a comment among named features, or else `end`.

    A feature's name may contain "#", as in "c#:1" and "#tag:1".
    """
    cdef Cursor p, mark = <Cursor>memchr(start, c'#', end - start)
    while mark != NULL:
        if mark == start or is_space((mark - 1)[0]):
            if memchr(mark, c':', find_token_end(mark) - mark) == NULL:
                return mark
        else:
            p = mark - 1
            while p > start and (is_digit(p[0]) or p[0] in b".eE+-"):
                p -= 1
            if p[0] == c':' and (is_digit(p[1]) or p[1] == c'.'):
                return mark
        mark = <Cursor>memchr(mark + 1, c'#', end - mark - 1)
    return end


cdef inline bint is_string_value(Cursor start, Cursor end) except -1:
    """Return whether a feature's value is a string, as opposed to a valid or malformed number."""
    cdef Cursor p = start
    if p == end or is_digit(p[0]):
        return False
    p += p[0] == c'+' or p[0] == c'-'
    if p[0] in b"nNiI" and p[:end - p].lower() in (b"nan", b"inf", b"infinity"):
        return False
    return not is_digit(p[p[0] == c'.'])


@cython.final
cdef class CountParser:
    """The parser state that persists across the blocks of a file.

    Invalid input raises ValueError with the cause, and leaves its line number in `line`. Word ids
    start at `first_id`, and there are at most `max_width` of them. If `words` is given, named
    features are looked up in it; otherwise each new name gets the next column. If
    `has_numeric_ids` is set, named features are word ids instead.
    """

    cdef public int64_t line
    cdef public bint has_numeric_ids
    cdef readonly int64_t width
    cdef readonly list words
    cdef int64_t first_id, max_width
    cdef bint has_vocabulary
    cdef unordered_map[string, int32_t] columns
    cdef string word_buffer

    cdef Cursor end
    cdef object index_array, count_array
    cdef int32_t[::1] indices
    cdef double[::1] counts
    cdef Py_ssize_t entry_count
    cdef list row_offsets, lines, fields

    def __init__(self, int64_t first_id, int64_t max_width, list words=None):
        self.first_id = first_id
        self.has_vocabulary = words is not None
        self.words = words if self.has_vocabulary else []
        self.width = len(self.words)
        self.max_width = self.width if self.has_vocabulary else max_width
        for column, word in enumerate(self.words):
            self.columns[word.encode()] = column

    cdef Cursor start_block(self, bytes block, int64_t line) except NULL:
        if not block.endswith(b"\n"):
            raise ValueError("a block must end in a line feed")
        # Every entry takes at least a character and the space or line feed after it.
        self.indices = self.index_array = np.empty(len(block) // 2 + 1, np.int32)
        self.counts = self.count_array = np.empty(len(block) // 2 + 1, np.float64)
        self.entry_count = 0
        self.row_offsets, self.lines, self.fields = [0], [], []
        self.line = line
        self.end = <Cursor>block + len(block)
        return <Cursor>block

    cdef inline Cursor find_line_end(self, Cursor p) noexcept:
        return <Cursor>memchr(p, c'\n', self.end - p)

    cdef inline Cursor skip_line(self, Cursor p) noexcept:
        self.line += 1
        return p + 1 if p[0] == c'\n' else self.find_line_end(p) + 1

    cdef Cursor finish_row(self, Cursor p, fields) except NULL:
        self.row_offsets.append(self.entry_count)
        self.lines.append(self.line)
        self.fields.append(fields)
        return self.skip_line(p)

    cdef tuple copy_entries(self):
        cdef Py_ssize_t size = self.entry_count
        return self.count_array[:size].copy(), self.index_array[:size].copy()

    cdef tuple collect_rows(self):
        return (*self.copy_entries(), np.array(self.row_offsets, np.int32)), self.lines, self.fields

    cdef int raise_id_out_of_range(self, int64_t word_id) except -1:
        scope = "the vocabulary's ids" if self.has_vocabulary else "the allowed ids"
        last = self.first_id + self.max_width - 1
        raise ValueError(f"word id {word_id} is outside {scope}, {self.first_id} to {last}")

    cdef inline int add_entry(self, int64_t word_id, double count) except -1:
        cdef int64_t column = word_id - self.first_id
        if not 0 <= column < self.max_width:
            self.raise_id_out_of_range(word_id)
        if column >= self.width:
            self.width = column + 1
        if count != 0:
            self.indices[self.entry_count] = <int32_t>column
            self.counts[self.entry_count] = count
            self.entry_count += 1
        return 0

    cdef inline Cursor add_pair(self, Cursor p, int64_t* word_id, int64_t previous_id) except NULL:
        """Add "id:count", whose id must exceed `previous_id`."""
        cdef double count
        cdef Cursor colon = scan_integer(p, word_id)
        if colon == p or colon[0] != c':':
            raise_unexpected("id:count", p)
        if word_id[0] <= previous_id:
            raise ValueError(f"word ids are out of order: {word_id[0]} follows {previous_id}")
        p = scan_count(colon + 1, &count)
        self.add_entry(word_id[0], count)
        return p

    cdef Cursor split_word(
        self, Cursor start, Cursor end, char separator, double* count, double scale, bint is_vw
    ) except NULL:
        """Read and scale the count after the last `separator`, by default 1. Return the word's end.

        If `is_vw`, a string value is part of the word, whose count Vowpal Wabbit does not scale.
        """
        cdef Cursor p = end - 1
        cdef int64_t integer
        while p >= start and p[0] != separator:
            p -= 1
        if p < start:
            count[0] = scale
            return end
        if is_vw and is_string_value(p + 1, end):
            count[0] = 1
            return end
        if scan_integer(p + 1, &integer) == end and p + 1 < end:
            count[0] = integer * scale
        else:
            count[0] = parse_float(p + 1, end) * scale
        if count[0] > MAX_COUNT:
            raise_unexpected("a scaled count of at most 3e38", start)
        return p

    cdef int add_word(
        self, Cursor start, Cursor end, const string& word_prefix, double count
    ) except -1:
        cdef int64_t word_id
        if end == start:
            raise_unexpected("a word before the count", start)
        if self.has_numeric_ids:
            if scan_integer(start, &word_id) != end:
                found = format_value(decode_span(start, end))
                raise ValueError(f"the file starts with word ids, but has the word {found}")
            return self.add_entry(word_id, count)
        self.word_buffer.assign(word_prefix)
        self.word_buffer.append(start, end - start)
        if self.columns.count(self.word_buffer):
            word_id = self.columns[self.word_buffer]
        elif self.has_vocabulary:
            found = format_value(self.word_buffer.decode("utf-8", "replace"))
            raise ValueError(f"expected a word of the vocabulary, found {found}")
        else:
            word_id = self.columns[self.word_buffer] = len(self.words)
            self.words.append(self.word_buffer.decode("utf-8", "replace"))
        return self.add_entry(word_id, count)

    def parse_ldac(self, bytes block, int64_t line):
        """Parse lines of "pairs id:count ..."."""
        cdef Cursor p = self.start_block(block, line)
        cdef int64_t declared_count, found_count, word_id
        while p < self.end:
            p = skip_space(p)
            declared_count = found_count = 0
            if p[0] != c'\n':
                p = scan_field(p, &declared_count, "the number of id:count pairs")
            while p[0] != c'\n':
                p = self.add_pair(p, &word_id, -1)
                found_count += 1
            if found_count != declared_count:
                raise ValueError(f"the line declares {declared_count} pairs but has {found_count}")
            p = self.finish_row(p, ())
        return self.collect_rows()

    def parse_svmlight(self, bytes block, int64_t line, parse_prefix, bint has_named_features):
        """Parse lines of "label qid:n id:count ... # comment".

        Features are words instead of ids if `has_named_features`. `parse_prefix` converts the label
        and the query id to the row's fields.
        """
        if not has_named_features:
            block = block.replace(b"#", b" #")  # so that a comment also ends the token before it
        cdef Cursor p = self.start_block(block, line)
        cdef Cursor end, stop, comment
        cdef double count
        cdef int64_t word_id
        cdef string no_namespace
        cdef dict fields_cache = {}
        while p < self.end:
            p = skip_space(p)
            if p[0] == c'#':
                p = self.skip_line(p)
                continue
            label = query_id = ""
            end = find_token_end(p)
            if memchr(p, c':', end - p) == NULL:
                label = decode_span(p, end)
                p = skip_space(end)
            if not has_named_features and is_query_id(p):
                end = find_token_end(p)
                query_id = decode_span(p + 4, end)
                p = skip_space(end)
            fields = fields_cache.get((label, query_id))
            if fields is None:
                fields = fields_cache[label, query_id] = parse_prefix(label, query_id)
            if has_named_features:
                comment = find_comment(p, self.find_line_end(p))
                while p < comment:
                    end = min(find_token_end(p), comment)
                    stop = self.split_word(p, end, c':', &count, 1, False)
                    self.add_word(p, stop, no_namespace, count)
                    p = skip_space(end)
            else:
                word_id = -1
                while p[0] != c'\n' and p[0] != c'#':
                    p = self.add_pair(p, &word_id, word_id)
            p = self.finish_row(p, fields)
        return self.collect_rows()

    def parse_named_words(self, bytes block, int64_t line, parse_prefix, str dialect):
        """Parse "word:count" and "|name:scale" tokens, or "word=count" for "mallet-features".

        The `dialect` "vw" also has "name:string" and unnamed ":count", which "bigartm" lacks.
        `parse_prefix` takes a line, and returns its fields and the suffix that holds the words.
        """
        cdef Cursor p = self.start_block(block, line)
        cdef Cursor end, stop
        cdef bint has_namespaces = dialect != "mallet-features", is_vw = dialect == "vw"
        cdef char separator = c':' if has_namespaces else c'='
        cdef string word_prefix, name
        cdef double count, scale
        cdef int64_t unnamed_count = 0
        cdef bytes rest
        while p < self.end:
            end = self.find_line_end(p)
            fields, text = parse_prefix(decode_span(p, end))
            rest = text.encode()
            if len(rest) > end - p:
                raise ValueError("the line is not UTF-8")
            p = skip_space(end - len(rest))
            word_prefix.clear()
            scale = 1
            while p[0] != c'\n':
                end = p + 1
                while not is_token_end(end[0]) and not (has_namespaces and end[0] == c'|'):
                    end += 1
                if not (has_namespaces and p[0] == c'|'):
                    stop = self.split_word(p, end, separator, &count, scale, is_vw)
                    if is_vw and stop == p:  # Its name is its index in the namespace.
                        name = to_string(unnamed_count)
                        unnamed_count += 1
                        self.add_word(name.c_str(), name.c_str() + name.size(), word_prefix, count)
                    else:
                        self.add_word(p, stop, word_prefix, count)
                elif p[1] == c'|' and not is_vw:
                    raise ValueError("'||' marks a transaction, which is not a bag of words")
                else:
                    stop = self.split_word(p + 1, end, separator, &scale, 1, False)
                    unnamed_count = 0
                    word_prefix.assign(p + 1, stop - p - 1)
                    if word_prefix == b"@default_class":
                        word_prefix.clear()
                    elif not word_prefix.empty():
                        word_prefix.push_back(c'^')
                p = skip_space(end)
            p = self.finish_row(p, fields)
        return self.collect_rows()

    def parse_values(self, bytes block, int64_t line):
        """Parse one count per line, and return them all, zeros included."""
        cdef Cursor p = self.start_block(block, line)
        while p < self.end:
            p = skip_space(p)
            if p[0] != c'\n' and p[0] != c'%':
                p = scan_count(p, &self.counts[self.entry_count])
                if p[0] != c'\n':
                    raise_unexpected("the end of the line", p)
                self.entry_count += 1
            p = self.skip_line(p)
        return self.count_array[:self.entry_count]

    def parse_triples(self, bytes block, int64_t line, int64_t document_count, bint is_pattern):
        """Parse lines of "document word count", which have no count if `is_pattern`.

        Returns counts, columns and rows, and the number of entries, zeros included.
        """
        cdef Cursor p = self.start_block(block, line)
        cdef int64_t document = 0, word_id, found_count = 0
        # Consecutive lines usually share a document id. Its text is cached in `cached_prefix`, so
        # that one masked 8-byte comparison replaces parsing it.
        cdef uint64_t line_prefix = 0, cached_prefix = 1, mask = 0
        cdef Py_ssize_t cached_length = 0
        cdef Cursor after
        cdef double count = 1
        row_array = np.empty(len(self.index_array), np.int32)
        cdef int32_t[::1] rows = row_array
        while p < self.end:
            p = skip_space(p)
            if p[0] != c'\n' and p[0] != c'%':
                if p + 8 < self.end:
                    memcpy(&line_prefix, p, 8)
                if p + 8 < self.end and line_prefix & mask == cached_prefix:
                    p = skip_space(p + cached_length)
                else:
                    after = scan_field(p, &document, "a document id")
                    cached_length, mask, cached_prefix = after - p, 0, 1
                    if p + 8 < self.end and cached_length <= 8 and is_space((after - 1)[0]):
                        memset(&mask, 0xFF, cached_length)
                        cached_prefix = line_prefix & mask
                    p = after
                p = scan_field(p, &word_id, "a word id")
                if not is_pattern:
                    p = scan_count(p, &count)
                if p[0] != c'\n':
                    raise_unexpected("the end of the line", p)
                if not 1 <= document <= document_count:
                    raise ValueError(f"document {document} is outside 1 to {document_count}")
                rows[self.entry_count] = <int32_t>(document - 1)
                self.add_entry(word_id, count)
                found_count += 1
            p = self.skip_line(p)
        return (*self.copy_entries(), row_array[:self.entry_count].copy()), found_count
