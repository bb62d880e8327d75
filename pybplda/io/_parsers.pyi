from collections.abc import Callable
from typing import Any

from numpy.typing import NDArray

type _Arrays = tuple[NDArray[Any], NDArray[Any], NDArray[Any]]
type _Rows = tuple[_Arrays, list[int], list[tuple[Any, ...]]]

class CountParser:
    line: int
    has_numeric_ids: bool
    width: int
    words: list[str]
    def __init__(self, first_id: int, max_width: int, words: list[str] | None = None) -> None: ...
    def parse_ldac(self, block: bytes, line: int) -> _Rows: ...
    def parse_svmlight(
        self,
        block: bytes,
        line: int,
        parse_prefix: Callable[[str, str], tuple[Any, ...]],
        has_named_features: bool,
    ) -> _Rows: ...
    def parse_named_words(
        self,
        block: bytes,
        line: int,
        parse_prefix: Callable[[str], tuple[tuple[Any, ...], str]],
        dialect: str,
    ) -> _Rows: ...
    def parse_values(self, block: bytes, line: int) -> NDArray[Any]: ...
    def parse_triples(
        self, block: bytes, line: int, document_count: int, is_pattern: bool
    ) -> tuple[_Arrays, int]: ...
