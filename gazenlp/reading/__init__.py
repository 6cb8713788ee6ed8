"""Reading measures from fixations, and E-Z Reader: its simulator and its fitting."""
