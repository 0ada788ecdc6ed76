"""The generator, on a copy of the project that has only its smallest family."""

import fnmatch
import re
import shutil
import subprocess

import pytest

from tools.gen.__main__ import main

SPEC = """\
family: x8_flip
methods:
  xor: {doc: One exclusive or a vector.}
variants:
  - {isa: scalar, method: xor, bytes: 8, ship: true}
  - {isa: [sse2, avx2], method: xor, bytes: [64, 128], ship: {bytes: 64}}
"""


class Project:
    def __init__(self, folder, cache):
        self.folder, self.cache = folder, cache

    def generate(self, spec, *flags):
        (self.folder / "specs/x8_flip.yaml").write_bytes(
            spec if isinstance(spec, bytes) else spec.encode()
        )
        return main(["--root", str(self.folder), "--cache", str(self.cache), *flags])

    def files(self):
        paths = [*self.folder.glob("*/generated/**/*"), *self.folder.glob("docs/*")]
        return {
            str(path.relative_to(self.folder)): (path.read_text(), path.stat().st_mtime_ns)
            for path in paths
            if path.is_file()
        }


@pytest.fixture
def project(root, tmp_path, tmp_path_factory):
    (tmp_path / "specs").mkdir()
    for name in ("specs/isas.yaml", ".clang-format"):
        shutil.copy(root / name, tmp_path / name)
    for name in ("templates/common", "templates/flip", "templates/gemm"):
        shutil.copytree(root / name, tmp_path / name)
    project = Project(tmp_path, tmp_path_factory.getbasetemp() / "formatted")
    assert project.generate(SPEC) == 0
    return project


def test_one_row_adds_a_kernel_everywhere(project):
    before = project.files()
    assert project.generate(SPEC + "  - {isa: neon, method: xor, bytes: 32}\n") == 0
    after = project.files()
    assert {path for path in after if "x8_flip_u32_neon_xor" in after[path][0]} >= {
        "src/generated/neon/x8_flip_experimental.cc",
        "src/generated/kernels.tsv",
    }
    for path in ("test/generated/neon.cc", "bench/generated/x8_flip.cc", "docs/kernels.md"):
        assert "u32_neon_xor" in after[path][0].lower().replace("u32neonxor", "u32_neon_xor")
    assert after["src/generated/avx2/x8_flip.cc"] == before["src/generated/avx2/x8_flip.cc"]


def test_removing_a_row_removes_its_files(project):
    assert project.generate(SPEC.replace("[sse2, avx2]", "sse2")) == 0
    assert not (project.folder / "src/generated/avx2").exists()
    assert "test/generated/avx2.cc" not in project.files()


@pytest.mark.parametrize(
    "saved",
    [
        SPEC,
        SPEC.replace("\n", "\r\n"),
        "\ufeff" + SPEC,
        "# A comment.\n" + SPEC.replace("\n", "  # Another.\n"),
        SPEC.rstrip(),
        SPEC.encode("utf-16"),
    ],
    ids=["clean", "crlf", "bom", "comments", "no last newline", "utf-16"],
)
def test_a_spec_as_editors_save_it_rewrites_nothing(project, saved):
    before = project.files()
    assert project.generate(saved) == 0
    assert project.files() == before


def test_check_finds_stale_files_and_orphans_but_writes_nothing(project, capsys):
    assert project.generate(SPEC, "--check") == 0
    (project.folder / "src/generated/stray.cc").touch()
    before = project.files()
    assert project.generate(SPEC.replace("128", "256"), "--check") == 1
    assert project.files() == before
    errors = capsys.readouterr().err
    assert "stray.cc" in errors and "avx2/x8_flip_experimental.cc" in errors


@pytest.mark.parametrize("edited", ["specs/x8_flip.yaml", "templates/flip/x8_flip.j2"])
def test_bazels_check_names_an_input_that_was_edited_but_not_generated(project, root, edited):
    record = project.folder / "src/generated/inputs.sha256"
    command = [root / "test/harness/check_generated.sh", root / "tools/gen/fingerprint.sh", record]
    command += record.read_text().split()[1::2]
    assert subprocess.run(command, cwd=project.folder).returncode == 0
    path = project.folder / edited
    path.write_text(path.read_text().replace("8", "16"))
    result = subprocess.run(command, cwd=project.folder, capture_output=True, text=True)
    assert result.returncode == 1
    assert result.stderr.startswith(edited)
    assert result.stderr.endswith("run scripts/generate\n")


@pytest.mark.parametrize(
    ("mistake", "words"),
    [
        ("{{ k.bytez }}", "no attribute 'bytez'"),
        ("{% endfor %}", "unknown tag 'endfor'"),
        ("{{ k.bytes // 0 }}", "ZeroDivisionError"),
        ("{% include 'absent.j2' %}", "absent.j2"),
    ],
)
def test_a_bad_template_is_one_located_line(project, capsys, mistake, words):
    before = project.files()
    template = project.folder / "templates/flip/x8_flip.j2"
    template.write_text(f"{{% macro kernel(k) %}}\n\n{mistake}\n{{% endmacro %}}\n")
    assert project.generate(SPEC) == 1
    [line] = capsys.readouterr().err.splitlines()
    assert line.startswith("templates/flip/x8_flip.j2:3: ")
    assert words in line
    assert project.files() == before


def test_list_prints_each_name(project, capsys):
    capsys.readouterr()
    assert project.generate(SPEC, "--list") == 0
    names = capsys.readouterr().out.split()
    assert len(names) == 5 and "x8_flip_u128_avx2_xor" in names


MANY = list(range(64, 513, 64)) * 600


@pytest.mark.parametrize(
    ("old", "new", "line", "words"),
    [
        ("bytes: 8", "byte: 8", 5, "unknown key 'byte'; did you mean 'bytes'?"),
        ("avx2]", "avx22]", 6, "did you mean 'avx2'?"),
        ("scalar, method: xor", "scalar, method: xorr", 5, "did you mean 'xor'?"),
        ("bytes: 8,", "bytes: 8, bytes: 4,", 5, "duplicate key 'bytes'"),
        ("[64, 128]", "[64, 64]", 6, "duplicate name x8_flip_u64_sse2_xor"),
        ("[64, 128]", "[64, 48]", 6, "cannot do bytes: 48; use a multiple of 32"),
        ("ship: {bytes: 64}", "ship: true", 6, "ambiguous selection"),
        ("8, ship: true", "8", 5, "no portable fallback"),
        ("[64, 128]", str(MANY), 6, "past 4096"),
        ("bytes: 8", "bytes: 2 * 4", 5, "use a whole number"),
        ("bytes: 8,", "bytes: [8,", 5, "not YAML"),
        ("family:", "format: 2\nfamily:", 1, "reads format 1"),
        ("a vector.", "a vector. \\", 3, "backslash"),
        ("  xor:", "  'x(); //':", 3, "match the pattern"),
        ("methods:", "#" * 2**20 + "\nmethods:", 1, "larger than"),
    ],
    ids=lambda value: str(value)[:24],
)
def test_a_bad_spec_is_located_and_nothing_is_written(project, capsys, old, new, line, words):
    before = project.files()
    assert project.generate(SPEC.replace(old, new)) == 1
    error = capsys.readouterr().err
    assert error.startswith(f"specs/x8_flip.yaml:{line}: ") and words in error
    assert project.files() == before


def test_a_source_names_every_template_that_made_it(project, root):
    shutil.copy(root / "specs/qs8_gemm.yaml", project.folder / "specs")
    assert project.generate(SPEC) == 0
    for isa, methods in (("avx2", ["broadcast"]), ("neoni8mm", ["mmla", "mmla_in_order"])):
        text = project.files()[f"src/generated/{isa}/qs8_gemm.cc"][0]
        assert re.findall(r"^//   templates/gemm/(.*)\.j2", text, re.MULTILINE) == [
            "epilogues/requantize",
            "gemm",
            *(f"methods/{method}" for method in methods),
            "tile",
            "windows",
        ]


def test_a_new_method_needs_no_python_and_a_tile_that_spills_costs_more(project, root):
    methods = project.folder / "templates/gemm/methods"
    (methods / "mine.j2").write_text("{% macro step(k, left, right) %}Mine();{% endmacro %}")
    spec = (root / "specs/f32_gemm.yaml").read_text()
    method = "{doc: Mine., step: mine, left: float32, right: float32, group: 1, depth: 1, cost: 5}"
    spec = spec.replace("methods:\n", f"methods:\n  mine: {method}\n")
    spec += "  - {isa: avx2, method: mine, rows: [6, 7], columns: 16, ship: true}\n"
    (project.folder / "specs/f32_gemm.yaml").write_text(spec)
    assert project.generate(SPEC) == 0
    assert "Mine();" in project.files()["src/generated/avx2/f32_gemm.cc"][0]
    variants = project.files()["src/generated/f32_gemm_variants.h"][0]
    assert re.findall(r"_avx2_mine = .*?product_cost = (\d+)", variants, re.DOTALL) == ["50", "200"]


def test_one_command_makes_a_family_from_four_files(project, capsys):
    assert project.generate(SPEC, "--new", "f32_halve") == 0
    assert len(re.findall("wrote ", capsys.readouterr().out)) == 4
    files = project.files()
    assert "f32_halve_2v_neon_lanes" in files["src/generated/neon/f32_halve.cc"][0]
    for folder in ("test", "bench"):
        assert "reference::F32Halve" in files[f"{folder}/generated/f32_halve_harness.cc"][0]
    for name, words in (
        ("f32_halve", "exists"),
        ("x8_flip", "exists"),
        ("../x", "cannot be called"),
    ):
        assert project.generate(SPEC, "--new", name) == 1
        assert words in capsys.readouterr().err
    assert project.files() == files


@pytest.mark.parametrize(
    ("row", "words"),
    [
        ("isa: neon, assembly: flip.s", "one native architecture"),
        ("isa: avx512skx, assembly: flip.s, ship: true", "no stand-in"),
        ("isa: avx, assembly: ../flip.s", "match the pattern"),
        ("isa: avx, assembly: absent.s", "assembly/absent.s"),
    ],
)
def test_a_row_of_assembly_is_checked(project, capsys, row, words):
    assert project.generate(SPEC + f"  - {{{row}, method: xor, bytes: 64}}\n") == 1
    assert words in capsys.readouterr().err


def test_prose_stays_prose(project):
    assert project.generate(SPEC.replace("One exclusive or a vector.", '"a|b\\nint x; <b>"')) == 0
    files = project.files()
    assert "a\\|b int x; &lt;b&gt;" in files["docs/kernels.md"][0]
    assert "\nint x;" not in files["src/generated/scalar/x8_flip.cc"][0]


def test_the_catalogue_is_complete(root, data):
    names = [line.split("\t")[0] for line in (root / "src/generated/kernels.tsv").open()]
    lines = (line.partition("#")[0].strip() for line in (data / "catalogue.txt").open())
    assert [glob for glob in lines if glob and not fnmatch.filter(names, glob)] == []
