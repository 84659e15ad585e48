"""The .deb and the tarball, each in a clean Debian container, used by an ordinary user."""

import os
import subprocess

import pytest
from harness import REPO

INSTALL = {
    "deb": "apt-get update -qq && apt-get install -y -qq --no-install-recommends /dist/*.deb >/dev/null; prefix=/usr",
    "tarball": 'prefix="/opt/an ödd place"; mkdir "$prefix"; tar -C "$prefix" --strip-components=1 -xf /dist/*.tar.gz',
}
USE = """
useradd --create-home ann
mkdir -m 700 ~ann/.claude ~ann/.remora ~ann/.remora/models
cp -r /models/*--all-MiniLM* ~ann/.remora/models  # As if she had fetched it.
chown -R ann ~ann
as_ann() { setpriv --reuid ann --regid ann --clear-groups env -i -C /home/ann HOME=/home/ann PATH="$prefix/bin" "$@"; }
grep -q 'remora recall' "$prefix"/share/man/man1/remora.1
test -s "$prefix/share/bash-completion/completions/remora"
as_ann remora setup --yes
grep -q remora-mcp /home/ann/.claude.json
as_ann remora demo
as_ann remora store "Releases go out on Tuesday mornings"
as_ann remora doctor
echo "Recalled: $(as_ann remora recall 'which day do we ship?')"
"""


@pytest.mark.parametrize("package", INSTALL)
def test_a_package_installs_and_works(package):
    models = os.environ.get("REMORA_TEST_MODELS") or REPO / "build/models"
    mounts = [f"--volume={REPO / 'build/dist'}:/dist:ro", f"--volume={models}:/models:ro"]
    image = os.environ.get("BASE_IMAGE", "debian:12-slim")
    output = subprocess.check_output(
        ["docker", "run", "--rm", "--init", *mounts, image, "bash", "-ec", INSTALL[package] + USE], text=True
    )
    print(output)
    assert "Releases go out on Tuesday mornings" in output.partition("Recalled: ")[2]
