"""Builds everything that is measured with one call of Cargo, so that libraries compile once."""

import json
import os
import shutil
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
TARGET = ROOT / "target" / "benches"
CARGO = """cargo build --release --locked --message-format json-render-diagnostics
    -p rowshunt -p rowshunt-python -p rowshunt-c --lib --bins --bench rows --bench embedding"""


def build() -> Path:
    """Returns a folder with the command, the timing programs, and the package under `python`."""
    built, release = TARGET / "built", ROOT / "target" / "release"
    environment = os.environ | {"PYO3_PYTHON": sys.executable}
    messages = subprocess.check_output(CARGO.split(), cwd=ROOT, env=environment)
    shutil.rmtree(built, ignore_errors=True)
    shutil.copytree(ROOT / "bindings/python/python", built / "python")
    shutil.copy(release / "librowshunt_python.so", built / "python/rowshunt/_native.abi3.so")
    for message in map(json.loads, messages.splitlines()):
        if message.get("executable"):
            shutil.copy(message["executable"], built / message["target"]["name"])
    sources = ["-Ibindings/c/include", "bindings/c/benches/rows.c", f"{release}/librowshunt_c.a"]
    subprocess.check_call(["cc", "-O2", *sources, "-lm", "-o", built / "rows_from_c"], cwd=ROOT)
    return built
