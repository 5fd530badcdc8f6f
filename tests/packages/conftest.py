"""Tests of the files in dist/, and of pip's installs. `./dev test-packages` builds them first."""

import pytest

from tests.support.cli import PROJECT
from tray import APP_ID, __version__


@pytest.fixture(scope="session")
def release():
    def release(system, ending):
        files = list((PROJECT / "dist").glob(f"{APP_ID}-{__version__}-{system}-*{ending}"))
        assert len(files) == 1, f"dist/ needs one {ending} for {system}: run ./dev package"
        return files[0]

    return release
