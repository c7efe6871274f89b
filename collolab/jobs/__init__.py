"""Progress, cancellation and recovery of background tasks."""
