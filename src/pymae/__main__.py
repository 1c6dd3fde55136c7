"""Where the `pymae` program starts."""

import atexit
import gc


def run() -> None:
    # Imports make many objects and no garbage: looking for some took a quarter of a short command's time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    try:
        from pymae.cli import main
    except KeyboardInterrupt:  # From here on, click answers Ctrl-C.
        raise SystemExit("Aborted!") from None
    main(prog_name="pymae")


if __name__ == "__main__":
    run()
