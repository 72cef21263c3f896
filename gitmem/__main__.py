"""Where the program starts."""

import gc


def run() -> int:
    # Looking for cycles among freshly imported modules, and again at exit, costs a tenth of a run.
    gc.set_threshold(100_000)
    from gitmem.cli import main

    status = main()
    gc.freeze()
    return status


if __name__ == "__main__":
    raise SystemExit(run())
