"""Tell a job's end to its webhook."""
