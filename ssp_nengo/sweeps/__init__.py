"""Many runs at once: their workers, their store on disk, and their summary."""
