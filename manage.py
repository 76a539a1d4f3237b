#!/usr/bin/env python
from rally.cli import main

if __name__ == "__main__":
    main()
