"""The frozen values that pass between the other packages."""
