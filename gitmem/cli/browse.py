"""browse."""

import threading
from contextlib import suppress
from typing import Annotated

import typer

from gitmem.cli.common import group, open_memory, warn

app = group()


@app.command(epilog="Example: gitmem browse --port 8400 --no-open")
def browse(
    port: Annotated[
        int, typer.Option(min=0, max=65535, metavar="N", help="Listen here, not on any free port.")
    ] = 0,
    no_open: Annotated[bool, typer.Option("--no-open", help="Only print the address.")] = False,
) -> None:
    """Look through memory in a browser, on this machine only."""
    import webbrowser

    from gitmem.web.server import Server

    with Server(open_memory().root, port, warn) as server, suppress(KeyboardInterrupt):
        print(server.address, flush=True)
        warn("Anyone on this machine with that address can read this memory. To stop: Ctrl-C")
        if not no_open:
            # A browser in the terminal would not return until it has been answered.
            threading.Thread(target=webbrowser.open, args=[server.ticket()], daemon=True).start()
        server.serve_forever()
