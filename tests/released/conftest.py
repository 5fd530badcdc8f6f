"""Today's code against what a released version wrote."""

from tests.support.fixtures import *  # noqa: F403
