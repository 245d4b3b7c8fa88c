"""The nation as a whole: its presidents, their approval, and the economy."""
