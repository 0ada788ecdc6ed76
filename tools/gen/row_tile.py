"""The tile that the 8-bit and float row depthwise families share."""

from collections.abc import Mapping
from typing import Any

from tools.gen.family import Field, Variant
from tools.gen.values import Choice, Kind

WINDOW_AXES: Mapping[str, Kind] = {"window": Choice(3, 5), "stride": Choice(1, 2)}


class RowTile:
    """One sweep along the image makes `rows` output rows of `channels` channels."""

    def __init__(self, v: Variant, rows: int, channels: int) -> None:
        self.window: int = v["window"]
        self.stride: int = v["stride"]
        self.rows, self.channels = rows, channels

    def __str__(self) -> str:
        return f"{self.window}x{self.window}s{self.stride}_{self.rows}r{self.channels}c"

    def numbers(self) -> Mapping[str, Any]:
        return {
            "rows": self.rows,
            "channels": self.channels,
            "input_rows": (self.rows - 1) * self.stride + self.window,
            # How many outputs of one row have begun and not ended.
            "pending": -(-self.window // self.stride),
            # A step reads `stride` columns. For each: (which pending output, its window column),
            # the oldest first, since its store is the next to wait.
            "steps": [
                list(enumerate(range(phase, self.window, self.stride)))[::-1]
                for phase in range(self.stride)
            ],
        }

    def fields(self) -> Mapping[str, Field]:
        return {
            "window": self.window,
            "stride": self.stride,
            "rows": self.rows,
            "channels": self.channels,
        }
