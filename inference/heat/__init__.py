"""The heat stored in each stove: fitted to history, followed live, and planned ahead."""
