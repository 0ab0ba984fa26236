"""Who plays the units: processes on this machine, or a cluster."""
