"""What a release's wheels hold, and what they need."""

import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path


def test_each_released_binary_has_a_wheel(root: Path, tmp_path: Path) -> None:
    release = (root / ".goreleaser.yaml").read_text()
    systems, processors = (re.findall(rf"{key}: \[(.*)\]", release)[0].split(", ") for key in ("goos", "goarch"))
    binary = tmp_path / "binary"
    for system in systems:
        for processor in processors:
            binary.write_text(f"{system}/{processor}")
            settings = {"PLUME_WHEEL_BINARY": str(binary), "PLUME_WHEEL_TARGET": binary.read_text(), "PLUME_WHEEL_VERSION": "1.2.3"}
            build = [sys.executable, "-B", "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
            earlier = set(tmp_path.iterdir())
            subprocess.run(build, cwd=root / "python", env=os.environ | settings, check=True)
            [new] = set(tmp_path.iterdir()) - earlier  # no two systems share a name
            with zipfile.ZipFile(new) as wheel:
                program = "plume.exe" if system == "windows" else "plume"
                assert wheel.read(f"plume_forecast-1.2.3.data/scripts/{program}") == binary.read_bytes()
                assert "plume/py.typed" in wheel.namelist()


def test_the_extras_and_the_other_frame_library_are_optional() -> None:
    code = """
import sys
sys.modules.update(matplotlib=None, sktime=None, polars=None)
import pandas as pd, plume
print(plume.forecast(pd.Series([1.5] * 30), horizon=1, model="naive")["plume"].item())
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1.5\n"
