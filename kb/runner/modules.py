"""Importing the vault's own modules, from their source and with the calls that watch them."""

from __future__ import annotations

import ast
import os
import sys
from importlib.machinery import (
    EXTENSION_SUFFIXES,
    ExtensionFileLoader,
    FileFinder,
    SourceFileLoader,
)
from types import CodeType
from typing import Callable

from kb.runner.places import Places

Compiler = Callable[[ast.Module, str], CodeType]


def import_from_source(places: Places, compile_module: Compiler) -> None:
    class FromSource(SourceFileLoader):
        """Neither reads nor writes bytecode, which could be stale and would be unwatched."""

        def get_code(self, fullname: str) -> CodeType:
            return compile_module(ast.parse(self.get_data(self.path), self.path), self.path)

    def finder(folder: str) -> FileFinder:
        if not places.is_in_vault(os.path.abspath(folder)):
            raise ImportError
        return FileFinder(folder, (ExtensionFileLoader, EXTENSION_SUFFIXES), (FromSource, [".py"]))

    sys.path_hooks.insert(0, finder)
    for folder in list(sys.path_importer_cache):
        if places.is_in_vault(os.path.abspath(folder)):
            del sys.path_importer_cache[folder]
