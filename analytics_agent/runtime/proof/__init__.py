"""From results to proof: evidence, validation, reports, the trail and its replay."""
