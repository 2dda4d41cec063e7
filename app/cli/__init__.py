"""The `bingli` command."""


def main() -> None:
    """Workers import this module as they start, so the command line is imported only here."""
    import os

    # bingli does no linear algebra, and starting BLAS's threads would take longer than tagging a note.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

    from .commands import app
    from .console import reporting

    with reporting():
        app(prog_name="bingli")
