"""From a version to a running process. The way in is `launcher.Launcher`."""
