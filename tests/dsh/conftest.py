"""The bridge and the command line, against the real DSH."""

from tests.support.fixtures import *  # noqa: F403
