"""Controllers for continuum robots: their search, their verification, and Gymnasium."""
