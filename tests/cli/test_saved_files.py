"""Programs and config files, as people save them and where they keep them, work as clean ones."""

import math
import shutil
import subprocess
import sys

import numpy as np
import pytest

PROGRAM = """\
// Gauß' Fehlerfunktion, à la carte
func.func @main(%x: tensor<2xf64> {tenon.name = "durée"}) {
  %r = "m.erf"(%x)  // élément par élément
  return %r
}
"""
CONFIG = """\
# Gauß' Fehlerfunktion, à la carte
plugins:
  - mes modules/libprobe.so
externs:
  - op: >-
      m.erf(f64[...] x)
      -> f64[...]
    doc: Gauß
    library: libm.so.6
    prototype: |
      double erf(double x);  // déclarée dans math.h
    call: erf(x)
"""
SAVED = {
    "clean": lambda text: text.encode(),
    "CRLF": lambda text: text.replace("\n", "\r\n").encode(),
    "CR": lambda text: text.replace("\n", "\r").encode(),
    "byte-order mark": lambda text: text.encode("utf-8-sig"),
    "Notepad": lambda text: text.replace("\n", "\r\n").rstrip().encode("utf-8-sig"),
    "blank lines": lambda text: f"\n\n{text}\n \n".replace("erf(x)\n", "erf(x)  \t\n").encode(),
}
EXPECTED = [math.erf(0.5), math.erf(2)]


@pytest.fixture
def folder(tmp_path, build):
    folder = tmp_path / "Données d'été (2)"
    (folder / "mes modules").mkdir(parents=True)
    shutil.copy(build / "tests" / "c" / "libprobe.so", folder / "mes modules")
    np.save(folder / "entrée 1.npy", [0.5, 2])
    return folder


def save(folder, program, config):
    (folder / "mon modèle.mlir").write_bytes(program)
    (folder / "ma config.yaml").write_bytes(config)
    return folder / "mon modèle.mlir", folder / "ma config.yaml"


@pytest.mark.parametrize("style", SAVED)
def test_the_command_line_reads_them(run_tenon, folder, style):
    program, config = save(folder, SAVED[style](PROGRAM), SAVED[style](CONFIG))
    given, result = f"durée={folder / 'entrée 1.npy'}", folder / "résultat 1.npy"
    run_tenon("run", program, given, "--config", config, "-o", result, env={"LC_ALL": "C"})
    assert np.load(result).tolist() == pytest.approx(EXPECTED)
    assert "  Gauß\n" in run_tenon("list", "m.erf", "--config", config).stdout


@pytest.mark.parametrize("style", ["CRLF", "CR", "Notepad"])
def test_a_mistake_keeps_its_line_and_column(run_tenon, folder, style):
    mistaken = SAVED[style](PROGRAM.replace("2xf64", "2xf64, 3").replace("%x)", "%y)"))
    program, config = save(folder, mistaken, SAVED[style](CONFIG.replace("doc", "dok")))
    assert f"{program}:2:35: " in run_tenon("opt", program, status=1).stderr
    assert f"{config}:8: unknown key" in run_tenon("list", "--config", config, status=1).stderr


@pytest.mark.parametrize(
    ("spellings", "calls"),
    [("true True TRUE yes Yes Y on ON", 1), ("false False FALSE no NO n off Off", 0)],
)
def test_every_spelling_of_a_boolean_is_read(run_tenon, folder, spellings, calls):
    unused = PROGRAM.replace("return %r", "return %x").encode()
    for spelling in spellings.split():
        program, config = save(folder, unused, f"{CONFIG}    effects: {spelling}".encode())
        assert run_tenon("opt", program, "--config", config).stdout.count("m.erf") == calls


def test_a_tab_in_a_config_file_is_named(run_tenon, folder):
    _, config = save(folder, b"", CONFIG.replace("  - mes", "\t- mes").encode())
    assert f"{config}:3: there is a tab" in run_tenon("list", "--config", config, status=1).stderr


@pytest.mark.parametrize("place", ["library: libm", "f64[...] x"])
def test_a_no_break_space_is_named(run_tenon, folder, place):
    _, config = save(folder, b"", CONFIG.replace(place, place.replace(" ", "\xa0")).encode())
    assert "no-break space" in run_tenon("list", "--config", config, status=1).stderr


def test_python_reads_them(folder):
    pytest.importorskip("tenon")
    paths = save(folder, SAVED["Notepad"](PROGRAM), SAVED["Notepad"](CONFIG))
    code = """if True:
        import sys, numpy, tenon
        tenon.load_config(sys.argv[2])
        text = open(sys.argv[1], encoding="utf-8", newline="").read()
        for program in tenon.Program.load(sys.argv[1]), tenon.Program.parse(text):
            print(*program.compile()(durée=numpy.array([0.5, 2])))
    """
    printed = subprocess.check_output([sys.executable, "-c", code, *paths])
    assert list(map(float, printed.split())) == pytest.approx(EXPECTED * 2)


def test_other_encodings_work_or_are_named(run_tenon, folder):
    program, config = save(folder, PROGRAM.encode("utf-16"), CONFIG.encode("utf-16"))
    assert run_tenon("call", "--config", config, "m.erf", 0).stdout == "0.0\n"
    assert "text in UTF-8" in run_tenon("opt", program, status=1).stderr
    save(folder, b"", CONFIG.replace("Gauß'", "").replace("à", "").encode("cp1252"))
    message = run_tenon("list", "--config", config, status=1).stderr
    assert f"{config}:8: " in message
    assert "UTF-8" in message
