"""`python -m gaai`."""

from gaai.cli import main

main()
