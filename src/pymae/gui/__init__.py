"""The window. Importing this package loads no GUI library, so that `display` can be asked first."""
