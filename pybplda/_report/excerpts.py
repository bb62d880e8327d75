"""Selection of a document's most heavily weighted passage, as segments with highlight levels."""

import math
import re
from collections.abc import Sequence

import numpy as np

from pybplda._utils.formatting import sanitize_text

N_LEVELS = 3  # of highlighting, for each sign
MIN_HIGHLIGHT_WEIGHT = 0.08  # as a fraction of the largest absolute weight
MAX_HIGHLIGHTED_WORDS = 12  # in the excerpt of a representative document

type Segment = tuple[str, int]  # text, and its level from -N_LEVELS to N_LEVELS


def extract_excerpt(weighted_segments: Sequence[tuple[str, float]], length: int) -> list[Segment]:
    """Return the window of ``length`` characters with the largest sum of squared weights."""
    text = "".join(segment for segment, _ in weighted_segments)
    offsets = np.cumsum([0, *(len(segment) for segment, _ in weighted_segments)])
    weights = np.array([weight for _, weight in weighted_segments])
    weights /= np.abs(weights).max(initial=0) or 1
    start = 0
    if len(text) > length:
        totals = np.r_[0, np.cumsum(weights**2)]
        ends = np.searchsorted(offsets, offsets[:-1] + length * 7 // 8, side="right") - 1
        best_offset = offsets[np.argmax(totals[ends] - totals[:-1] + 1e-9 * (weights != 0))]
        start = int(np.clip(best_offset - length // 8, 0, len(text) - length))
        start = text.find(" ", start, best_offset) + 1 or start if start else 0
    end = start + length
    if end < len(text):
        end = max(text.rfind(" ", end - 20, end), 0) or end
    segments: list[Segment] = [("… ", 0)] if start else []
    for index in np.flatnonzero((offsets[1:] > start) & (offsets[:-1] < end)).tolist():
        segment = sanitize_text(text[max(offsets[index], start) : min(offsets[index + 1], end)])
        level = 0
        if (magnitude := abs(weights[index])) >= MIN_HIGHLIGHT_WEIGHT:
            level = int(math.copysign(math.ceil(magnitude * N_LEVELS), weights[index]))
        if segments and level == segments[-1][1] == 0:
            segment = segments.pop()[0] + segment
        segments.append((segment, level))
    return segments + [(" …", 0)] * (end < len(text))


def extract_keyword_excerpt(text: str, keywords: Sequence[str], length: int) -> list[str]:
    """Return the passage with the most ``keywords``, split so that they are at the odd indices."""
    pattern = "|".join(map(re.escape, sorted(filter(None, keywords), key=len, reverse=True)))
    parts = re.split(rf"(?<!\w)({pattern or '(?!)'})(?!\w)", text, flags=re.IGNORECASE)
    weighted_segments = [(part, float(index % 2)) for index, part in enumerate(parts)]
    segments = [""]
    for segment, level in extract_excerpt(weighted_segments, length):
        if level and len(segments) < 2 * MAX_HIGHLIGHTED_WORDS:
            segments += [segment, ""]
        else:
            segments[-1] += segment
    return segments
