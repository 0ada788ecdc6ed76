"""What needs the cross-compilers."""

import pytest

from .spills import unadmitted_spills


@pytest.mark.parametrize("arch", ["aarch64", "armv7", "riscv64"])
def test_no_shipped_kernel_spills_unless_its_row_admits_it(arch):
    assert unadmitted_spills(arch) == []
