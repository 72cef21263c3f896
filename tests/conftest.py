import os

import pytest
from hypothesis import HealthCheck, settings

from tests.browsing import browsing, live_a_while
from tests.machine import Machine, environment

settings.register_profile(
    "seeded",
    derandomize=True,
    database=None,
    deadline=None,
    suppress_health_check=list(HealthCheck),
)
# For a long run with fresh inputs: pytest --hypothesis-profile=fuzz
settings.register_profile(
    "fuzz", settings.get_profile("seeded"), derandomize=False, max_examples=20_000
)
settings.load_profile("seeded")


@pytest.fixture
def machine(tmp_path):
    """A scratch home with no memory in it."""
    return Machine(tmp_path)


@pytest.fixture
def memory(machine):
    """A machine with one new memory, which reads what `say` writes."""
    machine.init()
    return machine


@pytest.fixture(autouse=True)
def scratch_environment(tmp_path_factory, monkeypatch):
    """Code that is called directly must not see the real home either."""
    home = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if not name.startswith(("PYTEST", "PIP_", "SSL_")):
            monkeypatch.delenv(name)
    for name, value in environment(home).items():
        monkeypatch.setenv(name, value)


@pytest.fixture(scope="module")
def lived(tmp_path_factory):
    return live_a_while(Machine(tmp_path_factory.mktemp("lived")))


@pytest.fixture(scope="module")
def site(lived):
    with browsing(lived) as site:
        yield site
