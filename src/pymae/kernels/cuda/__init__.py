"""The search for NVIDIA cards. It is imported only when a card is asked for."""
