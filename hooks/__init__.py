"""Hook scripts that gitmem installs."""
