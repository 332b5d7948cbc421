"""The ABI stays compatible with its baseline, and the libraries export nothing else."""

import shutil
import subprocess

import numpy as np
import pytest
from abi_guard import (
    BASELINES,
    HERE,
    INCLUDE,
    SCHEMA_BASELINES,
    find_breaks,
    find_functions,
    find_version,
    freeze,
    read_headers,
    released_versions,
)

HEADERS = read_headers(INCLUDE)
MINOR = find_version(HEADERS)[1]

needs_abidiff = pytest.mark.skipif(not shutil.which("abidiff"), reason="abidiff is not installed")
each_baseline = pytest.mark.parametrize("baseline", BASELINES, ids=lambda path: path.stem)


def exports(library):
    listing = subprocess.check_output(["nm", "-D", "--defined-only", library], text=True)
    return sorted(line.split()[-1] for line in listing.splitlines())


def edit_headers(folder, *edits):
    """A copy of the headers in which each (old, new) has been applied."""
    include = shutil.copytree(INCLUDE, folder / "include")
    for old, new in edits:
        [header] = [path for path in include.rglob("*.h") if old in path.read_text()]
        header.write_text(header.read_text().replace(old, new))
    return include


def append_field(struct):
    return f"}} {struct};", f"int64_t later;\n}} {struct};"


def test_libtenon_exports_what_the_headers_declare(build):
    declared = find_functions(HEADERS)
    declared.remove("tn_plugin_entry")
    assert exports(build / "core" / "libtenon.so") == declared


def test_each_plugin_exports_one_symbol(build):
    found = {plugin.name: exports(plugin) for plugin in build.glob("plugins/lib*.so")}
    assert "libcholesky.so" in found
    assert found == {name: ["tn_plugin_entry"] for name in found}


def test_the_current_version_and_each_released_one_has_a_baseline():
    frozen = {find_version(path.read_text()) for path in BASELINES}
    assert frozen == {find_version(HEADERS), *released_versions()}
    assert [path.stem for path in SCHEMA_BASELINES] == [path.stem for path in BASELINES]


def test_a_released_baseline_is_not_written_again(tenon_program, tmp_path):
    include = edit_headers(tmp_path, (f"#define TN_ABI_MINOR {MINOR}", "#define TN_ABI_MINOR 0"))
    with pytest.raises(SystemExit, match="ABI 1.0 is released"):
        freeze(include, tenon_program)


@needs_abidiff
@each_baseline
def test_headers_keep_the_baseline(baseline, tmp_path):
    breaks = find_breaks(baseline.read_text(), HEADERS, tmp_path)
    assert not breaks, f"see 'How the ABI evolves' in docs/sdk.md\n{breaks}"


@needs_abidiff
def test_guard_allows_growth(tmp_path):
    include = edit_headers(
        tmp_path,
        append_field("tn_kernel_def"),
        append_field("tn_call_api"),
        ("TN_CANCELLED = 11,", "TN_CANCELLED = 11, TN_LATER = 99,"),
        ("TN_API void tn_free(", "TN_API void tn_later(void);\nTN_API void tn_free("),
    )
    assert find_breaks(HEADERS, read_headers(include), tmp_path) == ""


@needs_abidiff
@pytest.mark.parametrize(
    ("edits", "culprit"),
    [
        ([("    tn_call_fn infer;", "    void *extra;\n    tn_call_fn infer;")], "tn_op_def"),
        ([("    tn_call_fn prepare;", "")], "tn_kernel_def"),
        ([("int64_t batch; ", "double batch; ")], "tn_call"),
        ([("(*forget)(void *prepared)", "(*forget)(void *prepared, int extra)")], "forget"),
        ([("(*forget)(void *", "(*forget)(int "), append_field("tn_kernel_def")], "forget"),
        ([("typedef uint32_t tn_kind", "typedef uint64_t tn_kind")], "tn_arg"),
        ([append_field("tn_view")], "tn_view"),
        ([("TN_IO_ERROR = 10", "TN_IO_ERROR = 100")], "TN_IO_ERROR"),
        ([("TN_MAX_RANK 32", "TN_MAX_RANK 8")], "TN_MAX_RANK"),
        ([("tn_free(void *memory)", "tn_free(void *memory, int extra)")], "tn_free"),
        ([("TN_API void tn_free(void *memory);", "")], "tn_free"),
    ],
)
def test_guard_finds_a_break(edits, culprit, tmp_path):
    edited = read_headers(edit_headers(tmp_path, *edits))
    assert culprit in find_breaks(HEADERS, edited, tmp_path)


def build_visitor(include, folder, *flags):
    command = ["cc", "-shared", "-fPIC", f"-I{include}", *flags, HERE / "visitor.c"]
    subprocess.run([*command, "-o", folder / "libvisitor.so"], check=True)
    config = "plugins:\n  - name: ./libvisitor.so\n    options: {offset: 0.5}\n"
    (folder / "tenon.yaml").write_text(config)


def assert_visitor_works(run_tenon, folder):
    call = ["call", "--config", "tenon.yaml", "visitor.scale", "x.npy", "factor=3"]
    np.save(folder / "x.npy", [[1.0, 2.0], [3.0, 4.0]])
    run_tenon(*call, "-o", "y.npy")
    assert np.load(folder / "y.npy").tolist() == [[3.5, 6.5], [9.5, 12.5]]
    np.save(folder / "x.npy", [[1.0, 2.0], [3.0, -4.0]])
    assert "row [1] is negative" in run_tenon(*call, status=1).stderr


@each_baseline
def test_plugin_from_a_frozen_header_runs(baseline, run_tenon, tmp_path):
    (tmp_path / "tenon").mkdir()
    shutil.copy(baseline, tmp_path / "tenon" / "plugin.h")
    build_visitor(tmp_path, tmp_path)
    assert_visitor_works(run_tenon, tmp_path)


@pytest.fixture
def next_headers(tmp_path):
    """An imagined next version, in which each definition has a further field, and sets it."""
    return edit_headers(
        tmp_path,
        *map(append_field, ["tn_plugin_def", "tn_dialect_def", "tn_op_def", "tn_kernel_def"]),
        (".size = sizeof(type),", ".size = sizeof(type), .later = -1,"),
        (f"#define TN_ABI_MINOR {MINOR}", f"#define TN_ABI_MINOR {MINOR + 1}"),
    )


def test_plugin_with_larger_structs_runs(next_headers, run_tenon, tmp_path):
    build_visitor(next_headers, tmp_path, "-DTN_NEEDS_ABI_MINOR=0")
    assert_visitor_works(run_tenon, tmp_path)


def test_plugin_that_needs_the_next_version_is_refused(next_headers, run_tenon, tmp_path):
    build_visitor(next_headers, tmp_path)
    message = run_tenon("list", "--plugin", "libvisitor.so", status=1).stderr
    assert "libvisitor.so" in message
    assert f"needs plugin ABI 1.{MINOR + 1}, and this runtime has 1.{MINOR}" in message
