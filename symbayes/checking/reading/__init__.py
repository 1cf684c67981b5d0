"""Turns a file into lines of mathematics, and reads what the words around them say."""
