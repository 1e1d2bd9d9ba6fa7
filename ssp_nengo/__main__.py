"""``python -m ssp_nengo`` is the same as ``ssp-nengo``."""

from .cli import main

if __name__ == "__main__":
    main()
