"""The `bingli` command."""


def main() -> None:
    """Workers import this module as they start, so the command line is imported only here."""
    import gc

    from ...pipeline.process import tune

    tune()

    from .commands import app
    from .console import reporting

    try:
        with reporting():
            app(prog_name="bingli")
    finally:
        gc.freeze()  # Spares a last search for cycles as Python exits.
