"""Runs the corpus checker against tables in an object store.

Usage: check_corpus.py CHECKER STORE_URL LOCAL_COPY [the checker's arguments]

PyIceberg reads from the store. The checker also opens each data file by itself, and knows only
local paths, so it is pointed at the local copy that was uploaded.
"""

import pathlib
import sys

checker, store, copy = sys.argv[1:4]
del sys.argv[1:4]
sys.path.insert(0, str(pathlib.Path(checker).parent))
sys.dont_write_bytecode = True

import check_pyiceberg  # noqa: E402

check_pyiceberg.Path = lambda path: pathlib.Path(path.replace(store, copy, 1))
sys.exit(check_pyiceberg.main())
