"""Git, and the disposable caches beside it."""
