#!/usr/bin/env python
from stoveops.cli import main

if __name__ == "__main__":
    main()
