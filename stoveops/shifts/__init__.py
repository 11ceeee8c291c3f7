"""What a shift leaves behind: its log, its report, and how the controllers' advice compared."""
