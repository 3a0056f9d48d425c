"""The entry point of the `vapc` program."""

import atexit
import gc


def run() -> None:
    # Nearly all that a run allocates is freed by reference counting or lives to the end, so collections waste time.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)
    from vapc.cli.main import main

    main()


if __name__ == "__main__":
    run()
