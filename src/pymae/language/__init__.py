"""NADL and CDL text -> typed trees whose nodes know where they were written."""
