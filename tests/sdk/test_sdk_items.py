"""Item bodies, as each compiler builds them and each instruction set runs them."""

import shutil
from pathlib import Path

import pytest

HERE = Path(__file__).resolve().parent
FLAGS = "-Wall -Wextra -Wpedantic -Wshadow -Wundef -Werror -shared $(tenon sdk --cflags)"
CPU_FLAGS = {"generic": "", "avx2": "avx2", "avx512": "avx512f"}


@pytest.fixture(scope="module")
def libraries(tmp_path_factory):
    return tmp_path_factory.mktemp("items")


@pytest.fixture
def built(root, shell, libraries):
    """Gives a folder with both plugins, which a compiler builds on its first use."""

    def build(compiler):
        if not shutil.which(compiler):
            pytest.skip(f"{compiler} is not installed")
        folder = libraries / compiler
        if not folder.exists():
            folder.mkdir()
            for source in (HERE / "items/items.c", root / "examples/item_body/geometry.c"):
                library = folder / f"lib{source.stem}.so"
                shell(f"{compiler} -O2 {FLAGS} {source.name} -lm -o {library}", cwd=source.parent)
        return folder

    return build


@pytest.mark.parametrize("isa", CPU_FLAGS)
@pytest.mark.parametrize("compiler", ["gcc", "clang"])
def test_bodies_give_the_right_results(compiler, isa, built, shell):
    if CPU_FLAGS[isa] not in Path("/proc/cpuinfo").read_text():
        pytest.skip(f"this CPU lacks {isa}")
    folder = built(compiler)
    shell(f"TENON_ISA={isa} $PYTHON -m pytest -p no:cacheprovider {HERE}/item_cases.py", cwd=folder)
    checked = shell(f"TENON_ISA={isa} tenon check libgeometry.so", cwd=folder)
    assert checked.endswith("3 passed, 0 failed, 0 untested\n")


@pytest.mark.parametrize("compiler", ["g++ -x c++ -std=c++17", "gcc -std=c11 -Wconversion"])
def test_bodies_build_from_another_folder_and_without_optimisation(compiler, shell):
    shell(f"{compiler} {FLAGS} -I{HERE}/items {HERE}/items/items.c -lm -o libitems.so")
    assert shell("tenon call --plugin libitems.so kit.function 9.0 which=7") == "3.0\n"


def test_a_pass_gets_the_source_and_the_scratch(root, built, shell, tmp_path):
    types = "tensor<5x5xf64>, tensor<5xf64>"
    (tmp_path / "p.mlir").write_text(
        "func.func @main(%cov: tensor<5x5xf64>, %x: tensor<5xf64>) -> tensor<f64> {\n"
        f'  %0 = "geo.mahalanobis"(%cov, %x) : ({types}) -> tensor<f64>\n'
        "  return %0 : tensor<f64>\n}\n"
    )
    plugins = " ".join(f"--plugin {library}" for library in built("gcc").glob("*.so"))
    source = (root / "examples/item_body/mahalanobis.item").read_text()
    assert f"{source}/* scratch: 30 */" in shell(
        f"tenon opt {plugins} p.mlir --passes print-bodies"
    )


@pytest.mark.skipif(not shutil.which("nvcc"), reason="nvcc is not installed")
def test_every_body_compiles_for_a_cuda_thread(root, shell, tmp_path):
    lines = ["#include <tenon/item.h>", "#define TN_BYTES 0", "#define T tn_vector"]
    lines += ["#define TN_ON_FAILURE(mask, code, ...) *(int *)tn_this->owner = code"]
    for bits in (32, 64):
        lines += [f"#define TN_BITS {bits}", "#include <tenon/kit.inc>"]
        for body in [*HERE.glob("items/*.item"), *root.glob("examples/*/*.item")]:
            lines += [f"#define TN_ITEM {body.stem}", body.read_text()]
            lines += ["__global__ void TN_LOCAL(run)(tn_item item, tn_mask active)"]
            lines += ["{ TN_LOCAL(tn_body)(&item, &active); }", "#undef TN_ITEM"]
        lines += ["#undef TN_BITS"]
    (tmp_path / "bodies.cu").write_text("\n".join(lines))
    shell("nvcc -std=c++17 -Werror all-warnings -I$(tenon sdk --include-dir) --cubin bodies.cu")


@pytest.mark.parametrize(
    ("schema", "complaint"),
    [
        ("a.other(f32[...] x) -> f32[...]", "there is no such op"),
        ("a.op(f32[..., n] x) -> f32[n]", "each result one that starts with `...`"),
        ("a.op(T[...] x) -> T[...]", "the dtypes of 'x' must be all real floats"),
        ("a.op(T[...] x) -> T[...] where T in (f32, i32)", "the dtypes of 'x' must be"),
    ],
)
def test_an_op_that_no_body_can_serve_is_refused(schema, complaint, shell, tmp_path):
    (tmp_path / "same.item").write_text("TN_BODY { *TN_OUTPUT(0) = *TN_INPUT(0); }\n")
    (tmp_path / "a.c").write_text(
        "#define TN_ITEM same\n#include <tenon/item.inc>\n"
        "static tn_status load(tn_registrar *r)\n"
        f'{{ TN_ADD_OP(r, .schema = "{schema}"); return TN_ADD_ITEM(r, "a.op", same); }}\n'
        'TN_PLUGIN(.name = "a", .load = load)\n'
    )
    shell("cc -shared $(tenon sdk --cflags) a.c -lm -o liba.so")
    assert complaint in shell("tenon list --plugin liba.so", status=1)
