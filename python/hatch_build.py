"""Put the plume binary in the wheel, among the scripts that an installer puts on the PATH.

Go builds it from this checkout. A release instead sets PLUME_WHEEL_BINARY to one that is
built, PLUME_WHEEL_TARGET to its system, such as linux/amd64, and PLUME_WHEEL_VERSION.
"""

import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface
from hatchling.builders.wheel import WheelBuilderConfig

VERSION = os.environ.get("PLUME_WHEEL_VERSION", "0.dev0")

# A release's binary is static, so it suits any C library. Go 1.26 needs macOS 12.
PLATFORMS = {
    "linux/amd64": "manylinux_2_17_x86_64.musllinux_1_1_x86_64",
    "linux/arm64": "manylinux_2_17_aarch64.musllinux_1_1_aarch64",
    "darwin/amd64": "macosx_12_0_x86_64",
    "darwin/arm64": "macosx_12_0_arm64",
    "windows/amd64": "win_amd64",
    "windows/arm64": "win_arm64",
}


class BinaryHook(BuildHookInterface[WheelBuilderConfig]):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self.scratch = tempfile.TemporaryDirectory()
        if built := os.environ.get("PLUME_WHEEL_BINARY"):
            binary, platform = Path(built), PLATFORMS[os.environ["PLUME_WHEEL_TARGET"]]
        else:
            binary, platform = self.compile(), sysconfig.get_platform().replace("-", "_").replace(".", "_")
        build_data["tag"] = f"py3-none-{platform}"
        build_data["pure_python"] = False
        build_data["shared_scripts"] = {str(binary): "plume.exe" if platform.startswith("win") else "plume"}

    def compile(self) -> Path:
        checkout, binary = Path(self.root).parent, Path(self.scratch.name, "plume")
        go = shutil.which("go")
        if go is None or not (checkout / "go.mod").exists():
            raise RuntimeError("building plume needs Go and the whole repository; or install a wheel from a release")
        subprocess.run([go, "build", "-ldflags=-s -w", "-o", binary, "./cmd/plume"], cwd=checkout, check=True)
        return binary

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.scratch.cleanup()
