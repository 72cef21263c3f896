import time


def wait_until(is_done, seconds=120):
    """For what a detached process does."""
    deadline = time.monotonic() + seconds
    while not is_done():
        assert time.monotonic() < deadline, "It never happened."
        time.sleep(0.05)
