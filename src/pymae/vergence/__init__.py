"""Vergence: turning two eyes onto one point."""
