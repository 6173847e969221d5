"""What every other package needs: errors, names, settings, saving, and running tasks."""
