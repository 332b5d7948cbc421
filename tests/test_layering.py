"""The parts depend on each other only as the design allows, by the compiler's own record."""

import json
import re
import subprocess
from pathlib import Path

import pytest

C_LIBRARIES = {"libc", "libm", "libmvec", "libdl", "libpthread"}
CORE_LIBRARIES = C_LIBRARIES | {"libffi", "libyaml-0"}

# The package's extension implements the table that the plugin `pyop` declares in the first.
# The second is that of a library which plugins link.
SHARED_HEADERS = {Path("plugins/pyop/python_operator.h"), Path("plugins/gemm/gemm.h")}


@pytest.fixture(scope="module")
def compiled(root, build):
    """For each object file, its source and then the files of the project's that it includes."""
    found = {}
    record = subprocess.check_output(["ninja", "-C", build, "-t", "deps"], text=True)
    for target in record.split("\n\n"):
        paths = [(build / line.strip()).resolve() for line in target.splitlines()[1:]]
        ours = [path for path in paths if path.is_relative_to(root) and path.exists()]
        ours = [path.relative_to(root) for path in ours if not path.is_relative_to(build)]
        if ours and paths[0] == root / ours[0]:
            found[build / target.partition(":")[0]] = ours
    assert {"core", "plugins", "cli"} <= {files[0].parts[0] for files in found.values()}
    return found


@pytest.fixture(scope="module")
def includes(compiled):
    """Each pair of a compiled source and a file that it includes."""
    return sorted({(files[0], header) for files in compiled.values() for header in files[1:]})


def uses_within(folder, compiled):
    """Each source in `folder`, with a file there that it includes or takes a symbol from."""
    objects = {name: files for name, files in compiled.items() if files[0].is_relative_to(folder)}
    defined, wanted = {}, []
    for name, (source, *_) in objects.items():
        for line in subprocess.check_output(["nm", "--extern-only", name], text=True).splitlines():
            kind, symbol = line.split()[-2:]
            if kind == "U":
                wanted.append((source, symbol))
            else:
                defined[symbol] = source
    calls = {(source, defined[symbol]) for source, symbol in wanted if symbol in defined}
    assert calls
    included = {(files[0], header) for files in objects.values() for header in files[1:]}
    return sorted(pair for pair in calls | included if pair[1].is_relative_to(folder))


def listed(path, variable):
    """The strings that a Meson file first gives to `variable`, in order."""
    return re.findall("'(.*)',", re.search(rf"{variable} = (?s:.*?)[])]", path.read_text())[0])


def part_of(path):
    """The top folder; or for a plugin, its own folder."""
    return Path(*path.parts[: 2 if path.parts[0] == "plugins" else 1])


def needed(library):
    listing = subprocess.check_output(["readelf", "--dynamic", library], text=True)
    names = re.findall(r"\(NEEDED\).*\[(.*?)\.", listing)
    return {name for name in names if not name.startswith("ld-")}


def imported_symbols(library):
    listing = subprocess.check_output(["nm", "--dynamic", "--undefined-only", library], text=True)
    return {line.split()[-1] for line in listing.splitlines()}


def test_a_part_includes_only_the_sdk_and_its_own_files(includes):
    strays = [
        (source, header)
        for source, header in includes
        if source.parts[0] in ("core", "plugins", "cli", "python", "examples", "bench")
        and part_of(header) not in (Path("sdk"), part_of(source))
        and header.parts[0] != ".venv"
        and header not in SHARED_HEADERS
    ]
    assert strays == []


def test_plugins_do_not_see_the_host_api(includes):
    strays = [
        (source, header)
        for source, header in includes
        if source.parts[0] == "plugins" and header.is_relative_to("sdk/include/tenon/host")
    ]
    assert strays == []


def test_a_layer_of_the_core_uses_only_those_before_it(root, compiled):
    order = listed(root / "core/meson.build", "layers")
    upwards = [
        (user, used)
        for user, used in uses_within("core", compiled)
        if order.index(used.parts[1]) > order.index(user.parts[1])
    ]
    assert upwards == []


def test_a_file_of_the_extension_uses_only_those_before_it(root, compiled):
    """A header counts as its source. One that has none is held to the order by what it includes."""
    sources = listed(root / "python/src/meson.build", "extension_sources")
    order = [Path(name).stem for name in sources]
    upwards = [
        (user, used)
        for user, used in uses_within("python/src", compiled)
        if used.stem in order and order.index(used.stem) > order.index(user.stem)
    ]
    assert upwards == []


def test_the_core_names_no_op(build, run_tenon):
    ops = [op["name"] for op in json.loads(run_tenon("list", "--json").stdout)["ops"]]
    core = (build / "core/libtenon.so").read_bytes()
    assert "la.cholesky" in ops
    assert [name for name in ops if name.encode() in core] == []


def test_the_core_links_only_its_few_libraries(build):
    assert needed(build / "core/libtenon.so") - CORE_LIBRARIES == set()


def test_no_plugin_links_libtenon(build):
    libraries = {plugin.name: needed(plugin) for plugin in build.glob("plugins/*.so")}
    assert "libcholesky.so" in libraries
    assert [name for name in libraries if "libtenon" in libraries[name]] == []


def test_no_cpu_kernel_links_a_library_that_has_threads_or_memory_of_its_own(build):
    for name in ("libbase.so", "libcholesky.so", "cholesky_lapack.so"):
        assert needed(build / "plugins" / name) <= C_LIBRARIES, name


def test_no_plugin_takes_a_function_from_its_host(build):
    """The linker lets a module leave one undefined, and most hosts would then supply it."""
    symbols = {
        symbol for plugin in build.glob("plugins/*.so") for symbol in imported_symbols(plugin)
    }
    assert any(symbol.startswith("memcpy") for symbol in symbols)
    assert [symbol for symbol in symbols if symbol.startswith(("tn_", "Py"))] == []


def test_the_hosts_link_only_libtenon_and_the_c_library(build):
    for host in [build / "cli/tenon", *build.glob("python/tenon/*.so")]:
        assert needed(host) - C_LIBRARIES == {"libtenon"}, host


def test_starting_loads_no_python_cuda_or_blas(run_tenon):
    log = run_tenon("call", "base.add", "1.0", "2.0", env={"LD_DEBUG": "files"}).stderr
    loaded = {Path(name).name for name in re.findall(r"file=(\S+)", log)}
    assert "libcholesky.so" in loaded
    loaded.discard("libcuda_device.so")  # It only names the module that has the device.
    assert [name for name in loaded if re.search("python|cuda|cublas|blas|lapack", name)] == []
