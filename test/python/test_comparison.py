"""The check that scripts/compare makes before it times a model."""

import numpy as np
import pytest

from bench.peers.models import check_agreement

RIGHT = np.int8([-128] * 999 + [-98])


@pytest.mark.parametrize(
    "wrong", [RIGHT * 0, np.full_like(RIGHT, -128), RIGHT[::-1], RIGHT * np.nan]
)
def test_a_wrong_output_fails_even_beside_a_wrong_peer(wrong):
    check_agreement("model", [np.minimum(RIGHT, -100)], [RIGHT], [RIGHT], [-128])
    with pytest.raises(SystemExit, match="from the reference"):
        check_agreement("model", [wrong], [wrong], [RIGHT], [-128])
